import { generateKeyPairSync } from 'node:crypto';
import { mock } from 'node:test';
import { dkimSign } from 'mailauth/lib/dkim/sign.js';
import { DNS_BUDGET_MS, type DnsResolver } from '../../../../src/mail/in/senders/policy.ts';
import { verifySender } from '../../../../src/mail/in/senders/verify.ts';
import { type Arrival } from '../../../../src/model/message.ts';
import { mail, type Fields } from '../../mime/build.ts';

function rsaKey(modulusLength: number) {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength });
  return { privateKey, record: `v=DKIM1; p=${publicKey.export({ type: 'spki', format: 'der' }).toString('base64')}` };
}
const key = rsaKey(1024);

const POLICY = { '_dmarc.example.com': 'v=DMARC1; p=none' };

const dnsError = (code: string) => Object.assign(new Error(code), { code });

/** TXT records by name. Every domain has the same DKIM key, unless the zone says otherwise. */
const dns =
  (zone: Record<string, string | Error> = {}): DnsResolver =>
  async (name, type) => {
    const record = zone[name] ?? (name.startsWith('s._domainkey.') ? key.record : undefined);
    if (record instanceof Error) throw record;
    if (!record || type !== 'TXT') throw dnsError('ENOTFOUND');
    return [[record.slice(0, 5), record.slice(5)]];
  };

async function sign(raw: Buffer, { privateKey = key.privateKey, headerList, expires, ...options }: any = {}) {
  const pem = privateKey.export({ type: 'pkcs8', format: 'pem' });
  const signatureData = [{ signingDomain: 'example.com', selector: 's', privateKey: pem, ...options }];
  // mailauth reads the clock twice when it signs, unless it is given the time.
  const { signatures } = await dkimSign(raw, { signatureData, headerList, expires, signTime: new Date(1e12) } as any);
  expect(signatures).toContain('DKIM-Signature');
  return Buffer.concat([Buffer.from(signatures), raw]);
}

const verify = (raw: Buffer, resolver = dns(), arrival: Arrival = { via: 'api' }, from = 'ann@example.com') =>
  verifySender({ raw, from }, arrival, { mode: 'dmarc' }, resolver);
const refused = (why: string) => ({ mode: 'dmarc', verified: false, detail: expect.stringContaining(why) });
const edited = (raw: Buffer, from: string | RegExp, to: string) => Buffer.from(raw.toString().replace(from, to));

describe('DKIM', () => {
  test.each(['relaxed/relaxed', 'simple/simple'])('%s verifies, with either line end', async (canonicalization) => {
    const raw = await sign(mail({ Subject: 'Grüße aus\r\n\tKöln' }), { canonicalization });
    const detail = 'DKIM by example.com (selector s) passed, aligned with From';
    expect(await verify(raw)).toEqual({ mode: 'dmarc', verified: true, detail });
    expect((await verify(edited(raw, /\r\n/g, '\n'))).verified).toBe(true);
  });

  test('Ed25519 verifies', async () => {
    const { publicKey, privateKey } = generateKeyPairSync('ed25519');
    const record = `k=ed25519; p=${publicKey.export({ type: 'spki', format: 'der' }).subarray(-32).toString('base64')}`;
    const raw = await sign(mail(), { privateKey, algorithm: 'ed25519-sha256' });
    expect((await verify(raw, dns({ 's._domainkey.example.com': record }))).verified).toBe(true);
  });

  test.each([
    ['example.com', 'mail.example.com', '', true],
    ['hr.example.com', 'example.com', 'aspf=s', true],
    ['example.com', 'example.com', 'adkim=s', true],
    ['example.com', 'mail.example.com', 'adkim = S', false],
    ['hr.example.com', 'example.com', 'adkim=s', false],
    ['example.com', 'badexample.com', '', false],
    ['example.com', 'example.com.other.org', '', false],
    ['one.co.uk', 'two.co.uk', '', false],
    ['one.co.uk', 'co.uk', '', false],
    ['one.github.io', 'two.github.io', '', false],
    ['bücher.example', 'xn--bcher-kva.example', '', true],
  ])('From %s, signed by %s, with the policy %j: %s', async (domain, signingDomain, tags, verified) => {
    const from = `ann@${domain}`;
    const resolver = dns({ '_dmarc.example.com': `v=DMARC1; p=none; ${tags}` });
    const evidence = await verify(await sign(mail({ From: from }), { signingDomain }), resolver, undefined, from);
    expect(evidence).toMatchObject(verified ? { verified } : refused('not aligned'));
  });

  test.each<[string, string, Record<string, string>, boolean]>([
    ['contoso.onmicrosoft.com', 'other.onmicrosoft.com', {}, false],
    ['contoso.onmicrosoft.com', 'other.onmicrosoft.com', { 'contoso.onmicrosoft.com': '' }, false],
    ['contoso.onmicrosoft.com', 'other.onmicrosoft.com', { 'onmicrosoft.com': 'psd=y' }, false],
    ['dept.uni.com', 'club.uni.com', { 'uni.com': '' }, true],
    ['dept.uni.com', 'club.uni.com', { 'uni.com': '', 'dept.uni.com': 'psd=n' }, false],
    ['dept.uni.com', 'club.uni.com', { 'uni.com': '', 'club.uni.com': 'psd=n' }, false],
    ['dept.uni.com', 'uni.com', { 'uni.com': '', 'dept.uni.com': 'psd=n' }, false],
    ['dept.uni.com', 'mail.dept.uni.com', { 'uni.com': '', 'dept.uni.com': 'psd=n' }, true],
    ['uni.com', 'mail.uni.com', {}, false],
    ['one.github.io', 'two.github.io', { 'github.io': '' }, false],
    ['one.gov.uk', 'two.gov.uk', { 'gov.uk': '' }, false],
  ])('From %s, vouched for by %s, with DMARC records at %j: %s', async (domain, other, records, verified) => {
    const from = `ann@${domain}`;
    const zone = Object.entries(records).map(([name, tags]) => [
      `_dmarc.${name}`,
      `v=DMARC1; p=reject; ${String(tags)}`,
    ]);
    const resolver = dns({ ...Object.fromEntries(zone), [other]: 'v=spf1 ip4:192.0.2.1 -all' });
    const raw = mail({ From: from });
    const direct: Arrival = { via: 'smtp', ip: '192.0.2.1', helo: other, envelopeFrom: `bounce@${other}` };
    const expected = verified ? { verified } : refused('not aligned');
    expect(await verify(await sign(raw, { signingDomain: other }), resolver, undefined, from)).toMatchObject(expected);
    expect(await verify(raw, resolver, direct, from)).toMatchObject(expected);
  });

  test.each([
    [{ maxBodyLength: 4 }, 'l='],
    [{ algorithm: 'rsa-sha1' }, 'weak algorithm'],
    [{ headerList: 'From:To' }, 'does not sign the subject'],
    [{ expires: new Date(1.1e12) }, 'expired'],
  ])('a signature with %j is refused', async (options, why) => {
    expect(await verify(await sign(mail(), options))).toEqual(refused(why));
  });

  test('a key that is short, in testing or revoked is refused', async () => {
    const withKey = (record: string) => dns({ 's._domainkey.example.com': record });
    const short = rsaKey(512);
    expect(await verify(await sign(mail(), { privateKey: short.privateKey }), withKey(short.record))).toEqual(
      refused('shorter'),
    );
    expect(await verify(await sign(mail()), withKey(`${key.record}; t=s:y`))).toEqual(refused('t=y'));
    expect(await verify(await sign(mail()), withKey('v=DKIM1; p='))).toEqual(refused('invalid public key'));
  });

  test.each([
    ['Approved', 'Rejected', 'body hash'],
    ['in May', 'in June', 'bad signature'],
    [/(?<=h=[^;]*)from/i, 'Cc', 'From field not signed'],
    [/^/, 'Subject: Other\r\n', 'more than one subject'],
    [/^/, 'From: bob@example.com\r\n', 'more than one from'],
    [/^/, 'Content-Type: text/html\r\n', 'more than one content-type'],
  ])('mail in which %s became %j is refused', async (from, to, why) => {
    expect(await verify(edited(await sign(mail()), from, to))).toEqual(refused(why));
  });

  test('headers without end are refused', async () => {
    const raw = edited(await sign(mail()), /^/, `X-Long: a${'\r\n a'.repeat(50_000)}\r\n`);
    expect(await verify(raw)).toEqual(refused('too long'));
  });

  test('a subject that was added after signing is refused', async () => {
    const raw = edited(await sign(mail({ Subject: undefined })), /^/, 'Subject: Other\r\n');
    expect(await verify(raw)).toEqual(refused('does not sign the subject'));
  });

  test("one good signature is enough, and strangers' cost no look-up", async () => {
    let raw = await sign(await sign(mail()), { algorithm: 'rsa-sha1' });
    for (let i = 0; i < 8; i++) raw = await sign(raw, { signingDomain: `other${i}.org` });
    const resolver = jest.fn(dns());
    expect((await verify(raw, resolver)).verified).toBe(true);
    expect(resolver.mock.calls.map(([name]) => name)).toEqual(['s._domainkey.example.com']);
  });

  test.each(['', ';;=', 'd=example.com; a=rsa-sha256', 'd=example.com; a=rsa-sha256; s=s; t=1e99; b=1; h=2'])(
    'the malformed signature %j throws nothing',
    async (signature) => {
      expect((await verify(mail({ 'DKIM-Signature': signature }))).verified).toBe(false);
    },
  );
});

describe('SPF', () => {
  const record = 'v=spf1 ip4:192.0.2.0/24 ip4:10.0.0.1 -all';
  const zone = { ...POLICY, 'example.com': record, 'mail.example.com': record, 'other.org': record };
  const smtp = (ip = '192.0.2.1', envelopeFrom = 'ann@mail.example.com'): Arrival => ({
    via: 'smtp',
    ip,
    helo: 'example.com',
    envelopeFrom,
  });

  test('verifies aligned mail that came directly', async () => {
    expect((await verify(mail(), dns(zone), smtp())).verified).toBe(true);
    expect((await verify(mail(), dns(zone), smtp('::ffff:192.0.2.1'))).verified).toBe(true);
  });

  test.each<[Fields, Arrival, string]>([
    [{}, smtp('198.51.100.1'), 'gave fail'],
    [{}, smtp(undefined, 'ann@other.org'), 'not aligned'],
    [{}, smtp(undefined, ''), 'not aligned'],
    [{}, { via: 'api' }, 'relayed'],
    [{}, { via: 'imap', source: 'desk' }, 'relayed'],
    [{}, smtp('10.0.0.1'), 'relayed'],
    [{ 'Received-SPF': 'fail' }, smtp(), 'relayed'],
    [{ 'Authentication-Results': 'mx.example.com; spf=fail' }, smtp(), 'relayed'],
  ])('does not verify %j by %j', async (fields, arrival, why) => {
    expect(await verify(mail(fields), dns(zone), arrival)).toEqual(refused(why));
  });

  test('honours strict alignment', async () => {
    const strict = dns({ ...zone, '_dmarc.example.com': 'v=DMARC1; p=reject; aspf=s' });
    expect(await verify(mail(), strict, smtp())).toEqual(refused('not aligned'));
    expect((await verify(mail(), strict, smtp(undefined, 'bounce@Example.com'))).verified).toBe(true);
  });

  test.each(['_dmarc.example.com', 's._domainkey.mail.example.com', 'mail.example.com'])(
    'a failure to look up %s is called temporary',
    async (name) => {
      const raw = name === 'mail.example.com' ? mail() : await sign(mail(), { signingDomain: 'mail.example.com' });
      expect(await verify(raw, dns({ ...POLICY, [name]: dnsError('ESERVFAIL') }), smtp())).toEqual(
        refused('temporary DNS failure'),
      );
    },
  );
});

test('DNS that never answers is given up on', async () => {
  mock.timers.enable({ apis: ['setTimeout'] });
  try {
    const silent: DnsResolver = () => new Promise(() => mock.timers.tick(DNS_BUDGET_MS));
    expect(await verify(await sign(mail()), silent)).toEqual(refused('temporary DNS failure'));
  } finally {
    mock.timers.reset();
  }
});
