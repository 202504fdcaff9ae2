import { readSettings } from '../../src/server/settings.ts';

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
