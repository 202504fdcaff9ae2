import { Webhook } from 'standardwebhooks';
import {
  addressFault,
  HttpClient,
  ForbiddenAddress,
  guardedLookup,
  urlFault,
} from '../../src/connections/http-client.ts';
import { isSecret, newSecret, signedHeaders, resultOf } from '../../src/connections/webhooks.ts';
import { startReceiver } from '../observers/receiver.ts';

// These are only judged as text. Nothing here opens a connection.
describe('the guard', () => {
  test.each(
    `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.31.255.255 192.0.0.170
     192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1
     ::ffff:168.63.129.16 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1 2002:a00:1:: fd00:ec2::254 fe80::1
     fe80::1%eth0 fec0::1 ff02::1`.split(/\s+/),
  )('refuses %s', (ip) => {
    expect(addressFault(ip, 'https:', [])).toMatch(/not a public address/);
  });

  test.each(['93.184.215.14', '172.32.0.1', '::ffff:93.184.215.14', '2606:4700::1'])('allows %s by https', (ip) => {
    expect(addressFault(ip, 'https:', [])).toBeUndefined();
    expect(addressFault(ip, 'http:', ['10.0.0.0/8'])).toMatch(/Plain http/);
  });

  test('allows the named networks, by http too, and no more', () => {
    const faults = ['10.1.2.3', '::ffff:10.1.2.3', '10.2.0.1'].map((ip) => addressFault(ip, 'http:', ['10.1.0.0/16']));
    expect(faults).toEqual([undefined, undefined, expect.stringContaining('BUCKSLIP_WEBHOOK_NETWORKS')]);
  });

  test.each([
    ['https://2130706433/', '127.0.0.1 is not a public'],
    ['https://0x7f.1/', '127.0.0.1 is not a public'],
    ['https://[::ffff:127.0.0.1]/', 'is not a public'],
    ['http://hooks.example.com/', 'Plain http'],
    ['file:///hook', 'https://'],
    ['https://ann:secret@hooks.example.com/', 'password'],
    ['hooks.example.com', 'whole URL'],
  ])('refuses the URL %s', (url, words) => {
    expect(urlFault(url, [])).toContain(words);
  });

  test('judges each answer of DNS afresh, and passes on only the addresses that are allowed', async () => {
    const answers = [['10.0.0.1', '93.184.215.14'], ['10.0.0.1', '93.184.215.14'], ['10.0.0.1']];
    const lookup = guardedLookup(async () => answers.shift()!.map((address) => ({ address, family: 4 })), 'https:', []);
    const ask = (all: boolean) => new Promise((done) => lookup('hooks.example.com', { all }, (...got) => done(got)));
    expect(await ask(true)).toEqual([null, [{ address: '93.184.215.14', family: 4 }]]);
    expect(await ask(false)).toEqual([null, '93.184.215.14', 4]);
    expect(await ask(true)).toEqual([expect.any(ForbiddenAddress), []]);
  });
});

describe('a call', () => {
  let receiver: Awaited<ReturnType<typeof startReceiver>>;
  const toReceiver = async () => [{ address: '127.0.0.1', family: 4 }];
  const caller = new HttpClient(['127.0.0.1'], toReceiver);
  const request = { method: 'POST', headers: {}, body: '{}', maxBytes: 4096, timeoutMs: 20_000 };
  const post = (path: string, more = {}) => caller.send({ ...request, url: receiver.url(path), ...more });
  beforeAll(async () => void (receiver = await startReceiver()));
  afterAll(() => (caller.close(), receiver.close()));

  test.each(['127.0.0.1', 'localhost'])('does not reach %s by default', async (host) => {
    const url = receiver.url('closed').replace('http://127.0.0.1', `https://${host}`);
    await expect(new HttpClient([], toReceiver).send({ ...request, url })).rejects.toThrow(ForbiddenAddress);
  });

  test('reaches a name in an allowed network', async () => {
    const url = receiver.url('named').replace('127.0.0.1', 'localhost');
    expect((await caller.send({ ...request, url })).status).toBe(204);
  });

  test('follows no redirect', async () => {
    receiver.answers.set('old', (response) => response.writeHead(307, { location: '/new' }).end());
    expect((await post('old')).status).toBe(307);
    expect(receiver.at('new')).toEqual([]);
  });

  test('reads only the start of an answer that has no end', async () => {
    receiver.answers.set('endless', (response) => response.write('x'.repeat(100_000)));
    expect(await post('endless')).toMatchObject({ status: 200, bytes: Buffer.alloc(4096, 'x'), ending: 'cut' });
  });

  test('ends when its time is up', async () => {
    receiver.answers.set('silent', () => {});
    await expect(post('silent', { timeoutMs: 100 })).rejects.toThrow('No answer within 0.1 s.');
  });

  test('ends when the endpoint switches protocols', async () => {
    receiver.answers.set('switch', (response) =>
      response.writeHead(101, { connection: 'upgrade', upgrade: 'x' }).end(),
    );
    await expect(post('switch')).rejects.toThrow(/switch protocols/);
  });

  test('is made again at once where a kept connection turns out to be closed', async () => {
    await post('warm');
    receiver.answers.set('stale', (response) => receiver.answers.delete('stale') && response.destroy());
    expect((await post('stale')).status).toBe(204);
  });
});

test('the reference library accepts a call by either secret, and no other body', () => {
  const secrets = [newSecret(), newSecret()];
  const headers = signedHeaders(secrets, 'id', Date.now(), '{"name":"Zoë"}');
  for (const secret of secrets) expect(new Webhook(secret).verify('{"name":"Zoë"}', headers)).toEqual({ name: 'Zoë' });
  expect(() => new Webhook(secrets[0]).verify('{"name":"Zoe"}', headers)).toThrow(/signature/);
});

test('a secret is 24 to 64 bytes in base64, after its prefix', () => {
  const of = (bytes: number) => `whsec_${Buffer.alloc(bytes, 7).toString('base64')}`;
  const texts = [of(24), of(64), of(23), of(65), of(32).replace('whsec', 'other'), `${of(32)} `];
  expect(texts.map(isSecret)).toEqual([true, true, false, false, false, false]);
});

test.each([
  [204, undefined, 'sent', undefined],
  [301, undefined, 'deferred', undefined],
  [401, undefined, 'deferred', undefined],
  [410, '5', 'rejected', undefined],
  [429, undefined, 'deferred', 30_000],
  [429, 'soon', 'deferred', 30_000],
  [503, '120', 'deferred', 120_000],
  [503, 'Thu, 01 Jan 1970 00:01:00 GMT', 'deferred', 60_000],
  [503, '999999999', 'deferred', 3600_000],
])('%i with Retry-After %s is %s, with a pause of %s', (status, retryAfter, fate, pauseMs) => {
  const verdict = resultOf({ status, retryAfter }, 0);
  expect([verdict.status, verdict.pauseMs]).toEqual([fate, pauseMs]);
});
