import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { startSite, type Site } from '../support/site.ts';
import { browserOf, entriesBy } from './browser.ts';

const CLIENT = { client_id: 'buckslip', client_secret: 'a secret: with & odd + signs' };
const CALLBACK = '/api/sign-in/oidc/callback';

let site: Site;
const accounts = new Map<string, object>();
const server = createServer();
let answer = (_request, response) => response.writeHead(503).end();

beforeAll(async () => {
  await once(
    server.on('request', (request, response) => answer(request, response)).listen(0, '127.0.0.1'),
    'listening',
  );
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  site = await startSite({
    BUCKSLIP_OIDC_ISSUER: issuer,
    BUCKSLIP_OIDC_CLIENT_ID: CLIENT.client_id,
    BUCKSLIP_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    BUCKSLIP_LOG_LEVEL: 'silent',
  });
  expect((await browserOf(site).call('POST', '/api/sign-in/oidc')).status).toBe(503);

  // It says at length that its defaults are for development.
  for (const level of ['warn', 'info'] as const) jest.spyOn(console, level).mockReturnValue();
  const { default: Provider } = await import('oidc-provider');
  answer = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [site.server().url + CALLBACK] }],
    claims: { email: ['email', 'email_verified'] },
    pkce: { required: () => true },
    findAccount: (_context, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts.get(sub) }) }),
  }).callback();
});

afterAll(async () => {
  await site.close();
  server.close().closeAllConnections();
});

/** Logs in and consents at the provider. It gives the path that the provider sends the browser back to. */
async function visitProvider(start: string, login: string): Promise<string> {
  const [cookies, forms] = [new Map<string, string>(), [{ prompt: 'login', login }, { prompt: 'consent' }]];
  let url = new URL(start);
  while (url.pathname !== CALLBACK) {
    const form = url.pathname.startsWith('/interaction/') && {
      method: 'POST',
      body: new URLSearchParams(forms.shift()),
    };
    const response = await fetch(url, {
      ...form,
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const line of response.headers.getSetCookie()) cookies.set(line.split('=')[0], line.split(';')[0]);
    if (response.status !== 303) throw new Error(await response.text());
    url = new URL(response.headers.get('location')!, url);
  }
  return url.pathname + url.search;
}

async function begin(subject: string, claims: object, alter = (_query: URLSearchParams) => {}) {
  accounts.set(subject, { email_verified: true, ...claims });
  const tab = browserOf(site);
  const url = new URL((await tab.call('POST', '/api/sign-in/oidc', { next: '/items/7?tab=trail' })).body.url);
  alter(url.searchParams);
  return { tab, callback: await visitProvider(url.href, subject) };
}

async function signIn(...given: Parameters<typeof begin>) {
  const { tab, callback } = await begin(...given);
  return { tab, ...(await tab.call('GET', callback)) };
}

test('a verified address signs in, on record, and is led back to where it began', async () => {
  const { email } = await site.user();
  const { tab, headers } = await signIn('ann', { email: email.toUpperCase() });
  expect(headers.get('location')).toBe(`${site.server().url}/items/7?tab=trail`);
  expect((await tab.me()).body).toMatchObject({ email, credential: { method: 'oidc', issuedBy: email } });
  expect(await entriesBy(site, email)).toMatchObject([
    { event: 'identity', value: { subject: 'ann' } },
    { event: 'sign-in' },
  ]);
  expect(JSON.stringify(await site.admin.get('/api/audit?limit=1000'))).not.toContain(CLIENT.client_secret);
});

test('beside a provider, the other ways are off unless asked for', async () => {
  expect((await browserOf(site).call('GET', '/api/sign-in')).body).toEqual({ methods: ['oidc'], localMode: false });
  expect((await browserOf(site).askForLink('ann@example.com')).status).toBe(404);
});

test('an unverified, unknown or deactivated address, or an alias, does not sign in', async () => {
  const alias = site.address('alias');
  const [{ email }, gone] = [await site.user({ aliases: [alias] }), await site.user({ active: false })];
  for (const claims of [
    { email, email_verified: false },
    { email, email_verified: 'false' },
    { email, email_verified: undefined },
    { email: site.address('nobody') },
    { email: gone.email },
    { email: alias },
  ]) {
    expect((await signIn('bob', claims)).status).toBe(401);
  }
});

test('an account is pinned to its first subject, until an administrator releases it', async () => {
  const [{ email }, other] = [await site.user(), await site.user()];
  expect([(await signIn('cy', { email })).status, (await signIn('cy', { email })).status]).toEqual([303, 303]);
  expect((await signIn('successor', { email })).body.detail).toMatch(/pinned/);
  expect((await signIn('cy', { email: other.email })).body.detail).toMatch(/pinned/);
  await site.admin.ok('DELETE', `/api/users/${email}/identity`);
  expect((await signIn('successor', { email })).status).toBe(303);
});

test('a callback works once, and only in the browser that began', async () => {
  const { email } = await site.user();
  const [{ tab, callback }, other] = [await begin('di', { email }), await begin('di', { email })];
  expect((await browserOf(site).call('GET', callback)).status).toBe(401);
  expect((await other.tab.call('GET', callback)).status).toBe(401);
  const cookie = `buckslip-oidc=${tab.cookies.get('buckslip-oidc')}`;
  expect((await tab.call('GET', callback)).status).toBe(303);
  expect((await tab.call('GET', callback, undefined, { cookie })).status).toBe(401);
});

test.each(['state', 'nonce', 'code_challenge'])('a code that was issued for another %s is refused', async (name) => {
  const { email } = await site.user();
  const { body } = await signIn(name, { email }, (query) => query.set(name, 'x'.repeat(43)));
  expect(body.detail).toMatch(/did not confirm/);
});

test('a browser that comes back with no sign-in under way is told so on a page', async () => {
  const answer = await site
    .client('')
    .call('GET', '/api/sign-in/oidc/callback?state=x', undefined, { accept: 'text/html' });
  expect([answer.status, answer.bytes.toString()]).toEqual([401, expect.stringContaining('<p>This browser has no')]);
});
