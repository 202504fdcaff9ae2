import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { dkimVerify } from 'mailauth/lib/dkim/verify.js';
import { approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';
import { smtpError, startSink } from '../support/smtp-sink.ts';

let site: Site;
const cleanups = [];
beforeAll(async () => {
  site = await startSite();
});
afterEach(async () => {
  await site.admin.call('DELETE', '/api/transports/default');
  for (const cleanup of cleanups.splice(0)) await cleanup();
});
afterAll(() => site.close());

const put = (name: string, doc: object) => site.admin.ok('PUT', `/api/transports/${name}`, doc);
const trial = (name: string, body = {}) => site.admin.ok('POST', `/api/transports/${name}/test`, body);
const statusOf = (name: string) => site.admin.get(`/api/transports/${name}/status`);
const classifier = (...rules: object[]) => ({ type: 'classifier', rules });

async function send(message: object) {
  const [{ id }] = (await site.admin.ok('POST', '/api/outbox', { messages: [{ text: 'Hi', ...message }] })).messages;
  await site.settle();
  return () => site.admin.get(`/api/outbox/${id}`);
}

async function relay(options = {}) {
  const sink = await startSink(options);
  cleanups.push(() => sink.stop());
  return { sink, doc: { type: 'smtp', host: '127.0.0.1', port: sink.port } };
}

test('`default` takes all mail from the moment it is put, and the built-in one again once it is gone', async () => {
  const to = site.address('ann');
  await put('default', { type: 'discard' });
  expect((await (await send({ to }))()).status).toBe('sent');
  expect((await site.admin.get('/api/transports/default')).status).toMatchObject({ online: true, counts: { sent: 1 } });
  await site.admin.ok('DELETE', '/api/transports/default');
  await send({ to, subject: 'Second' });
  expect((await site.mailTo(to)).map(({ subject }) => subject)).toEqual(['Second']);
});

test("the manual's classifier splits recipients, fails over and comes back", async () => {
  const page = readFileSync(new URL('../../docs/reference/outbox.md', import.meta.url), 'utf8');
  const { sink, doc } = await relay();
  await put('main', doc);
  await put('bin', { type: 'discard' });
  await put('copies', { type: 'maildir' });
  await put('default', JSON.parse(/```json\n(\{\s+"type": "classifier"[^`]+)```/.exec(page)![1]));
  const to = site.address('bob');
  await send({ to: [to, 'x@staging.example.com', 'records@example.com'] });
  expect(sink.messages.map((mail) => mail.to)).toEqual([[to]]);
  expect(readdirSync(join(site.database.dataDir, 'maildirs/copies/new'))).toHaveLength(1);

  await sink.stop();
  await site.admin.submit(await site.folder(approvalTable(`{ to: '${to}' }`)));
  expect(await site.mailTo(to)).toHaveLength(1);
  expect(await statusOf('main')).toMatchObject({
    online: false,
    lastFault: { message: expect.stringContaining('ECONN') },
  });
  expect((await statusOf('default')).online).toBe(true);
  expect(await site.admin.ok('POST', '/api/transports/default/explain', { from: to, to })).toEqual({
    recipients: [
      {
        to,
        transport: 'builtin',
        online: true,
        steps: [{ classifier: 'default', rule: 2, offline: ['main'], use: 'builtin' }],
      },
    ],
  });

  await sink.start();
  await site.wait('10s');
  await send({ to });
  expect([sink.messages.length, (await site.mailTo(to)).length]).toEqual([2, 1]);
});

test("a fault that repeats a request's Message-ID is shown without its token", async () => {
  const { doc } = await relay({
    async onData(stream, _session, done) {
      const [, messageId] = /^Message-ID:\s+(\S+)/im.exec(await text(stream))!;
      done(messageId.startsWith('<notice.') ? null : smtpError(554, `5.7.60 SendAsDenied ${messageId}`));
    },
  });
  await put('default', doc);
  await site.admin.submit(await site.folder(approvalTable(`{ to: '${site.address('boss')}' }`)));
  await site.settle();
  expect((await statusOf('default')).lastFault.message).toMatch(/SendAsDenied <\S*x{20}/);
});

test('of a split message, those behind an offline transport get it later, and nobody twice', async () => {
  const { sink, doc } = await relay();
  const [near, far] = [site.address('near'), site.address('far')];
  await put('far', doc);
  await put('default', classifier({ to: 'far*', use: 'far' }, { use: 'builtin' }));
  await sink.stop();
  const message = await send({ to: [near, far] });
  expect((await message()).status).toBe('queued');
  await sink.start();
  await site.wait('3m');
  expect([(await message()).status, sink.messages.map(({ to }) => to)]).toEqual(['sent', [[far]]]);
  expect(await site.mailTo(near)).toHaveLength(1);
});

test('mail over a rate limit waits, and putting the transport again does not reset that', async () => {
  const { sink, doc } = await relay();
  const limited = { ...doc, rate: { messages: 1, per: 'hour' } };
  await put('default', limited);
  await send({ to: site.address('cy') });
  await put('default', { ...limited, connections: 2 });
  const second = await send({ to: site.address('cy') });
  expect([sink.messages.length, (await second()).attempts]).toEqual([1, []]);
  await site.wait('1h');
  expect(sink.messages).toHaveLength(2);
});

test('mail over a rate limit does not wait on once the transport is gone', async () => {
  const to = site.address('cy');
  await put('default', { type: 'discard', rate: { messages: 1, per: 'day' } });
  await send({ to: site.address('first') });
  const message = await send({ to });
  expect((await message()).status).toBe('queued');
  await site.admin.ok('DELETE', '/api/transports/default');
  await site.wait('10s');
  expect(await site.mailTo(to)).toHaveLength(1);
});

test('a replaced transport closes its connections', async () => {
  let onClose;
  const closed = new Promise((resolve) => (onClose = resolve));
  const { doc } = await relay({ onClose });
  await put('default', doc);
  await send({ to: site.address('di') });
  await put('default', { type: 'discard' });
  expect(await closed).toMatchObject({ transaction: 2 });
});

test('DKIM: a key is made and kept, never shown, and its record verifies the mail', async () => {
  const { sink, doc } = await relay();
  const signing = { ...doc, dkim: { 'example.com': { selector: 'one' } } };
  const { dkim, status } = await put('default', signing);
  expect(dkim).toEqual({ 'example.com': { selector: 'one', privateKey: '(hidden)' } });
  expect((await put('default', signing)).status.dkimRecords).toEqual(status.dkimRecords);
  await send({ from: `desk@${DOMAIN}`, to: site.address('ed'), subject: 'Grüße', text: 'a  b \n.\n\n' });
  await trial('default', { from: 'desk@notexample.com', to: site.address('ed') });

  const resolver = async (name: string) =>
    status.dkimRecords.filter((one) => one.name === name).map(({ value }) => [value]);
  const verify = async (raw: Buffer) => (await dkimVerify(raw, { resolver })).results[0].status.result;
  const [signed, other] = sink.messages.map(({ raw }) => raw);
  const forged = Buffer.concat([Buffer.from('Reply-To: eve@example.net\r\n'), signed]);
  expect([await verify(signed), await verify(other)]).toEqual(['pass', 'none']);
  expect(await verify(forged)).not.toBe('pass');
});

test('a change of type keeps the key and the password, which still goes to no other server', async () => {
  const seen: string[] = [];
  const onAuth = ({ password }, _session, done) => (seen.push(password), done(null, { user: 'desk' }));
  const [home, other] = [await relay({ onAuth, allowInsecureAuth: true }), await relay({ onAuth })];
  const dkim = { 'example.org': { selector: 'kept' } };
  const { status, ...read } = await put('moody', { ...home.doc, dkim, login: { user: 'desk', password: 'sesame' } });
  const refusal = async (doc: object) => (await site.admin.call('PUT', '/api/transports/moody', doc)).body.detail;

  expect((await put('moody', { type: 'discard', dkim: read.dkim })).status.dkimRecords).toEqual(status.dkimRecords);
  const parked = await put('moody', classifier({ use: 'builtin' }));
  expect(parked.former).toMatchObject([{ type: 'discard' }, { ...home.doc, login: { password: '(hidden)' } }]);
  expect(await put('moody', parked)).toEqual(parked);
  expect(await refusal({ ...read, ...other.doc })).toMatch('/login/password must be given again');
  await put('moody', other.doc);
  expect(await refusal({ ...read, ...other.doc })).toMatch('/login/password must be given again');

  const back = await put('moody', { ...read, dkim });
  expect([back.status.dkimRecords, back.former]).toEqual([status.dkimRecords, undefined]);
  expect([(await trial('moody')).ok, seen]).toEqual([true, ['sesame']]);
  expect(JSON.stringify([parked, await site.admin.get('/api/audit?limit=1000')])).not.toMatch(/sesame|PRIVATE KEY/);

  await put('moody', { type: 'maildir' });
  await put('moody', { type: 'maildir', former: [] });
  expect(await refusal(read)).toMatch('must be given again');
});

test('TLS is required and checked, against `ca` if that is given, before a password is sent', async () => {
  const options = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=localhost';
  const pem = execFileSync('openssl', ['req', ...options.split(' ')], { stdio: 'pipe' }).toString();
  const ca = pem.slice(pem.indexOf('-----BEGIN CERT'));
  const seen = [];
  const onAuth = ({ password }, _session, done) => {
    seen.push(password);
    done(password === 'right' ? null : smtpError(535, `Not ${password}`), { user: 'desk' });
  };
  const faultWith = async (doc: object, more: object, password = 'right') => {
    await put('secure', { ...doc, host: 'localhost', login: { user: 'desk', password }, ...more });
    return (await trial('secure')).probes[0].fault;
  };
  const plain = await relay({ onAuth, allowInsecureAuth: true });
  const upgrading = await relay({ onAuth, key: pem, cert: ca, disabledCommands: [] });
  const implicit = await relay({ onAuth, key: pem, cert: ca, secure: true });
  expect(await faultWith(plain.doc, { tls: 'starttls' })).toMatch('STARTTLS');
  expect(await faultWith(upgrading.doc, { tls: 'starttls' })).toMatch('self-signed');
  expect(await faultWith(upgrading.doc, { ca, host: '127.0.0.1' })).toMatch('does not match');
  expect(seen).toEqual([]);
  expect(await faultWith(upgrading.doc, { ca }, 'wrong')).toMatch(/535 Not \*\*\*$/);
  expect(await faultWith(implicit.doc, { ca, tls: 'implicit' })).toBeNull();
});

test('OAuth2: a token that the server refuses is not shown, and is replaced', async () => {
  let serial = 0;
  const provider = createServer((_request, response) => {
    const token = { access_token: `token${++serial}`, token_type: 'Bearer', expires_in: 3600 };
    response.writeHead(200, { 'content-type': 'application/json', connection: 'close' }).end(JSON.stringify(token));
  });
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => provider.close());
  const onAuth = ({ accessToken }, _session, done) =>
    done(accessToken === 'token2' ? null : smtpError(535, `Revoked ${accessToken}`), { user: 'desk' });
  const { doc } = await relay({ onAuth, authMethods: ['XOAUTH2'], authOptional: false });
  const tokenUrl = `http://127.0.0.1:${(provider.address() as any).port}/token`;
  await put('oauth', { ...doc, login: { user: 'desk', tokenUrl, clientId: 'id', clientSecret: 'sesame' } });
  expect(await trial('oauth')).toEqual({
    ok: false,
    probes: [{ transport: 'oauth', fault: expect.stringMatching(/Revoked \*\*\*$/) }],
  });
  expect(await trial('oauth', { to: site.address('flo') })).toMatchObject({ ok: true, mail: { status: 'sent' } });
});

test('OAuth2: the successor of a refresh token is kept as long as a login names that, and no longer', async () => {
  const seen: (string | null)[] = [];
  const provider = createServer(async (request, response) => {
    const serial = seen.push(new URLSearchParams(await text(request)).get('refresh_token'));
    const token = { access_token: 'a', refresh_token: `after${serial}`, token_type: 'Bearer', expires_in: 0 };
    response.writeHead(200, { 'content-type': 'application/json', connection: 'close' }).end(JSON.stringify(token));
  });
  await once(provider.listen(0, '127.0.0.1'), 'listening');
  cleanups.push(() => provider.close());
  const tokenUrl = `http://127.0.0.1:${(provider.address() as any).port}/token`;
  const { doc } = await relay();
  const use = (name: string, refreshToken = 'first') =>
    put(name, { ...doc, login: { user: 'desk', tokenUrl, clientId: 'id', refreshToken } }).then(() => trial(name));
  await use('one');
  await use('twin');
  await site.admin.ok('DELETE', '/api/transports/one');
  await trial('twin');
  await site.admin.ok('DELETE', '/api/transports/twin');
  await use('one');
  await use('one', 'other');
  await use('one');
  expect(seen).toEqual(['first', 'after1', 'after2', 'first', 'other', 'first']);
});

test.each([
  [{ type: 'smtp' }, '/host is required'],
  [{ type: 'smtp', host: 'mail.example:587' }, 'put that in "port"'],
  [{ type: 'smtp', host: 'mail.example', tls: 'none', login: { user: 'a', password: 'b' } }, '/tls cannot be "none"'],
  [{ type: 'smtp', host: 'mail.example', ca: 'x' }, '/ca must be certificates'],
  [{ type: 'smtp', host: 'mail.example', login: { user: 'a' } }, '/login/password is required'],
  [{ type: 'sendmail', program: '/bin/true' }, 'unknown key "program"'],
  [{ type: 'maildir', host: 'x' }, '/host is no setting of the type "maildir"'],
  [{ type: 'discard', dkim: { 'example.com': { selector: 'a', privateKey: 'x' } } }, 'must be an RSA key'],
  [{ type: 'discard', dkim: { 'a;b': { selector: 'a' } } }, 'must be a domain'],
  [{ type: 'classifier' }, '/rules is required'],
  [classifier({ use: 'bultin' }), 'did you mean "builtin"?'],
  [classifier({ use: [] }), 'must name from 1 to 5'],
  [classifier({ to: 'a*', use: 'builtin' }), 'add a last rule'],
  [classifier({ use: 'builtin' }, { use: 'builtin' }), 'must be the last rule'],
  [classifier({ use: 'wrong' }), 'circle: wrong → wrong'],
])('%j is refused', async (doc, words) => {
  const { status, body } = await site.admin.call('PUT', '/api/transports/wrong', doc);
  expect([status, body.detail]).toEqual([400, expect.stringContaining(words)]);
});

test('classifiers nest, but not in a circle nor without end, and what they use stays', async () => {
  const refusal = async (method: string, name: string, doc?: object) =>
    (await site.admin.call(method, `/api/transports/${name}`, doc)).body.detail;
  await put('n0', { type: 'discard' });
  for (const level of [1, 2, 3, 4, 5]) await put(`n${level}`, classifier({ use: `n${level - 1}` }));
  expect((await trial('n5', { to: site.address('gus') })).mail).toEqual({
    transport: 'n0',
    status: 'sent',
    reply: 'Discarded',
  });
  expect(await refusal('PUT', 'n0', classifier({ use: 'n2' }))).toContain('n0 → n2 → n1 → n0');
  expect(await refusal('PUT', 'n0', classifier({ use: 'builtin' }))).toContain('more than 5 classifiers');
  expect(await refusal('DELETE', 'n0')).toContain('in the rules of "n1"');
  expect(await refusal('PUT', 'builtin', { type: 'discard' })).toContain('BUCKSLIP_SMTP_URL');
  expect((await statusOf('n0')).counts.sent).toBe(1);
});

test('without BUCKSLIP_SMTP_URL, `default` is not removed from under mail that waits for it', async () => {
  await site.restart({ settings: { BUCKSLIP_SMTP_URL: '' }, confirm: true });
  const { sink, doc } = await relay();
  await put('default', doc);
  await sink.stop();
  await send({ to: site.address('gus') });
  expect((await site.admin.call('DELETE', '/api/transports/default')).status).toBe(409);
  await site.admin.ok('POST', '/api/outbox/hold', { all: true });
  await site.admin.ok('DELETE', '/api/transports/default');
});
