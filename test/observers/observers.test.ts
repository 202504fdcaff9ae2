import pg from 'pg';
import { Webhook } from 'standardwebhooks';
import { createClient, type EventOptions } from '../../src/client/index.ts';
import { startBuckslip } from '../../src/index.ts';
import { browserOf, PASSWORD, passwordPath } from '../people/browser.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, type Client, type Site } from '../support/site.ts';
import { eventually } from '../support/process.ts';
import { startReceiver, type Received } from './receiver.ts';

let site: Site, receiver: Awaited<ReturnType<typeof startReceiver>>;

beforeAll(async () => {
  [site, receiver] = await Promise.all([startSite({ BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1' }), startReceiver()]);
});
afterAll(() => Promise.all([site.close(), receiver.close()]));

const put = (name: string, more = {}) =>
  site.admin.ok('PUT', `/api/webhooks/${name}`, { url: receiver.url(name), ...more });
const tryOut = (name: string) => site.admin.ok('POST', `/api/webhooks/${name}/test`);
const typesAt = (name: string) => receiver.at(name).map(({ json }) => json.type);
const submitMany = (folder: string, length: number) =>
  site.admin.ok('POST', '/api/batch', { operations: Array.from({ length }, () => ({ op: 'create', folder })) });

function isSignedBy(secret: string, { headers, body }: Received): boolean {
  const at = new Date(Number(headers['webhook-timestamp']) * 1000);
  const expected = new Webhook(secret).sign(String(headers['webhook-id']), at, body);
  return String(headers['webhook-signature']).split(' ').includes(expected);
}

/** Gives a new folder, which an endpoint of the same name observes. */
async function observed(table?: object, observes = {}, settings = {}): Promise<string> {
  const folder = await site.folder(table, settings);
  await put(folder, { observes: { as: ADMIN, events: ['item.*', 'mail.*'], folders: [folder], ...observes } });
  return folder;
}

describe('an endpoint', () => {
  test('shows its secret once, and keeps it when it is put back with another URL', async () => {
    const { secret } = await put('first');
    const read = await site.admin.get('/api/webhooks/first');
    expect(read).toEqual({ name: 'first', url: receiver.url('first'), secret: '(hidden)', status: 'idle' });
    expect((await put('first', { ...read, url: receiver.url('second') })).secret).toBe('(hidden)');
    expect(await tryOut('first')).toEqual({ status: 'sent', reply: '204 No Content', body: '' });
    expect(isSignedBy(secret, receiver.at('second')[0])).toBe(true);
    expect(JSON.stringify(await site.admin.get('/api/audit'))).not.toContain(secret);
  });

  test('is signed for with both secrets until the overlap is over', async () => {
    const old = await put('turned');
    const fresh = await site.admin.ok('POST', '/api/webhooks/turned/rotate', { overlapHours: 1 });
    await put('turned', await site.admin.get('/api/webhooks/turned'));
    await tryOut('turned');
    await site.wait('1h');
    await tryOut('turned');
    const signed = receiver.at('turned').map((call) => [old, fresh].map(({ secret }) => isSignedBy(secret, call)));
    expect(signed).toEqual([
      [true, true],
      [false, true],
    ]);
  });

  test.each([
    ['/url', { url: 'ftp://127.0.0.1/' }],
    ['/secret', { secret: 'hunter2' }],
    ['/observes/as', { observes: { as: 'nobody@example.com', events: ['item.*'] } }],
    ['/observes/folders', { observes: { as: ADMIN, events: ['item.*'], folders: ['missing'] } }],
  ])('is refused for a wrong %s', async (path, wrong) => {
    const { status, body } = await site.admin.call('PUT', '/api/webhooks/bad', { url: receiver.url('bad'), ...wrong });
    expect([status, body.problems[0].path]).toEqual([400, path]);
  });
});

describe('an observing endpoint', () => {
  test('hears the life of an item and its mail, with nothing that people wrote', async () => {
    const boss = await site.user();
    const folder = await observed(approvalTable(undefined, { event: 'onDelete', state: 'Approved' }));
    const { id } = await site.admin.submit(folder, { subject: 'Taxi', fields: { approvers: boss.email } });
    await site.settle();
    await boss.answer(id, 'approve', { comment: 'Taxi is fine' });
    await site.admin.call('PATCH', `/api/items/${id}`, { subject: 'Taxi again' });
    await site.admin.ok('DELETE', `/api/items/${id}`);
    await site.settle();
    expect(typesAt(folder).sort()).toEqual([
      'item.created',
      'item.deleted',
      'item.refused',
      'item.transitioned',
      'mail.sent',
    ]);
    expect(receiver.at(folder).find(({ json }) => json.type === 'item.transitioned')!.json).toEqual({
      type: 'item.transitioned',
      timestamp: new Date(site.now()).toISOString(),
      data: {
        itemId: id,
        folder,
        seq: expect.any(Number),
        event: 'onReceive',
        row: 'Approve',
        from: 'Pending',
        to: 'Approved',
        actor: boss.email,
      },
    });
    expect(JSON.stringify(receiver.at(folder))).not.toContain('Taxi');
  });

  test('hears only what its user may read, and catches up after that user was deactivated', async () => {
    const ann = await site.user();
    const folder = await observed(undefined, { as: ann.email });
    await site.admin.submit(folder);
    const first = await ann.submit(folder);
    await site.settle();
    await site.admin.ok('PUT', `/api/users/${ann.email}`, { active: false });
    await site.admin.edit(first.id, { subject: 'Later' });
    await site.settle();
    expect([typesAt(folder), (await site.admin.get(`/api/webhooks/${folder}`)).status]).toEqual([
      ['item.created'],
      'suspended',
    ]);
    await site.admin.ok('PUT', `/api/users/${ann.email}`, {});
    await site.settle();
    expect(typesAt(folder)).toEqual(['item.created', 'item.updated']);
  });

  test('hears of an erasure, which stops the calls that were waiting', async () => {
    const folder = await site.folder();
    const rows = [{ event: 'onCreate', newState: 'Open', action: `webhook('${folder}', { about: item.subject })` }];
    await put(folder, { observes: { as: ADMIN, events: ['item.erased'], folders: [folder] } });
    await site.folder({ rows }, {}, folder);
    receiver.answers.set(folder, (response) => response.writeHead(500).end('No room for Ferry'));
    const { id } = await site.admin.submit(folder, { subject: 'Ferry' });
    await site.settle();
    receiver.answers.delete(folder);
    await site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'Asked for' });
    await site.wait('1h');
    expect(receiver.at(folder).map(({ json }) => json)).toMatchObject([
      { type: 'script.called', data: { about: 'Ferry' } },
      { type: 'item.erased', data: { itemId: id } },
    ]);
    expect(JSON.stringify(await site.admin.get('/api/outbox'))).not.toContain('Ferry');
  });

  test('gets the same call again, no sooner than it asked', async () => {
    const folder = await observed();
    receiver.answers.set(folder, (response) => response.writeHead(429, { 'retry-after': '600' }).end());
    await site.admin.submit(folder);
    await site.wait('9m');
    receiver.answers.delete(folder);
    expect(receiver.at(folder)).toHaveLength(1);
    await site.wait('1m');
    const [first, second] = receiver.at(folder).map(({ headers, body }) => [headers['webhook-id'], body]);
    expect(second).toEqual(first);
    expect(await site.admin.get(`/api/outbox/${String(first[0])}`)).toMatchObject({
      status: 'sent',
      attempts: [{}, {}],
    });
  });

  test('that meets 410 switches its endpoint off, which misses no later event once it is on again', async () => {
    const folder = await observed();
    const path = `/api/webhooks/${folder}`;
    const gone = async () =>
      (await site.admin.get('/api/incidents')).incidents.filter(({ detail }) => detail.includes('switched off'));
    receiver.answers.set(folder, (response) => response.writeHead(410).end());
    for (let count = 0; count < 2; count++) await site.admin.submit(folder).then(site.settle);
    const read = await site.admin.get(path);
    expect([read.status, receiver.at(folder).length, (await gone()).length]).toEqual(['off', 1, 1]);

    receiver.answers.delete(folder);
    await site.admin.ok('PUT', path, { ...read, enabled: true }).then(site.settle);
    expect([receiver.at(folder).length, await gone()]).toEqual([2, []]);
  });

  test('that fails hears nothing of that, nor of the alert, and leaves the item as it was', async () => {
    const folder = await observed(undefined, { folders: undefined });
    receiver.answers.set(folder, (response) => response.writeHead(422).end('It may quote the item'));
    const { id, version } = await site.admin.submit(folder);
    await site.wait('1h');
    await site.admin.ok('DELETE', `/api/webhooks/${folder}`);
    const { text } = (await site.mailTo(ADMIN)).at(-1)!;
    expect(text).toContain('422 Unprocessable');
    expect(text).not.toContain('quote the item');
    expect(typesAt(folder)).toEqual(['item.created']);
    expect((await site.admin.item(id)).version).toBe(version);
  });
});

describe('a stream', () => {
  const listen = ({ token }: Client, options?: EventOptions, send?: typeof fetch) =>
    createClient({ url: site.server().url, token: token!, fetch: send }).events.listen(options);
  const open = (query: string, headers: object) =>
    fetch(`${site.server().url}/api/events${query}`, { headers: { ...headers } });
  const bearer = ({ token }: Client) => ({ authorization: `Bearer ${token}` });

  async function take<T>(events: AsyncIterable<T>, count: number): Promise<T[]> {
    const taken: T[] = [];
    for await (const event of events) if (taken.push(event) === count) break;
    return taken;
  }

  test("tells each listener what they may see, by their rights at the event's time", async () => {
    const [ann, mailer] = [await site.user({ roles: ['clerk'] }), await site.user({ roles: ['mailer'] })];
    const folder = await site.folder(undefined, { readers: ['role:clerk'] });
    const [anns, mailers] = [await listen(ann), await listen(mailer)];
    const seen = await site.admin.submit(folder);
    expect((await anns.next()).value).toMatchObject({ type: 'item.created', data: { itemId: seen.id } });
    await site.admin.ok('PUT', `/api/users/${ann.email}`, {});
    await site.admin.submit(folder);
    const send = (by: Client) => by.ok('POST', '/api/outbox', { messages: [{ to: site.address('to') }] });
    await send(site.admin);
    await site.settle();
    const { messages } = await send(mailer);
    await site.settle();
    const own = await ann.submit(folder);
    expect(await take(anns, 1)).toMatchObject([{ data: { itemId: own.id } }]);
    expect(await take(mailers, 1)).toMatchObject([{ type: 'mail.sent', data: { outboxId: messages[0].id } }]);
  });

  test('resumes after any event with none skipped or repeated, however far behind', async () => {
    const folder = await site.folder();
    const live = await listen(site.admin, { folders: [folder] });
    const ids = (await submitMany(folder, 600)).results.map(({ item }) => item.id);
    const start = await take(live, 7);
    const rest = await take(await listen(site.admin, { folders: [folder], after: start[6].id }), 593);
    expect([...start, ...rest].map(({ data }) => data.itemId)).toEqual(ids);
  });

  test('works in process, and ends quietly at its signal', async () => {
    const [folder, stop] = [await site.folder(), new AbortController()];
    const { fetch: send, publicUrl: url } = site.server();
    const client = createClient({ url, token: site.admin.token!, fetch: send });
    const events = await client.events.listen({ events: ['item.updated'], signal: stop.signal });
    await site.admin.edit((await site.admin.submit(folder)).id, { subject: 'New' });
    expect((await events.next()).value).toMatchObject({ type: 'item.updated' });
    const last = events.next();
    stop.abort();
    expect((await last).done).toBe(true);
  });

  test('ends when its token is revoked', async () => {
    const ann = await site.user();
    const ending = take(await listen(ann), 1).catch((error) => error);
    const tokens = `/api/users/${ann.email}/tokens`;
    await site.admin.ok('DELETE', `${tokens}/${(await site.admin.get(tokens)).tokens[0].id}`);
    expect(await ending).toMatchObject({ code: 'unauthorized' });
  });

  test('serves a browser from its Last-Event-ID, until it signs out', async () => {
    const [ann, tab] = [await site.user(), browserOf(site)];
    const { id } = await ann.submit(await site.folder());
    await site.admin.ok('PUT', passwordPath(ann.email), { password: PASSWORD });
    const cookie = (await tab.signIn(ann.email)).headers.get('set-cookie')!.split(';')[0];
    const { body } = await open('?after=999999-0', { cookie, 'last-event-id': '0-0' });
    let text = '';
    for await (const chunk of body!.pipeThrough(new TextDecoderStream())) {
      text += chunk;
      if (chunk.includes(id)) await tab.call('DELETE', '/api/session');
    }
    expect(text).toMatch(
      /^retry: 1000\nevent: ready\nid: 0-0\n[^]*item\.created[^]*event: problem\ndata: .*"unauthorized"/,
    );
  });

  test('is refused for a wrong filter, and past twenty of one user', async () => {
    const ann = await site.user();
    expect(((await (await open('?events=item.craeted', bearer(ann))).json()) as any).detail).toContain(
      '"item.created"',
    );
    const streams = await Promise.all(Array.from({ length: 21 }, () => open('', bearer(ann))));
    expect(streams.filter(({ status }) => status !== 200).map(({ status }) => status)).toEqual([429]);
    await Promise.all(streams.map(({ body }) => body!.cancel()));
  });

  (process.env.TEST_DATABASE_URL ? describe : describe.skip)('on a database that is shared', () => {
    test('hears what another node commits, and the two queue each call once', async () => {
      const folder = await observed();
      const { url: databaseUrl, dataDir: data } = site.database;
      const settings = { databaseUrl, data, domain: DOMAIN, adminEmail: ADMIN, webhookNetworks: ['127.0.0.1'] };
      const mail = { smtpUrl: site.sink.url, senderAuth: 'relay', authservId: 'mx.example.com' } as const;
      const other = await startBuckslip({ ...settings, ...mail, logLevel: 'error' }, { clock: site.now });
      try {
        const events = await other.client().events.listen({ folders: [folder] });
        for (let round = 0; round < 5; round++) {
          await submitMany(folder, 10);
          await Promise.all([site.settle(), other.settle()]);
        }
        const seqs = (await take(events, 50)).map(({ data }: any) => data.seq);
        expect(
          receiver
            .at(folder)
            .map(({ json }) => json.data.seq)
            .sort(),
        ).toEqual(seqs.sort());
      } finally {
        await other.close();
      }
    });

    test('waits for a commit that a later one has overtaken', async () => {
      const messages = [1, 2].map(() => ({ to: site.address('to'), delay: '1w' }));
      const ids = (await site.admin.ok('POST', '/api/outbox', { messages })).messages.map(({ id }) => id);
      const events = await listen(site.admin, { events: ['mail.failed'] });
      const [slow, quick] = ids.map(() => new pg.Client(site.database.url));
      await Promise.all([slow.connect(), quick.connect()]);
      const fail = `UPDATE outbox SET status = 'failed', due_at = NULL WHERE id = $1`;
      await slow.query('BEGIN');
      await slow.query(fail, [ids[0]]);
      await quick.query(fail, [ids[1]]);
      const looking = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND query LIKE '%FROM pg_' || 'locks%' AND query_start > $1`;
      const since = new Date();
      await eventually('the server has looked', async () => (await quick.query(looking, [since])).rowCount);
      await slow.query('COMMIT');
      await Promise.all([slow.end(), quick.end()]);
      expect((await take(events, 2)).map(({ data }: any) => data.outboxId)).toEqual(ids);
    });
  });

  test('ends when the server stops, and the client carries on from there', async () => {
    const folder = await site.folder();
    const toServer: any = (address: string, init: RequestInit) =>
      fetch(`${site.server().url}/api/events${new URL(address).search}`, init);
    const events = await listen(site.admin, { folders: [folder] }, toServer);
    await site.restart();
    const { id } = await site.admin.submit(folder);
    expect(await take(events, 1)).toMatchObject([{ data: { itemId: id } }]);
  });
});
