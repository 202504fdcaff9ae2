import { randomUUID } from 'node:crypto';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { withDatabase } from '../../src/backup/location.ts';
import { createLog } from '../../src/runtime/log.ts';
import { findProgram } from '../../src/runtime/program.ts';
import { runBuckslip } from '../cli/run.ts';
import { docx, paragraph, zip } from '../documents/office-files.ts';
import { eventually } from '../support/process.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, uniqueKey, type Client, type Site } from '../support/site.ts';
import { startSink, type Sink } from '../support/smtp-sink.ts';

const soffice = await findProgram('soffice');
let site: Site;
let mailer: Client;
const post = (who: Client, ...messages: object[]) => who.call('POST', '/api/outbox', { messages });

beforeAll(async () => {
  site = await startSite();
  mailer = await site.user({ roles: ['mailer'], aliases: ['billing@example.com'] });
});
afterAll(() => site.close());

test('each message of a set goes out by itself, with its content', async () => {
  const [ann, bob] = [site.address('ann'), site.address('bob')];
  const attachments = [{ filename: 'bill.txt', base64: btoa('12 EUR') }];
  const { status, body } = await post(
    mailer,
    {
      from: 'Billing@example.com',
      to: ann.toUpperCase(),
      subject: 'Bill',
      text: 'Due',
      html: '<b>Due</b>',
      attachments,
    },
    { to: [bob, bob], subject: 'One\r\nBcc: out@example.org' },
  );
  expect([status, body.messages.map((one) => one.status)]).toEqual([201, ['queued', 'queued']]);
  const [bill] = await site.mailTo(ann);
  expect([bill.from!.text, bill.text!.trim(), bill.html]).toEqual(['billing@example.com', 'Due', '<b>Due</b>']);
  expect(bill.attachments[0].content.toString()).toBe('12 EUR');
  expect(bill.headers.get('auto-submitted')).toBe('auto-generated');
  expect(await site.mailTo(bob)).toMatchObject([
    { from: { text: `postmaster@${DOMAIN}` }, subject: 'One Bcc: out@example.org' },
  ]);
  expect(await mailer.get(`/api/outbox/${body.messages[0].id}`)).toMatchObject({ status: 'sent', attempts: [{}] });
});

test('a set that is repeated with its Idempotency-Key goes out once', async () => {
  const [to, key] = [site.address('once'), uniqueKey()];
  const send = async () => (await mailer.call('POST', '/api/outbox', { messages: [{ to, text: 'Due' }] }, key)).body;
  expect(await send()).toEqual(await send());
  expect(await site.mailTo(to)).toHaveLength(1);
});

test('sendAt and delay hold a message back', async () => {
  const to = site.address('later');
  const sendAt = new Date(site.now() + 2 * 3600_000).toISOString();
  await post(mailer, { to, subject: 'second', sendAt }, { to, subject: 'first', delay: '1h' });
  for (const subjects of [[], ['first'], ['first', 'second']]) {
    expect((await site.mailTo(to)).map(({ subject }) => subject)).toEqual(subjects);
    await site.wait('1h');
  }
});

test.each([
  [{ to: 'nobody' }, 400],
  [{ to: [] }, 400],
  [{ text: 'a\0b' }, 400],
  [{ delay: 'soon' }, 400],
  [{ delay: '1h', sendAt: '2040-01-01' }, 400],
  [{ attachments: [{ filename: 'a', base64: '!' }] }, 400],
  [{ from: 'cfo@example.com' }, 403],
  [{ from: `invoices@${DOMAIN}` }, 403],
])('a set with %j is refused whole', async (fault, status) => {
  const to = site.address('none');
  const answer = await post(mailer, { to }, { to, ...fault });
  expect([answer.status, answer.body.detail]).toEqual([status, expect.stringContaining('/messages/1')]);
  expect(await site.mailTo(to)).toEqual([]);
});

test('a mailer sees only their own mail, and an administrator sees all and sends as anyone', async () => {
  const other = await site.user({ roles: ['mailer'] });
  const [theirs] = (await post(other, { to: site.address('a') })).body.messages;
  const [admins] = (await post(site.admin, { from: 'cfo@example.com', to: site.address('b') })).body.messages;
  const listed = async (who: Client) => (await who.get('/api/outbox')).messages.map(({ id }) => id);
  expect(await listed(other)).toEqual([theirs.id]);
  expect((await other.call('GET', `/api/outbox/${admins.id}`)).status).toBe(404);
  expect((await listed(site.admin)).slice(0, 2)).toEqual([admins.id, theirs.id]);
});

const queue = async (...messages: object[]): Promise<string[]> =>
  (await mailer.ok('POST', '/api/outbox', { messages })).messages.map(({ id }) => id);
const view = (id: string) => site.settle().then(() => site.admin.get(`/api/outbox/${id}`));
const steer = (id: string, verb: string, body = {}) => mailer.call('POST', `/api/outbox/${id}/${verb}`, body);
const incidentsOf = async (words: string) =>
  (await site.admin.get('/api/incidents')).incidents.filter(({ detail }) => detail.includes(words));
const suppressed = async (q: string) => (await site.admin.get(`/api/suppressions?q=${q}`)).suppressions;
const fatesOf = ({ attempts }) => attempts.map(({ recipients }) => recipients.map(({ status }) => status).join());
const mailTable = (options: string) => ({
  rows: [{ event: 'onCreate', newState: 'Done', action: `mail(${options})` }],
});

function bounce(messageId: string, recipient: string, folder = 'postmaster') {
  const blocks = [
    'From: MAILER-DAEMON@example.com\r\nContent-Type: multipart/report; report-type=delivery-status; boundary=b',
    '--b\r\nContent-Type: message/delivery-status',
    'Reporting-MTA: dns; example.com',
    `Final-Recipient: rfc822; ${recipient}\r\nAction: failed\r\nDiagnostic-Code: smtp; 550 5.1.1 Unknown`,
    '--b\r\nContent-Type: text/rfc822-headers',
    `Message-ID: ${messageId}\r\n--b--`,
  ];
  return site.deliverRaw('daemon@example.com', `${folder}@${DOMAIN}`, blocks.join('\r\n\r\n'));
}

test('every fault of a set is named, by message and field', async () => {
  const to = site.address('none');
  const messages = [
    { to, delay: 'soon' },
    { to },
    { to, fileIn: 'nowhere', attachments: [{ filename: 'a', base64: '!' }] },
  ];
  const { body } = await mailer.call('POST', '/api/outbox', { messages });
  expect(body.problems.map(({ path }) => path)).toEqual([
    '/messages/0/delay',
    '/messages/2/fileIn',
    '/messages/2/attachments/0/base64',
  ]);
});

test('the examples of the manual are the same set, which the command sends and steers', async () => {
  const page = await readFile(new URL('../../docs/reference/outbox.md', import.meta.url), 'utf8');
  const [json, xml] = ['json', 'xml'].map((kind) => new RegExp(`\`\`\`${kind}\n([^]*?)\`\`\``).exec(page)![1]);
  const seen = async ({ set }) => {
    const { messages } = await mailer.get(`/api/outbox?set=${set}`);
    const whole = await Promise.all(messages.map(({ id }) => view(id)));
    return whole.map(({ id, set, attachments, ...rest }) => [rest, attachments.map(({ size }) => size)]);
  };
  const asJson = await seen(await mailer.ok('POST', '/api/outbox', JSON.parse(json)));
  expect(asJson).toHaveLength(2);
  expect(await seen(await mailer.ok('POST', '/api/outbox', Buffer.from(xml)))).toEqual(asJson);

  const place = { cwd: site.database.dataDir, env: { BUCKSLIP_URL: site.server().url, BUCKSLIP_TOKEN: mailer.token } };
  await writeFile(join(place.cwd, 'set.xml'), xml);
  const { set } = JSON.parse((await runBuckslip(['outbox', 'send', 'set.xml', '--json'], place)).stdout);
  expect((await runBuckslip(['outbox', 'cancel', '--set', set], place)).stdout).toBe('2 cancelled.\n');
  expect((await runBuckslip(['outbox', 'list', '--set', set], place)).stdout).toContain('In all: 2 cancelled.');
});

describe('steering', () => {
  test('a held set keeps its send times, is steered by its owner alone, once for a key, and on record', async () => {
    const [ann, bob, eve] = ['ann', 'bob', 'eve'].map(site.address);
    const messages = [{ to: ann }, { to: bob, delay: '1h' }, { to: eve }];
    const { set } = await mailer.ok('POST', '/api/outbox', { held: true, messages });
    const other = await site.user({ roles: ['mailer'] });
    expect(await other.ok('POST', '/api/outbox/release', { all: true })).toMatchObject({ changed: 0 });
    expect((await mailer.call('POST', '/api/outbox/cancel', {})).status).toBe(400);
    await mailer.ok('POST', '/api/outbox/cancel', { set, recipient: eve.toUpperCase() });
    const key = uniqueKey();
    for (let time = 0; time < 2; time++) {
      expect((await mailer.call('POST', '/api/outbox/release', { set }, key)).body.changed).toBe(2);
    }
    await site.settle();
    expect(await mailer.get(`/api/outbox/counts?set=${set}`)).toMatchObject({ sent: 1, queued: 1, cancelled: 1 });
    await mailer.ok('POST', '/api/outbox/release', { set, now: true });
    expect([(await site.mailTo(bob)).length, (await site.mailTo(eve)).length]).toEqual([1, 0]);
    const { entries } = await site.admin.get(`/api/audit?actor=${mailer.email}&limit=1000`);
    expect(entries.filter(({ subject }) => subject === set).map(({ value }) => [value.action, value.count])).toEqual([
      ['cancel', 1],
      ['release', 2],
      ['release', 1],
    ]);
  });

  test('a send in progress is not called cancelled, delays no other mail, and is stopped if it comes back', async () => {
    const [slow, boss] = ['slow', 'boss'].map(site.address);
    const folder = await site.folder(approvalTable());
    const answer = site.sink.stall(slow);
    const [id] = await queue({ to: slow });
    await site.sink.next(slow);
    expect((await steer(id, 'cancel')).status).toBe(409);
    expect(await mailer.ok('POST', '/api/outbox/cancel', { ids: [id] })).toMatchObject({ changed: 0, sending: [id] });
    await site.admin.submit(folder, { fields: { approvers: boss } });
    await site.sink.next(boss);
    answer('cut');
    expect(await view(id)).toMatchObject({ status: 'cancelled', recipients: [{ status: 'unknown' }] });
  });

  test('readdressing reaches only those who did not get it, and closes the incident', async () => {
    const [got, wrong, right] = ['got', 'wrong', 'right'].map(site.address);
    site.sink.refuse(wrong);
    const [id] = await queue({ to: [got, wrong] });
    expect([(await view(id)).status, (await incidentsOf(id)).length]).toEqual(['failed', 1]);
    await steer(id, 'resend', { to: right });
    expect(await view(id)).toMatchObject({ status: 'sent', to: [got, right] });
    expect([(await site.mailTo(got)).length, (await site.mailTo(right)).length]).toEqual([1, 1]);
    expect(await incidentsOf(id)).toEqual([]);
    await steer(id, 'resend');
    expect(await site.mailTo(got)).toHaveLength(2);
  });

  test('request mail shows its content but not its token, and cannot be readdressed', async () => {
    const boss = site.address('boss');
    const attachments = [{ filename: 'fare.txt', base64: btoa('12') }];
    const item = await site.admin.submit(await site.folder(approvalTable()), {
      fields: { approvers: boss },
      attachments,
    });
    const [{ replyTo, messageId }] = await site.mailTo(boss);
    const [{ id }] = (await site.admin.get(`/api/outbox?item=${item.id}`)).messages;
    const whole = await view(id);
    expect(whole.text).toContain('Your approval is needed');
    for (const secret of [replyTo!.text, messageId!]) {
      expect(JSON.stringify(whole)).not.toContain(/[0-9a-v]{26}/.exec(secret)![0]);
    }
    expect((await site.admin.call('GET', whole.attachments[0].url)).bytes.toString()).toBe('12');
    expect((await site.admin.call('POST', `/api/outbox/${id}/resend`, { to: ADMIN })).status).toBe(409);
    expect((await steer(id, 'resend')).status).toBe(404);
  });
});

describe('bounces and suppression', () => {
  test('a bounce fails the mail of a set and suppresses the address, until it is resent and arrives', async () => {
    const to = site.address('left');
    const [id] = await queue({ to });
    await bounce((await site.mailTo(to))[0].messageId!, to);
    expect([fatesOf(await view(id)), (await incidentsOf(id)).length]).toEqual([['sent', 'bounced'], 1]);
    const [next] = await queue({ to });
    expect(await view(next)).toMatchObject({ status: 'failed', recipients: [{ status: 'suppressed' }] });
    expect([await incidentsOf(next), await suppressed(to)]).toMatchObject([[], [{ addedBy: null }]]);
    await steer(next, 'resend');
    expect([(await view(next)).status, await suppressed(to)]).toEqual(['sent', []]);
  });

  test('a stray report changes nothing, and one that a fellow recipient could write suppresses nobody', async () => {
    const [ann, bob, eve] = ['ann', 'bob', 'eve'].map(site.address);
    const [id] = await queue({ to: [ann, bob] });
    const [{ messageId }] = await site.mailTo(ann);
    await bounce(`<notice.${randomUUID()}@${DOMAIN}>`, ann);
    await bounce(messageId!, eve);
    expect(fatesOf(await view(id))).toEqual(['sent,sent']);
    await bounce(messageId!, ann);
    expect((await view(id)).recipients.map(({ status }) => status)).toEqual(['bounced', 'sent']);
    expect([await suppressed(ann), await suppressed(eve)]).toEqual([[], []]);
  });

  test('a report that a mailer forges stops neither requests nor the mail of tables', async () => {
    const boss = site.address('boss');
    const [id] = await queue({ to: boss });
    await site.settle();
    await bounce(`<notice.${id}@${DOMAIN}>`, boss);
    const tell = { event: 'onEnter', state: 'Pending', action: `mail({ to: '${boss}', text: 'News' })` };
    await site.admin.submit(await site.folder(approvalTable(`{ to: '${boss}' }`, tell)));
    expect([(await site.mailTo(boss)).length, (await suppressed(boss)).length]).toEqual([3, 1]);
  });

  test('a digest that comes back goes to the postmaster, and not to the readers and table of its folder', async () => {
    const to = site.address('left');
    const folder = await site.folder(mailTable(`{ to: '${to}', text: 'For few eyes', digest: '1h' }`));
    const [{ id }] = [await site.admin.submit(folder), await site.admin.submit(folder)];
    await site.wait('1h');
    const [digest] = await site.mailTo(to);
    const before = (await site.admin.get('/api/items?folder=postmaster')).items.length;
    await site.reply(digest, to, digest.text!, { headers: { 'Auto-Submitted': 'auto-replied' } });
    await bounce(digest.messageId!, to, folder);
    expect((await site.admin.get(`/api/items?folder=${folder}`)).items).toHaveLength(2);
    expect((await site.admin.get('/api/items?folder=postmaster')).items).toHaveLength(before + 2);
    expect((await site.admin.get(`/api/outbox?item=${id}`)).messages).toMatchObject([{ status: 'failed' }]);
  });

  test('a bounce that overtakes the record of its sending is not lost', async () => {
    const to = site.address('quick');
    const answer = site.sink.stall(to);
    const [id] = await queue({ to });
    const stored = async () => (await site.admin.get('/api/items?folder=postmaster')).items.length;
    const before = await stored();
    const bouncing = bounce((await site.sink.next(to)).messageId!, to);
    await eventually('the report is read', async () => (await stored()) > before);
    answer();
    await bouncing;
    expect(fatesOf(await view(id))).toEqual(['sent', 'bounced']);
  });

  test('a suppressed request is an incident, whose alert is not suppressed', async () => {
    await site.wait('2m');
    await site.wait('2m');
    await site.admin.ok('PUT', `/api/suppressions/${ADMIN}`, { reason: 'On leave' });
    await mailer.submit(await site.folder(approvalTable()), { fields: { approvers: ADMIN } });
    expect((await site.mailTo(ADMIN)).at(-1)!.text).toContain('suppression list: On leave');
    await site.admin.ok('DELETE', `/api/suppressions/${ADMIN}`);
  });
});

describe('filing', () => {
  test('sent mail becomes an item that sends nothing, is found, and takes the mail with it when erased', async () => {
    const [to, blind, echo] = ['client', 'blind', 'echo'].map(site.address);
    const fileIn = await site.folder(mailTable(`{ to: '${echo}', text: 'Filed' }`));
    const attachments = [{ filename: 'offer.txt', base64: btoa('Zanzibar cloves') }];
    const [id] = await queue({ to, bcc: blind, subject: 'Offer', text: 'See the file', attachments, fileIn });
    const { itemId } = await view(id);
    const item = await mailer.item(itemId);
    expect(item).toMatchObject({ subject: 'Offer', createdBy: mailer.email, attachments: [{ size: 15 }] });
    expect([JSON.stringify(item).includes(blind), await site.mailTo(echo)]).toEqual([false, []]);
    expect((await mailer.get('/api/items?q=zanzibar')).items).toMatchObject([{ id: itemId }]);
    await steer(id, 'resend');
    expect([(await site.mailTo(to)).length, (await mailer.get(`/api/items?folder=${fileIn}`)).items.length]).toEqual([
      2, 1,
    ]);
    await site.admin.ok('POST', `/api/items/${itemId}/erase`, { reason: 'Asked to' });
    expect(await view(id)).toMatchObject({ subject: '(erased)', text: null, attachments: [] });
    expect((await steer(id, 'resend')).status).toBe(409);
  });

  test('erasing the item erases what was said of the mail before it was filed', async () => {
    const [wrong, right] = ['wrong', 'right'].map(site.address);
    site.sink.refuse(wrong);
    const [id] = await queue({ to: wrong, subject: 'Diagnosis', fileIn: await site.folder() });
    await site.settle();
    await steer(id, 'resend', { to: right });
    const retried = async () => JSON.stringify(await site.admin.get('/api/incidents?status=retried'));
    expect(await retried()).toContain('Diagnosis');
    await site.admin.ok('POST', `/api/items/${(await view(id)).itemId}/erase`, { reason: 'Asked to' });
    expect(await retried()).not.toContain('Diagnosis');
  });

  test('needs the right to submit, and a table that refuses the item does not undo the sending', async () => {
    const to = site.address('client');
    expect((await post(mailer, { to, fileIn: await site.folder(undefined, { submitters: [ADMIN] }) })).status).toBe(
      403,
    );
    const fileIn = await site.folder({ rows: [{ event: 'onCreate', newState: 'Done', action: 'fail("Closed")' }] });
    const [id] = await queue({ to, fileIn });
    expect(await view(id)).toMatchObject({ status: 'sent', itemId: null });
    expect(await incidentsOf(id)).toMatchObject([{ detail: expect.stringContaining('not filed. Closed') }]);
  });
});

test('notices go in one digest when the first falls due, and an erased item leaves it', async () => {
  const to = site.address('reader');
  const folder = await site.folder(
    mailTable(`{ to: '${to}', text: item.text, digest: '1h', delay: item.fields.delay }`),
  );
  const submit = (word: string, fields = {}) => site.admin.submit(folder, { subject: word, text: `<${word}>`, fields });
  const [first] = [await submit('apples'), await submit('later', { delay: '2h' })];
  await site.wait('50m');
  const [secret] = [await submit('secret'), await submit('pears')];
  expect(await site.mailTo(to)).toEqual([]);
  site.sink.refuse(to, 450);
  await site.wait('10m');
  await site.admin.ok('POST', `/api/items/${secret.id}/erase`, { reason: 'Asked to' });
  site.sink.accept(to);
  await site.wait('2m');
  const [{ text, html }, ...more] = await site.mailTo(to);
  expect([text!.match(/<\w+>/g), more]).toEqual([['<apples>', '<pears>'], []]);
  expect(html).toContain('&lt;apples&gt;');
  expect((await site.admin.get(`/api/outbox?item=${first.id}`)).messages).toMatchObject([{ status: 'sent' }]);
  await site.wait('2h');
  expect((await site.mailTo(to)).map(({ subject }) => subject)).toEqual(['Digest of 3 notices', 'later']);
});

test('mail whose connection is cut after DATA is shown as unknown, and sent again as the same message', async () => {
  const to = site.address('cut');
  site.sink.cutAfterData(to);
  const [id] = await queue({ to, text: 'Once' });
  expect(await view(id)).toMatchObject({ status: 'queued', recipients: [{ status: 'unknown' }] });
  site.sink.accept(to);
  await site.wait('2m');
  const [first, second] = site.sink.messages.filter((mail) => mail.to[0] === to);
  expect([fatesOf(await view(id)), second.raw.equals(first.raw)]).toEqual([['unknown', 'sent'], true]);
});

test('a transport that discards counts as sending, and one that is offline holds up only its own mail', async () => {
  const [offline, away, cy] = [await startSink(), 'ann@away.example', site.address('cy')];
  await offline.stop();
  const put = (name: string, transport: object) => site.admin.ok('PUT', `/api/transports/${name}`, transport);
  await put('bin', { type: 'discard' });
  await put('away', { type: 'smtp', host: '127.0.0.1', port: offline.port, tls: 'none' });
  const rules = [{ to: '*@bin.example', use: 'bin' }, { to: '*@away.example', use: 'away' }, { use: 'builtin' }];
  await put('default', { type: 'classifier', rules });
  const ids = await queue({ to: away }, { to: 'bob@bin.example' }, { to: cy }, { to: [away, cy] });
  for (let day = 0; day < 6; day++) await site.wait('1d');
  expect(await Promise.all(ids.map(view))).toMatchObject([
    { status: 'queued', transport: 'away', attempts: [] },
    { status: 'sent', attempts: [{ transport: 'bin' }] },
    { status: 'sent', attempts: [{ transport: 'builtin' }] },
    { status: 'queued', recipients: [{ status: 'deferred' }, { status: 'sent' }] },
  ]);
  expect(await incidentsOf('transport "away"')).toHaveLength(1);
  await offline.start();
  await site.wait('30s');
  expect([offline.messages.length, await incidentsOf('transport "away"')]).toEqual([2, []]);
  await site.admin.ok('DELETE', '/api/transports/default');
  await offline.stop();
});

(soffice ? test : test.skip)('office documents are converted once, and one that cannot be fails unsent', async () => {
  const [both, only, never] = ['both', 'only', 'never'].map(site.address);
  const files = (bytes: Buffer) => [
    { filename: 'Offer.docx', base64: bytes.toString('base64') },
    { filename: 'offer.pdf', base64: btoa('another') },
  ];
  const attachments = files(docx(paragraph('Cloves')));
  site.sink.cutAfterData(only);
  const [, , broken] = await queue(
    { to: both, attachments: attachments.slice(0, 1), pdf: 'add' },
    { to: only, attachments, pdf: 'replace' },
    { to: never, attachments: files(zip({ a: 'b' })), pdf: 'add' },
  );
  await site.settle();
  site.sink.accept(only);
  await site.wait('2m');
  const namesIn = (mail) => mail.attachments.map(({ filename }) => filename);
  const [[one], [first, again]] = [await site.mailTo(both), await site.mailTo(only)];
  expect([one, first].map(namesIn)).toEqual([
    ['Offer.docx', 'Offer.pdf'],
    ['Offer.docx.pdf', 'offer.pdf'],
  ]);
  expect(first.attachments[0].content.toString('latin1', 0, 5)).toBe('%PDF-');
  expect(again.attachments[0].checksum).toBe(first.attachments[0].checksum);
  expect([(await view(broken)).status, (await incidentsOf(broken)).length]).toEqual(['failed', 1]);
  expect(await site.mailTo(never)).toEqual([]);
});

describe('with a relay that wants a password, no LibreOffice, mail that may have arrived held, and mail kept 30 days', () => {
  let relay: Sink;
  let password = 'right';
  beforeAll(async () => {
    relay = await startSink({
      authOptional: false,
      allowInsecureAuth: true,
      onAuth: (auth, _session, done) =>
        auth.password === password ? done(null, { user: 'us' }) : done(new Error('No')),
    });
    const settings = { BUCKSLIP_UNKNOWN_FATE: 'hold', BUCKSLIP_LIBREOFFICE: join(site.database.dataDir, 'no-office') };
    const BUCKSLIP_SMTP_URL = relay.url.replace('//', '//us:right@');
    await site.restart({ settings: { ...settings, BUCKSLIP_SMTP_URL, BUCKSLIP_OUTBOX_DAYS: '30' } });
  });
  afterAll(() => relay.stop());

  test('a wrong password uses no attempt, and the backlog goes once it is right', async () => {
    password = 'changed';
    const messages = Array.from({ length: 40 }, () => ({ to: site.address('patient') }));
    const { set } = await mailer.ok('POST', '/api/outbox', { messages });
    for (let probe = 0; probe < 3; probe++) await site.wait('30s');
    expect(await mailer.get(`/api/outbox/counts?set=${set}`)).toMatchObject({ queued: 40 });
    expect(await incidentsOf('535')).toMatchObject([{ kind: 'transport' }]);
    password = 'right';
    await site.wait('30s');
    expect((await mailer.get(`/api/outbox?set=${set}`)).messages.map(fatesOf)).toEqual(messages.map(() => ['sent']));
    expect(await incidentsOf('535')).toEqual([]);
  });

  test('mail that may have arrived waits for a person', async () => {
    const to = site.address('cut');
    relay.cutAfterData(to);
    const [id] = await queue({ to });
    await site.wait('1d');
    expect([(await view(id)).status, (await incidentsOf(id)).length]).toEqual(['held', 1]);
    relay.accept(to);
    await steer(id, 'release');
    expect([fatesOf(await view(id)), await incidentsOf(id)]).toEqual([['unknown', 'sent'], []]);
  });

  test('a set that needs converting is refused at once', async () => {
    const { status, body } = await post(mailer, {
      to: ADMIN,
      pdf: 'add',
      attachments: [{ filename: 'a.docx', base64: '' }],
    });
    expect([status, body.detail]).toEqual([422, expect.stringMatching(/messages\/0\/pdf.*LibreOffice/)]);
  });

  test("old mail is removed with its files and events, but not an item's, nor what is unfinished", async () => {
    const [to, wrong] = ['ann', 'wrong'].map(site.address);
    relay.refuse(wrong);
    const attachments = [{ filename: 'pay.txt', base64: btoa('A payslip') }];
    const fileIn = await site.folder();
    const old = await queue({ to, attachments }, { to, fileIn }, { to: wrong }, { to, held: true });
    await site.wait('29d');
    const [recent] = await queue({ to });
    await site.wait('2d');
    const found = await Promise.all([...old, recent].map((id) => site.admin.call('GET', `/api/outbox/${id}`)));
    expect(found.map(({ body }) => body.status)).toEqual([404, 'sent', 'failed', 'held', 'sent']);
    await site.server().close();
    const left = await withDatabase(site.database, createLog('error'), async (db) => ({
      events: await db('mail_events').pluck('outbox_id'),
      files: await db('item_bodies').where({ item_id: old[0] }),
    }));
    expect(left).toEqual({ events: [recent], files: [] });
  });

  test('failed mail is removed once its incident is dismissed, but not mail of which nobody was told', async () => {
    const [wrong, suppressed] = ['wrong', 'suppressed'].map(site.address);
    await site.restart({
      settings: { BUCKSLIP_OUTBOX_DAYS: '30', BUCKSLIP_SMTP_URL: relay.url.replace('//', '//us:right@') },
    });
    relay.refuse(wrong);
    await site.admin.ok('PUT', `/api/suppressions/${suppressed}`, { reason: 'Left' });
    const ids = await queue({ to: wrong }, { to: suppressed });
    const statuses = async () =>
      (await Promise.all(ids.map((id) => site.admin.call('GET', `/api/outbox/${id}`)))).map(({ body }) => body.status);
    await site.wait('31d');
    expect(await statuses()).toEqual(['failed', 'failed']);
    await site.admin.ok('POST', `/api/incidents/${(await incidentsOf(ids[0]))[0].id}/dismiss`);
    await site.wait('1d');
    expect(await statuses()).toEqual([404, 'failed']);
  });
});
