import { readSettings } from '../../src/server/settings.ts';
import { modeChangeOf, modeOf } from '../../src/server/prepare-site.ts';

const read = (given: Record<string, string>) =>
  readSettings(Object.fromEntries(Object.entries(given).map(([name, value]) => [`BUCKSLIP_${name}`, value])));

const PROVIDER = { OIDC_ISSUER: 'https://login.example.com', OIDC_CLIENT_ID: 'buckslip' };

test('the defaults are a trial on loopback', () => {
  expect(read({ PORT: ' ' })).toMatchObject({
    http: { host: '127.0.0.1', port: 8025 },
    smtp: { host: '127.0.0.1', port: 2525 },
    adminEmail: 'admin@buckslip.localhost',
    senderPolicy: { mode: 'token' },
    privilegedAuthors: [],
    retry: [120_000, 1_800_000, 21_600_000, 172_800_000],
    signIn: { methods: ['password', 'mail'], sessionMs: 43_200_000, provider: undefined },
  });
});

test.each([{ HOST: '0.0.0.0' }, { SMTP_HOST: '::' }, { SMTP_URL: 'smtp://mail.example.com' }])(
  'with %j senders are checked',
  (given) => {
    expect(read(given).senderPolicy).toEqual({ mode: 'dmarc' });
  },
);

test('values are put in normal form', () => {
  expect(
    read({
      URL: 'https://flow.example.com/',
      DOMAIN: 'Flow.Example.com',
      MAX_MESSAGE: '2 mb',
      PRIVILEGED_AUTHORS: 'A@x.example, b@x.example',
    }),
  ).toMatchObject({
    url: 'https://flow.example.com',
    adminEmail: 'admin@flow.example.com',
    limits: { messageBytes: 2 ** 21 },
    privilegedAuthors: ['a@x.example', 'b@x.example'],
  });
});

test('a provider is the only way in, unless others are named', () => {
  expect(read(PROVIDER).signIn.methods).toEqual(['oidc']);
  expect(read({ ...PROVIDER, SIGN_IN: 'OIDC, password' }).signIn.methods).toEqual(['password', 'oidc']);
  expect(read({ ...PROVIDER, SIGN_IN: 'mail' }).signIn.provider).toBeUndefined();
});

test.each([
  [{ PORT: '70000' }, 'BUCKSLIP_PORT must be'],
  [{ URL: 'flow.example.com' }, 'BUCKSLIP_URL must be'],
  [{ DOMAIN: '192.0.2.1' }, 'BUCKSLIP_DOMAIN must be'],
  [{ RETRY: '2m,soon' }, 'BUCKSLIP_RETRY must be'],
  [{ MAX_MESSAGE: '1GB' }, 'BUCKSLIP_MAX_MESSAGE must be'],
  [{ SENDER_AUTH: 'relay' }, 'needs BUCKSLIP_AUTHSERV_ID'],
  [{ SENDER_AUTH: 'relay', AUTHSERV_ID: 'mx', TRUSTED_RELAYS: '0.0.0.0/0' }, 'but not /0'],
  [{ SMPT_URL: 'smtp://x' }, 'did you mean "BUCKSLIP_SMTP_URL"'],
  [{ SIGN_IN: 'password,magic' }, 'BUCKSLIP_SIGN_IN must be'],
  [{ SIGN_IN: 'oidc' }, 'needs BUCKSLIP_OIDC_ISSUER'],
  [{ OIDC_CLIENT_SECRET: 'x' }, 'needs both'],
  [{ ...PROVIDER, OIDC_ISSUER: 'http://login.example.com' }, 'BUCKSLIP_OIDC_ISSUER must be'],
  [{ TRUSTED_PROXIES: '0.0.0.0/0' }, 'BUCKSLIP_TRUSTED_PROXIES must be'],
  [{ DUTIES: ',' }, 'BUCKSLIP_DUTIES must be'],
  [{ DATABASE_URL: 'postgres://db/flow' }, 'did you mean "DATABASE_URL"'],
  [{ SESSION_HOURS: '0' }, 'BUCKSLIP_SESSION_HOURS must be'],
])('%j stops the start', (given, message) => expect(() => read(given)).toThrow(message));

test('a wrong value is not shown, since it may be a secret', () => {
  expect(() => read({ SECRET: 'hunter2' })).toThrow(/^BUCKSLIP_SECRET must be 32 or more random characters.$/);
  expect(() => readSettings({ DATABASE_URL: 'mysql://root:hunter2@db' })).toThrow(/^DATABASE_URL must be(?!.*hunter2)/);
});

test("names that Kubernetes adds are let through, and a script's are kept for it", () => {
  const given = { SERVICE_HOST: '10.0.0.1', PORT_8025_TCP: 'tcp://10.0.0.1:8025', SCRIPT_URL: 'x' };
  expect(read(given).scriptVariables).toEqual({ BUCKSLIP_SCRIPT_URL: 'x' });
});

describe("a change of the site's mode", () => {
  const REAL = { SMTP_URL: 'smtp://a', SENDER_AUTH: 'relay', AUTHSERV_ID: 'mx', TRUSTED_RELAYS: '10.0.0.1,::1' };
  const stored = (given, more = {}): any => ({ secretFingerprint: 'f', settings: { ...modeOf(read(given)), ...more } });

  test.each([
    [{ SMTP_URL: '' }, 'BUCKSLIP_SMTP_URL was set and would be unset'],
    [{ SENDER_AUTH: '' }, 'BUCKSLIP_SENDER_AUTH was relay and would be dmarc'],
    [{ SENDER_AUTH: 'token' }, 'BUCKSLIP_SENDER_AUTH was relay and would be token'],
    [{ AUTHSERV_ID: 'other' }, 'BUCKSLIP_AUTHSERV_ID was mx and would be other'],
    [{ MICROSOFT_TENANT: 'a'.repeat(36) }, `BUCKSLIP_MICROSOFT_TENANT was unset and would be ${'a'.repeat(36)}`],
    [{ TRUSTED_RELAYS: '10.0.0.0/8' }, 'BUCKSLIP_TRUSTED_RELAYS was 10.0.0.1,::1 and would be 10.0.0.0/8'],
    [{ DOMAIN: 'b.example' }, 'BUCKSLIP_DOMAIN was buckslip.localhost and would be b.example'],
  ])('is what %j would be', (changed, difference) => {
    const change = modeChangeOf(stored(REAL), read({ ...REAL, ...changed }));
    expect(change).toMatchObject({ differences: [difference], isConfirmed: false });
  });

  test('is not a first start, another relay, another spelling, or anything within a trial', () => {
    expect(modeChangeOf({ secretFingerprint: null, settings: null }, read(REAL))).toBeUndefined();
    const same = { ...REAL, SMTP_URL: 'smtps://b', AUTHSERV_ID: 'MX', TRUSTED_RELAYS: '::1, 10.0.0.1', PORT: '1' };
    expect(modeChangeOf(stored(REAL), read(same))).toBeUndefined();
    expect(modeChangeOf(stored({}), read({ DOMAIN: 'b.example' }))).toBeUndefined();
  });

  test('is not found in what release 0.1.0 did not record', () => {
    const old = stored({}, { isTrial: undefined, hasSmtpUrl: undefined });
    expect(modeChangeOf(old, read({}))).toBeUndefined();
    expect(modeChangeOf(old, read({ SENDER_AUTH: 'token', SMTP_URL: 'smtp://a' }))).toBeUndefined();
  });

  test('from a trial comes with a warning about its data', () => {
    expect(modeChangeOf(stored({}), read(REAL))?.explanation).toContain('give a real site a new data folder');
  });

  test('has a code that confirms no other change, and not the same one later or elsewhere', () => {
    const [, CONFIRM_CHANGE] = /set to "(\w+)"/.exec(modeChangeOf(stored(REAL), read({}))!.explanation)!;
    const isConfirmed = (site, given) => modeChangeOf(site, read({ ...given, CONFIRM_CHANGE }))?.isConfirmed;
    expect(isConfirmed(stored(REAL), {})).toBe(true);
    expect(isConfirmed(stored(REAL), { SENDER_AUTH: 'token' })).toBe(false);
    expect(isConfirmed(stored(REAL, { modeChanges: 2 }), {})).toBe(false);
    expect(isConfirmed(stored(REAL), { DATA: 'copy' })).toBe(false);
  });
});
