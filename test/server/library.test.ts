import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import express from 'express';
import { BuckslipError, createClient, startBuckslip, StartError, type Buckslip, type Client } from '../../src/index.ts';
import { SETTING_KEYS } from '../../src/server/setting-list.ts';
import { freshDatabase } from '../support/database.ts';
import { freePort } from '../support/process.ts';
import { approvalTable, confirmationCode } from '../support/site.ts';

const FILE = { filename: 'note.txt', contentType: 'text/plain', base64: btoa('hello') };
const CLAIM = { subject: 'Taxi', fields: { approvers: 'max@example.com' } };
const table = (...rows: object[]): any => approvalTable(undefined, ...rows);

let database, host, origin: string, buckslip: Buckslip, admin: Client, ann: Client, max: Client, annToken: string;

async function all<T>(rows: AsyncIterable<T>): Promise<T[]> {
  const found: T[] = [];
  for await (const row of rows) found.push(row);
  return found;
}

const textOf = (bytes: Uint8Array) => Buffer.from(bytes).toString();

const call = (path: string, init: any = {}) =>
  fetch(origin + path, { ...init, headers: { authorization: `Bearer ${annToken}`, ...init.headers } });
const post = (path: string, body: string, headers = {}) =>
  call(path, { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } });

beforeAll(async () => {
  database = await freshDatabase();
  const app = express();
  host = app.listen(0, '127.0.0.1');
  await once(host, 'listening');
  origin = `http://127.0.0.1:${(host.address() as AddressInfo).port}`;
  const settings = { data: database.dataDir, databaseUrl: database.url, url: `${origin}/flow/` };
  buckslip = await startBuckslip({ ...settings, logLevel: 'error', webhookNetworks: ['127.0.0.1'] });
  app.post('/hook', (_request, response) => void response.send('Thanks'));
  app.use('/flow/api/folders/broken', (_request, _response, next) => next(new Error("the host's own")));
  app.use('/early', buckslip.middleware());
  app.use(express.json(), express.urlencoded());
  app.use('/flow', buckslip.middleware());
  app.get('/flow/api/mine', (_request, response) => void response.json({ attachments: [{ url: '/mine' }] }));
  app.use((error, _request, response, _next) => response.status(418).send(error.message));

  admin = buckslip.client();
  await admin.tables.publish('claims', table({ name: 'Drop', event: 'onDelete', state: '*' }));
  await admin.folders.put('claims', { workflow: 'claims' });
  await admin.folders.put('plain', {});
  for (const name of ['ann', 'max']) await admin.users.put(`${name}@example.com`, { name });
  annToken = (await admin.users.issueToken('ann@example.com')).token;
  ann = createClient({ url: buckslip.url, token: annToken });
  max = buckslip.client((await admin.users.issueToken('max@example.com')).token);
});

afterAll(async () => {
  await buckslip?.close();
  host.close();
  await database.remove();
});

describe('settings', () => {
  test.each([
    [{ smtpURL: 'smtp://relay.example.com' }, /did you mean "smtpUrl"/],
    [{ port: '80' }, /^port must be an integer/],
    [{ adminToken: 'short' }, /^adminToken must be 16 or more/],
    [{ databaseUrl: 'mysql://db.example.com' }, /^databaseUrl must be like/],
    [{ trustedProxies: [] }, /^trustedProxies cannot be empty/],
    [{ signIn: [] }, /^signIn cannot be empty/],
    [{ duties: 'api' }, /^duties must be an array/],
    [{ duties: ['api', 'mail'] }, /^duties must be some of/],
    [null, /must be an object/],
  ])('%j is refused by its own name', async (settings: any, message) => {
    const error = await startBuckslip(settings).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(StartError);
    expect(error.message).toMatch(message);
  });

  test('every option is checked for its type', async () => {
    for (const key of SETTING_KEYS) {
      await expect(startBuckslip({ [key]: true })).rejects.toThrow(new RegExp(`${key} (must|cannot) be`));
    }
  });

  test('no port is opened unasked, and a site with a public address verifies senders', async () => {
    expect(buckslip).toMatchObject({ port: undefined, smtpPort: undefined });
    expect(JSON.stringify(await all(admin.audit.list()))).toContain('"senderPolicy":{"mode":"dmarc"}');
  });

  test('a missing token does not make the administrator', () => {
    expect(() => buckslip.client(undefined as any)).toThrow(/token is empty/);
  });
});

describe('mounted under a prefix', () => {
  test('Location and attachment urls lead back, also when an answer is repeated', async () => {
    const fields = { attachments: [{ url: '/api/mine' }] };
    const body = JSON.stringify({ fields, attachments: [FILE] });
    for (let time = 0; time < 2; time++) {
      const created = await post('/flow/api/folders/plain/items', body, { 'idempotency-key': 'prefix' });
      const item: any = await created.json();
      expect(item.fields).toEqual(fields);
      expect(await (await call(created.headers.get('location')!)).json()).toEqual(item);
      expect(await (await call(item.attachments[0].url)).text()).toBe('hello');
    }
  });

  test('so do those in lists, batches and dry runs', async () => {
    const batch = { operations: [{ op: 'create' as const, folder: 'plain', attachments: [FILE] }] };
    const items = [
      (await ann.items.batch(batch))[0].item,
      (await ann.dryRun.batch(batch)).results![0].item,
      (await all(admin.items.list({ folder: 'plain' })))[0],
    ];
    for (const item of items) expect(item!.attachments[0].url).toMatch(/^\/flow\/api\/items\//);
  });

  test('the OpenAPI document and a session work there', async () => {
    expect(await (await call('/flow/api/openapi.json')).json()).toMatchObject({ servers: [{ url: `${origin}/flow` }] });
    const account = { email: 'ann@example.com', password: 'seven green lanterns' };
    await admin.request('PUT', '/users/ann@example.com/password', { body: { password: account.password } });
    const signedIn = await post('/flow/api/sign-in/password', JSON.stringify(account), { origin });
    const [cookie] = signedIn.headers.get('set-cookie')!.split(';');
    const me = await fetch(`${origin}/flow/api/me`, { headers: { cookie } });
    expect(await me.json()).toMatchObject({ email: account.email });
  });

  test("the host's routes and errors stay its own", async () => {
    expect(await (await call('/flow/api/mine')).json()).toEqual({ attachments: [{ url: '/mine' }] });
    expect(await (await call('/flow/api/folders/broken')).text()).toBe("the host's own");
    expect(await (await call('/flow/nothing')).text()).toContain('Cannot GET');
    expect(await (await call('/flow/api/items/1')).json()).toMatchObject({ code: 'not_found' });
  });

  test("a body that the host's parser has spoilt is refused, with the reason", async () => {
    const form = { 'content-type': 'application/x-www-form-urlencoded' };
    const spoilt = await post('/flow/api/folders/plain/items', '{}', form);
    expect(await spoilt.text()).toContain('mount Buckslip before its body parsers');
    expect((await post('/early/api/folders/plain/items', '{}', form)).status).toBe(201);
    expect((await post('/flow/api/folders/plain/items', '{"fields":{"n":1e999}}')).status).toBe(400);
    expect((await post('/flow/api/folders/plain/items', '')).status).toBe(201);
  });
});

describe('the client', () => {
  test('takes an item to approval, and reads what happened', async () => {
    const { id, request } = await ann.items.submit('claims', { ...CLAIM, attachments: [FILE] });
    const answer = { choice: 'approve', request: request!.id };
    expect(await max.dryRun.answer(id, answer)).toMatchObject({ status: 200, item: { state: 'Approved' } });
    expect(await ann.dryRun.answer(id, answer)).toMatchObject({ problem: { code: 'forbidden' } });
    expect((await ann.items.explain(id)).waiting.people).toEqual(['max@example.com']);
    await buckslip.settle();
    expect(await ann.items.messages(id)).toMatchObject([{ direction: 'out', to: ['max@example.com'] }]);

    const item = await max.items.answer(id, answer);
    expect(item.state).toBe('Approved');
    expect(textOf(await max.items.download(id, item.attachments[0]))).toBe('hello');
    expect((await all(ann.items.audit(id))).at(-1)).toMatchObject({ row: 'Approve', answer: { via: 'api' } });
    expect(await admin.audit.verify(await admin.audit.checkpoint())).toMatchObject({ ok: true });
  });

  test('sends If-Match and Idempotency-Key', async () => {
    const { id, version } = await ann.items.submit('claims', CLAIM, { idempotencyKey: 'once' });
    expect((await ann.items.submit('claims', CLAIM, { idempotencyKey: 'once' })).id).toBe(id);
    await ann.items.edit(id, { subject: 'Bus' }, { ifVersion: version });
    const error = await ann.items.transition(id, { name: 'Correct' }, { ifVersion: version }).catch((one) => one);
    expect(error).toBeInstanceOf(BuckslipError);
    expect(error).toMatchObject({ code: 'version_conflict', status: 412, problem: { detail: error.message } });
    expect(await admin.items.delete(id)).toBeUndefined();
  });

  test('asks for a page only when it is needed', async () => {
    await admin.folders.put('pages', {});
    await ann.items.batch({
      operations: 'abcde'.split('').map((subject) => ({ op: 'create', folder: 'pages', subject })),
    });
    let requests = 0;
    const counted = (url: string, init: RequestInit) => (requests++, fetch(url, init));
    const list = createClient({ url: buckslip.url, token: annToken, fetch: counted }).items.list({
      folder: 'pages',
      limit: 2,
    });
    expect([(await list.next()).value?.subject, requests]).toEqual(['e', 1]);
    expect([(await all(list)).map(({ subject }) => subject).join(''), requests]).toEqual(['dcba', 3]);
  });

  test('migrates, and administers', async () => {
    const { id } = await ann.items.submit('claims', CLAIM);
    const { version } = await admin.tables.publish('claims', table());
    expect((await admin.tables.get('claims', 1)).source.rows).toHaveLength(6);
    await all(admin.tables.migrate('claims', { to: version, items: [id], apply: true }));
    expect((await ann.items.get(id)).workflow).toEqual({ name: 'claims', version: 2 });

    const [queued] = await admin.outbox.queue([{ to: ['ann@example.com'], subject: 'Hello', text: 'Hello' }]);
    await buckslip.settle();
    expect(await admin.outbox.get(queued.id)).toMatchObject({ status: 'sent' });
    expect(await all(admin.outbox.list({ status: 'sent' }))).toContainEqual(expect.objectContaining({ id: queued.id }));
    expect(await all(admin.incidents.list())).toEqual([]);
    expect(await all(admin.tables.list())).toMatchObject([{ name: 'claims' }]);
    expect(await all(admin.folders.list())).toContainEqual(await admin.folders.get('plain'));
    expect(await all(admin.users.list())).toContainEqual(await ann.users.get('ann@example.com'));

    const issued = await admin.users.issueToken('max@example.com');
    await admin.users.revokeToken('max@example.com', issued.id);
    await expect(buckslip.client(issued.token).users.me()).rejects.toMatchObject({ code: 'unauthorized' });
  });

  test('keeps files, finds an item by them, and holds and erases it', async () => {
    const { id } = await ann.items.submit('plain', { subject: 'Lease' });
    const [first] = (await ann.items.attach(id, [FILE])).attachments;
    const [second] = (await ann.items.replaceAttachment(id, first, { ...FILE, base64: btoa('quince') })).attachments;
    expect(await ann.items.attachmentVersions(id, second)).toMatchObject([{ version: 2 }, { version: 1 }]);
    const [named] = (await ann.items.editAttachment(id, second, { filename: 'a/b.txt' })).attachments;
    expect(await ann.dryRun.detach(id, named)).toMatchObject({ item: { attachments: [] } });
    await buckslip.settle();
    expect(await ann.items.indexing(id)).toMatchObject({ attachments: [{ status: 'indexed' }] });
    expect(await all(ann.items.list({ q: 'quince' }))).toMatchObject([{ id, snippets: [{ text: 'quince' }] }]);
    expect(await ann.items.stats({ folder: 'claims', overdueDays: 1 })).toMatchObject({
      states: [{ state: 'Pending', overdue: 0 }],
    });
    expect(textOf(await admin.items.receipt(id))).toContain('buckslip-receipt-1');
    expect(await admin.audit.key()).toContain('PUBLIC KEY');

    await admin.holds.put(id, 'A dispute');
    expect(await all(admin.holds.list())).toMatchObject([{ itemId: id }]);
    await admin.holds.delete(id);
    await admin.items.erase(id, 'Asked for');
    await expect(ann.items.get(id)).rejects.toMatchObject({ code: 'not_found' });
    await admin.folders.setRetention('pages', { days: 30 });
    expect(await admin.folders.retention('pages')).toMatchObject({ days: 30 });
  });

  test('imports mail, reads it, and exports it', async () => {
    const mail = 'From: sam@example.org\r\nSubject: Old\r\n\r\nWords';
    await admin.folders.put('old', {});
    await admin.folders.import('old', { entries: [{ kind: 'message', name: 'old.eml', base64: btoa(mail) }] });
    const [{ id }] = await all(admin.items.list({ folder: 'old' }));
    expect(await admin.items.message(id, 'origin')).toMatchObject({ from: [{ address: 'sam@example.org' }] });
    expect(textOf(await admin.items.raw(id, 'origin'))).toBe(mail);
    expect(textOf(await admin.items.part(id, 'origin', '1'))).toBe('Words');
    expect(await new Response(await admin.folders.export('old')).text()).toContain(mail);
  });

  test('steers a set, one message or many', async () => {
    const messages = ['ann', 'max'].map((name) => ({ to: `${name}@example.com`, text: 'Hello' }));
    const { set, messages: queued } = await admin.outbox.send({ held: true, delay: '1d', messages });
    expect(await admin.outbox.release({ set })).toMatchObject({ changed: 2 });
    expect(await admin.outbox.hold(queued[0].id)).toMatchObject({ status: 'held' });
    await admin.outbox.cancel(queued[0].id);
    expect(await admin.outbox.counts({ set })).toMatchObject({ queued: 1, cancelled: 1 });
    expect(await admin.outbox.resend(queued[0].id, { to: 'cy@example.com' })).toMatchObject({ to: ['cy@example.com'] });

    await admin.suppressions.put('gone@example.com', 'Left');
    expect(await all(admin.suppressions.list({ q: 'gone' }))).toMatchObject([{ reason: 'Left' }]);
    expect(await admin.suppressions.delete('gone@example.com')).toBeUndefined();
  });

  test('sets up the ways in and out, and looks at the site', async () => {
    await admin.transports.put('bin', { type: 'discard' });
    expect(await admin.transports.test('bin')).toMatchObject({ ok: true });
    expect(await admin.transports.status('bin')).toMatchObject({ online: true });
    expect(await admin.transports.explain('bin', { from: 'b@example.com', to: ['a@example.com'] })).toMatchObject([
      { transport: 'bin' },
    ]);
    expect(await all(admin.transports.list())).toEqual([await admin.transports.get('bin')]);
    await admin.transports.delete('bin');

    const login = { user: 'desk', password: 'secret' };
    await admin.sources.put('desk', { host: '127.0.0.1', port: await freePort(), login, enabled: false });
    await expect(admin.sources.poll('desk')).rejects.toMatchObject({ code: 'conflict' });
    await admin.routing.put({ rules: [{ subject: '*bill*', folder: 'plain' }] });
    expect((await admin.routing.get()).rules).toHaveLength(1);
    expect(await admin.routing.test({ source: 'desk', subject: 'A bill' })).toMatchObject({ folders: ['plain'] });
    expect(await all(admin.watches.list())).toEqual([]);

    const { secret } = await admin.webhooks.put('erp', { url: 'https://erp.example.com/hook' });
    expect([secret, (await admin.webhooks.rotate('erp')).secret]).toEqual(
      Array(2).fill(expect.stringMatching(/^whsec_/)),
    );
    await admin.scripts.put('money', 'const RATE = 1;');
    expect(await all(admin.scripts.list())).toEqual([await admin.scripts.get('money')]);
    expect(await admin.site.nodes()).toMatchObject({ unattended: [] });
    expect(await admin.site.doctor()).toContainEqual(expect.objectContaining({ subject: 'nodes', level: 'ok' }));
    await expect(ann.site.backup()).rejects.toMatchObject({ code: 'forbidden' });
  });

  test('tries a source, a watch and a webhook', async () => {
    const imap = createServer((socket) => socket.on('error', () => {}).end('* BYE Closed for repairs\r\n'));
    await once(imap.listen(0, '127.0.0.1'), 'listening');
    const { port } = imap.address() as AddressInfo;
    await admin.sources.put('shut', { host: '127.0.0.1', port, login: { user: 'a', password: 'b' }, enabled: false });
    expect(await admin.sources.test('shut').finally(() => imap.close())).toMatchObject({ ok: false, messages: null });

    await expect(admin.watches.run('none')).rejects.toThrow(/no such watch/i);

    await admin.webhooks.put('host', { url: `${origin}/hook` });
    expect(await admin.webhooks.test('host')).toMatchObject({ status: 'sent', body: 'Thanks' });
    await admin.webhooks.delete('host');
  });

  test('gets a file that is a PDF already as it is', async () => {
    const pdf = { filename: 'scan.pdf', contentType: 'application/pdf', base64: btoa('%PDF-1.4') };
    const { id, attachments } = await ann.items.submit('plain', { subject: 'Scan', attachments: [pdf] });
    expect(textOf(await ann.items.pdf(id, attachments[0]))).toBe('%PDF-1.4');
  });

  test('has one kind of error for a bad id, another kind of server and no answer', async () => {
    await expect(ann.items.get('..')).rejects.toMatchObject({ name: 'BuckslipError', code: 'bad_request' });
    const stranger = createClient({ url: `${origin}/elsewhere`, token: annToken });
    await expect(stranger.users.me()).rejects.toMatchObject({ code: 'bad_answer', status: 404 });
    const aborted = (url: string, init: RequestInit) => fetch(url, { ...init, signal: AbortSignal.abort() });
    const silent = createClient({ url: buckslip.url, token: annToken, fetch: aborted });
    await expect(silent.users.me()).rejects.toMatchObject({ code: 'no_answer', status: undefined });
  });

  test('hears, in process, a refusal that comes before a large body is read', async () => {
    const large = { text: 'x'.repeat(2 ** 21) };
    await expect(buckslip.client('unknown').items.submit('plain', large)).rejects.toMatchObject({ status: 401 });
    expect((await max.items.submit('plain', large)).text).toHaveLength(2 ** 21);
  });
});

test('closing lets a request under way finish, and refuses the next', async () => {
  const arrived = once(host, 'request');
  const { readable, writable } = new TransformStream();
  const writer = writable.getWriter();
  const answer = call('/early/api/folders/plain/items', { method: 'POST', body: readable, duplex: 'half' });
  await writer.write(Buffer.from('{'));
  await arrived;
  const closed = buckslip.close();
  await writer.write(Buffer.from('}'));
  await writer.close();
  expect((await answer).status).toBe(201);
  await closed;
  for (const client of [ann, max]) await expect(client.users.me()).rejects.toMatchObject({ code: 'unavailable' });
});

test('a site that had a public address does not become a trial without it', async () => {
  await buckslip.close();
  const settings = { data: database.dataDir, databaseUrl: database.url, logLevel: 'error' } as const;
  const refusal = await startBuckslip(settings).catch((error) => error);
  expect(refusal.message).toMatch(/senderAuth was dmarc and would be token.* confirmChange set to/);
  // The code gets it as far as the next check, which a source that an earlier test left cannot pass.
  await expect(startBuckslip({ ...settings, confirmChange: confirmationCode(refusal) })).rejects.toThrow('real mail');
});
