import { pino } from 'pino';
import { v7 as uuid } from 'uuid';
import { Bodies } from '../../../src/store/bodies.ts';
import { Writes } from '../../../src/store/commit.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, type Site } from '../../support/site.ts';
import { openDatabase } from '../../../src/store/database/open.ts';

let site: Site;
let notices: string;
let requests: string;

beforeAll(async () => {
  site = await startSite();
  const action = "mail({ to: item.fields.to, text: 'Hello', delay: item.fields.delay })";
  notices = await site.folder({ rows: [{ event: 'onCreate', newState: 'Sent', action }] });
  requests = await site.folder(approvalTable());
}, 60_000);
afterAll(() => site.close());

async function submit(folder: string, fields: object): Promise<string> {
  const { id } = await site.admin.submit(folder, { fields });
  await site.settle();
  return id;
}

const outgoing = async (id: string) =>
  (await site.admin.get('/api/outbox?limit=1000')).messages.filter(({ itemId }) => itemId === id).reverse();
const incidents = async (fits: (incident: any) => boolean) =>
  (await site.admin.get('/api/incidents')).incidents.filter(fits);

async function retry(id: string) {
  const [incident] = await incidents(({ itemId }) => itemId === id);
  await site.admin.ok('POST', `/api/incidents/${incident.id}/retry`);
  await site.settle();
}

function bounce(folder: string, recipient: string, messageId: string, action = 'failed') {
  const lines = [
    ['From: MAILER-DAEMON@example.com', 'Content-Type: multipart/report; report-type=delivery-status; boundary=b'],
    ['--b', 'Content-Type: message/delivery-status'],
    ['Reporting-MTA: dns; example.com'],
    [`Final-Recipient: rfc822; ${recipient}`, `Action: ${action}`, 'Diagnostic-Code: smtp; 550 Gone away'],
    ['--b', 'Content-Type: text/rfc822-headers'],
    [`Message-ID: ${messageId}`, '--b--'],
  ];
  const raw = Buffer.from(lines.map((block) => block.join('\r\n')).join('\r\n\r\n'));
  return site.admin.ok('POST', `/api/mail?to=${folder}@${DOMAIN}`, raw).then(site.settle);
}

test('the first incident is mailed at once, and those close behind it together', async () => {
  for (const to of [site.address('gone'), site.address('gone'), site.address('gone')]) {
    site.sink.refuse(to);
    await submit(notices, { to });
  }
  expect(await site.mailTo(ADMIN)).toHaveLength(1);
  await site.wait('2m');
  expect((await site.mailTo(ADMIN)).map(({ text }) => text!.match(/No such user/g)!.length)).toEqual([1, 2]);
});

test('a 4xx is tried five times, then becomes an incident whose retry starts anew', async () => {
  const to = site.address('full');
  site.sink.refuse(to, 450);
  const id = await submit(notices, { to });
  for (const [index, wait] of ['2m', '30m', '6h', '2d'].entries()) {
    expect(await outgoing(id)).toMatchObject([{ status: 'queued', attempts: { length: index + 1 } }]);
    await site.wait(wait);
  }
  expect(await outgoing(id)).toMatchObject([{ status: 'failed', attempts: { length: 5 } }]);
  site.sink.accept(to);
  await retry(id);
  expect(await site.mailTo(to)).toHaveLength(1);
});

test('each recipient has a status of their own, and all get the same Message-ID', async () => {
  const [quick, slow, gone] = ['quick', 'slow', 'gone'].map(site.address);
  site.sink.refuse(slow, 450);
  site.sink.refuse(gone, 550);
  const id = await submit(notices, { to: [quick, slow, gone] });
  site.sink.accept(slow);
  await site.wait('2m');
  const [{ messageId, date }] = await site.mailTo(quick);
  for (const to of [quick, slow]) expect(await site.mailTo(to)).toMatchObject([{ messageId, date }]);
  const [{ status, attempts }] = await outgoing(id);
  expect([status, attempts[1].recipients]).toMatchObject(['failed', [{ address: slow, status: 'sent' }]]);
});

test('a request that gets a 5xx fails at once, in the audit trail too', async () => {
  const boss = site.address('boss');
  site.sink.refuse(boss);
  const id = await submit(requests, { approvers: boss });
  expect(await outgoing(id)).toMatchObject([{ status: 'failed', attempts: { length: 1 } }]);
  expect(JSON.stringify((await site.admin.trail(id)).at(-1))).toContain('No such user');
});

test('an outage of the transport uses no attempt, and its incident closes by itself', async () => {
  const to = site.address('patient');
  await site.sink.stop();
  const id = await submit(notices, { to });
  for (let probe = 0; probe < 6; probe++) await site.wait('30s');
  expect(await incidents(({ kind }) => kind === 'transport')).toHaveLength(1);
  await site.sink.start();
  await site.wait('30s');
  expect(await outgoing(id)).toMatchObject([{ status: 'sent', attempts: { length: 1 } }]);
  expect(await incidents(({ kind }) => kind === 'transport')).toEqual([]);
});

test('request mail that is still queued when its request is replaced is cancelled', async () => {
  const boss = site.address('boss');
  site.sink.refuse(boss, 450);
  const id = await submit(requests, { approvers: boss });
  site.sink.accept(boss);
  await site.admin.edit(id, { fields: { amount: 5 } });
  await site.wait('2m');
  expect(await outgoing(id)).toMatchObject([{ status: 'cancelled', attempts: { length: 1 } }, { status: 'sent' }]);
  expect(await site.mailTo(boss)).toHaveLength(1);
});

test('when a delegation ends, the owner is asked about what the delegate left unanswered', async () => {
  const to = site.address('delegate');
  const boss = await site.user({ delegate: { to, until: new Date(site.now() + 3600_000).toISOString() } });
  await submit(requests, { approvers: boss.email });
  const left = await submit(requests, { approvers: boss.email });
  await site.reply((await site.mailTo(to))[0], to, 'approve');
  expect(await site.mailTo(boss.email)).toEqual([]);
  await site.wait('1h');
  const [request, ...more] = await site.mailTo(boss.email);
  expect(request.date).toEqual(new Date(site.now()));
  await site.reply(request, boss.email, 'approve');
  expect([(await site.admin.item(left)).state, more]).toEqual(['Approved', []]);
});

test('a report of failure marks its mail as failed, and one of delay does not', async () => {
  const boss = site.address('boss');
  const id = await submit(requests, { approvers: boss });
  const [{ messageId }] = await site.mailTo(boss);
  await bounce(requests, boss, messageId!, 'delayed');
  expect(await outgoing(id)).toMatchObject([{ status: 'sent' }]);
  await bounce(requests, boss, messageId!);
  expect(await outgoing(id)).toMatchObject([{ status: 'failed' }]);
  await retry(id);
  expect(await site.mailTo(boss)).toMatchObject([{ messageId }, { messageId }]);
});

test('a forged report stops neither a request nor mail that has yet to go', async () => {
  const to = site.address('auditor');
  const cases = [
    [requests, await submit(requests, { approvers: to }), 'sent'],
    [notices, await submit(notices, { to, delay: '1h' }), 'queued'],
  ];
  for (const [folder, id, status] of cases) {
    await bounce(folder, to, `<notice.${(await outgoing(id))[0].id}@${DOMAIN}>`);
    expect(await outgoing(id)).toMatchObject([{ status }]);
  }
});

/** Leaves things as a server does that dies just after it has said 250. */
async function stopWithStoredMail(folder: string, raw: Buffer) {
  await site.server().close();
  const { knex, close } = await openDatabase({
    ...site.database,
    log: pino({ level: 'error' }),
    onFatal: console.error,
  });
  const [writes, bodies] = [new Writes(), new Bodies()];
  const envelope = { arrival: { via: 'api' as const }, ticketIds: [] };
  const [rawHash, at] = [bodies.add(raw), new Date(site.now()).toISOString()];
  writes.addBodies(bodies);
  writes.add('inboxRows', { id: uuid(), folder, fingerprint: rawHash, rawHash, envelope, at });
  await writes.commit(knex).finally(close);
}

test('after downtime, a stored reply goes before a later timer', async () => {
  const boss = site.address('boss');
  const expiry = { event: 'onTimer', state: 'Pending', after: '1h', newState: 'Approved' };
  const folder = await site.folder(approvalTable(`{ to: '${boss}' }`, expiry));
  const id = await submit(folder, {});
  const [request] = await site.mailTo(boss);
  const head = `Authentication-Results: mx.example.com; dmarc=pass header.from=example.com\r\nFrom: ${boss}`;
  const to = request.replyTo!.value[0].address;
  const raw = Buffer.from(`${head}\r\nTo: ${to}\r\nSubject: Re: ${request.subject}\r\n\r\nreject`);
  await stopWithStoredMail(folder, raw);
  await site.restart({ downMs: 7200_000 });
  await site.settle();
  expect((await site.admin.item(id)).state).toBe('Rejected');
}, 60_000);
