import * as fc from 'fast-check';
import { trustedRelaysFault } from '../../../../src/runtime/networks.ts';
import { verifySender } from '../../../../src/mail/in/senders/verify.ts';
import { type Arrival } from '../../../../src/model/message.ts';
import { type SenderPolicy } from '../../../../src/mail/in/senders/policy.ts';
import { mail, type Fields } from '../../mime/build.ts';

const relay = { mode: 'relay' as const, authservId: 'MX.example.com', trustedRelays: ['192.0.2.0/24', '2001:db8::1'] };
const smtp = (ip: string): Arrival => ({ via: 'smtp', ip, helo: 'mx', envelopeFrom: 'ann@example.com' });
const verify = (fields: Fields, policy: SenderPolicy = relay, arrival = smtp('192.0.2.7')) =>
  verifySender({ raw: mail(fields), from: 'ann@example.com' }, arrival, policy);
const results = (value: string | string[]) => ({ 'Authentication-Results': value });
const PASS = 'mx.example.com; dmarc=pass header.from=example.com';

test('token mode takes everyone who has a From address', async () => {
  expect(await verify({}, { mode: 'token' })).toMatchObject({ mode: 'token', verified: true });
  const nobody = await verifySender({ raw: mail(), from: null }, { via: 'api' }, { mode: 'token' });
  expect(nobody.verified).toBe(false);
});

test.each([
  PASS,
  'mx.example.com 1; spf=pass smtp.mailfrom=SRS0=a=b@x;\r\n\tDMARC=Pass (p (a;b)) header.from=Example.COM;',
  '(first) "mx.example.com"; dkim=pass header.b="a;b" header.i=@x; dmarc/1 = pass header.from = "example.com"',
  'mx.example.com; dmarc=pass reason="header.from=other.example" header.from=ann@example.com',
])('verified: %s', async (value) => {
  expect(await verify(results(value))).toEqual({
    mode: 'relay',
    verified: true,
    detail: 'mx.example.com reported dmarc=pass for example.com',
  });
});

test.each<[string | string[], string]>([
  [[], 'no Authentication-Results'],
  [['mx.example.com; dmarc=fail header.from=example.com', PASS], 'dmarc=fail'],
  [['other.example; none', PASS], 'from other.example'],
  ['mx.example.com.other.example; dmarc=pass header.from=example.com', 'not our relay'],
  ['dmarc=pass header.from=example.com', 'unnamed server'],
  ['mx.example.com; dmarc=bestguesspass header.from=example.com', 'bestguesspass'],
  ['mx.example.com; dmarc=pass', 'not for example.com'],
  ['mx.example.com; dmarc=pass header.from=example.com.other.example', 'not for example.com'],
  ['mx.example.com; dmarc=pass header.from=example.com/x', 'not for example.com'],
  ['mx.example.com; dmarc=pass header.from=bob@example.com', 'not for example.com'],
  ['mx.example.com; dmarc=pass (header.from=example.com) header.from=other.example', 'not for example.com'],
  ['mx.example.com; dmarc=pass; dkim=pass header.from=example.com', 'not for example.com'],
  ['mx.example.com; spf=pass smtp.helo=x dmarc=pass header.from=example.com', 'no DMARC'],
  [`${PASS}; dmarc=fail header.from=example.com`, 'more than one'],
  [`${PASS} (; dmarc=fail`, 'malformed'],
  [`${PASS} x="; dmarc=fail`, 'malformed'],
])('unverified: %j', async (value, detail) => {
  expect(await verify(results(value))).toMatchObject({ verified: false, detail: expect.stringContaining(detail) });
});

test('nothing in a comment or a quoted value counts', async () => {
  const pieces = fc.constantFrom('; dmarc=pass header.from=example.com', ';', '(', ')', '"', '\\', ' ');
  await fc.assert(
    fc.asyncProperty(fc.array(pieces), async (chosen) => {
      const text = chosen.join('');
      const [comment, value] = [/[()\\]/g, /["\\]/g].map((special) => text.replace(special, '\\$&'));
      const evidence = await verify(
        results(`mx.example.com; spf=pass (${comment}) smtp.mailfrom="${value}"@x.example`),
      );
      expect(evidence.detail).toBe('mx.example.com gave no DMARC result');
    }),
    { seed: 1 },
  );
});

test.each<[Arrival, boolean]>([
  [smtp('::ffff:192.0.2.9'), true],
  [smtp('2001:db8:0::1'), true],
  [{ via: 'api' }, true],
  [smtp('198.51.100.1'), false],
  [smtp('2001:db8::2'), false],
  [smtp(''), false],
])('the header counts from %j: %s', async (arrival, verified) => {
  expect((await verify(results(PASS), relay, arrival)).verified).toBe(verified);
});

test.each(['Subject', 'Content-Type'])('a second %s header is refused', async (name) => {
  const evidence = await verify({ ...results(PASS), [name]: ['text/plain', 'text/html'] });
  expect(evidence).toMatchObject({ verified: false, detail: expect.stringContaining('more than one') });
});

describe('Microsoft 365', () => {
  const tenant = '0a1b2c3d-0000-4000-8000-000000000001';
  const policy = { mode: 'relay' as const, trustedRelays: relay.trustedRelays, microsoftTenant: tenant.toUpperCase() };
  const stamps = (authAs: string, entity: string) => ({
    'X-MS-Exchange-CrossTenant-Id': tenant,
    'X-MS-Exchange-CrossTenant-AuthAs': authAs,
    'X-MS-Exchange-CrossTenant-FromEntityHeader': entity,
  });
  const checked = (dmarc: string) =>
    results(`spf=pass smtp.mailfrom=example.com;dmarc=${dmarc} action=none header.from=example.com;`);
  const external = { ...stamps('Anonymous', 'Internet'), ...checked('pass') };
  const internal = {
    ...stamps('Internal', 'Hosted'),
    ...results('dkim=none (message not signed) header.d=none;dmarc=none action=none header.from=example.com;'),
  };

  test.each<[string, Fields, boolean]>([
    ['outside mail that passed', external, true],
    ['outside mail that failed', { ...external, ...checked('fail') }, false],
    ['internal mail', internal, true],
    ['outside mail of another tenant', { ...external, 'X-MS-Exchange-CrossTenant-Id': 'other' }, false],
    ['internal mail of another tenant', { ...internal, 'X-MS-Exchange-CrossTenant-Id': 'other' }, false],
    ['two tenants', { ...internal, 'X-MS-Exchange-CrossTenant-Id': [tenant, 'other'] }, false],
    ['mail from a server on the premises', { ...internal, ...stamps('Internal', 'HybridOnPrem') }, false],
    ['mail that a rule redirected', { ...internal, 'Resent-From': 'bob@example.com' }, false],
    ['outside mail marked as internal', { ...internal, ...checked('fail') }, false],
  ])('%s', async (_, fields, verified) => {
    expect((await verify(fields, policy)).verified).toBe(verified);
  });

  test('its stamps count only with the setting, and from a trusted relay', async () => {
    expect((await verify(internal)).verified).toBe(false);
    expect((await verify(internal, policy, smtp('198.51.100.1'))).verified).toBe(false);
  });
});

test('a list of trusted relays is checked', () => {
  expect(trustedRelaysFault(['127.0.0.1', '::1', '10.0.0.0/8', '2001:db8::/48'])).toBeUndefined();
  for (const bad of ['', 'mx.example.com', '10.0.0.0/33', '10.0.0.0/', '::/129', '10.0.0/8', '0.0.0.0/0']) {
    expect(trustedRelaysFault(['::1', bad])).toContain(`"${bad}"`);
  }
});

test("a polled mailbox's first header is believed only if the source is trusted, and an import's never", async () => {
  const polled = (trusted?: boolean) => verify(results(PASS), relay, { via: 'imap', source: 'desk', trusted });
  expect(await polled()).toMatchObject({ verified: false, detail: 'the source desk is not trusted' });
  expect((await polled(true)).verified).toBe(true);
  for (const policy of [relay, { mode: 'dmarc' }, { mode: 'token' }] as const) {
    const evidence = await verify(results(PASS), policy, { via: 'import', by: 'admin@example.com', quiet: true });
    expect(evidence).toMatchObject({ verified: false, detail: 'it was imported by admin@example.com' });
  }
});
