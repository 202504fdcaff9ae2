import { randomUUID } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { describeRoutes } from '../../../src/api/routes/index.ts';
import { approvalTable, DOMAIN, startSite, type Client, type Site } from '../../support/site.ts';
import { browserOf, PASSWORD, passwordPath } from '../../people/browser.ts';
import { EVERYONE, SHUT_OUT, type Rule } from './callers.ts';

const RULES: Record<string, Rule> = {};
for (const file of readdirSync(new URL('rules', import.meta.url))) {
  Object.assign(RULES, (await import(`./rules/${file}`)).RULES);
}

const [CREATOR, ASKED] = ['creator@example.com', 'asked@example.com'];
const routes = describeRoutes().map((route) => ({ ...route, name: `${route.method.toUpperCase()} ${route.path}` }));

let site: Site;
let callers: Record<string, Pick<Client, 'call'> & Partial<Client>>;
let tab: ReturnType<typeof browserOf>;
let mailed: any;
let outgoing: string;

async function shutOut() {
  const [expiring, revokedToken, deactivated] = await Promise.all([1, 2, 3].map(() => site.user({ roles: ['admin'] })));
  const expiresAt = new Date(site.now() + 1000).toISOString();
  const { token } = await site.admin.ok('POST', `/api/users/${expiring.email}/tokens`, { expiresAt });
  const expiredToken = site.client(expiring.email, token);
  // Each has worked, so the server may remember it.
  for (const user of [expiredToken, revokedToken, deactivated]) await user.get('/api/users');
  const tokens = `/api/users/${revokedToken.email}/tokens`;
  await site.admin.ok('DELETE', `${tokens}/${(await site.admin.get(tokens)).tokens[0].id}`);
  await site.admin.ok('PUT', `/api/users/${deactivated.email}`, { roles: ['admin'], active: false });
  await site.wait('1s');
  return { nobody: site.client(''), badToken: site.client('', 'bks_wrong'), expiredToken, revokedToken, deactivated };
}

beforeAll(async () => {
  site = await startSite();
  tab = browserOf(site);
  callers = {
    ...(await shutOut()),
    operator: site.admin,
    session: tab,
    sessionWithoutCsrf: { call: (method, path, body) => tab.call(method, path, body, { 'x-csrf-token': '' }) },
  };
  for (const name of ['stranger', 'creator', 'reader', 'manager', 'asked'])
    callers[name] = await site.user({}, `${name}@example.com`);
  for (const role of ['author', 'auditor', 'agent', 'mailer', 'relay', 'admin'])
    callers[role] = await site.user({ roles: [role] });
  await site.admin.ok('PUT', passwordPath(CREATOR), { password: PASSWORD });

  const table = approvalTable(
    `{ to: '${ASKED}' }`,
    { name: 'Touch', event: 'onChange', state: 'Pending', manual: true },
    { event: 'onDelete', state: 'Pending' },
  );
  const rights = { submitters: [CREATOR], readers: ['reader@example.com'], managers: ['manager@example.com'] };
  await site.folder(table, rights, 'claims');
  await site.folder(table, {}, 'spare');
  await site.admin.ok('PUT', '/api/scripts/spare', { source: '' });
  const attachments = [{ filename: 'fare.txt', content: '12' }];
  await site.deliver({ from: CREATOR, to: `claims@${DOMAIN}`, subject: 'Taxi', attachments });
  [mailed] = (await site.admin.get('/api/items?folder=claims')).items;
  outgoing = (await callers.mailer.ok!('POST', '/api/outbox', { messages: [{ to: ASKED }] })).messages[0].id;
});
afterAll(() => site.close());

/** The value of the parameter that follows a word of the path. What a write may use up is made afresh. */
async function valueAfter(word: string, { name, method }: (typeof routes)[number]): Promise<string> {
  const makers = {
    items: async () => (method === 'get' ? mailed : await callers.creator.submit!('claims')).id,
    attachments: () => mailed.attachments[0].hash,
    folders: () => (name === 'PUT /api/folders/:name' ? 'spare' : 'claims'),
    workflows: () => 'spare',
    scripts: () => 'spare',
    users: () => CREATOR,
    tokens: async () => (await site.admin.ok('POST', `/api/users/${CREATOR}/tokens`)).id,
    outbox: () => outgoing,
  };
  return (makers[word] ?? randomUUID)();
}

async function urlOf(route: (typeof routes)[number], rule: Rule): Promise<string> {
  const steps = ((await rule.path?.({ site, callers, mailed })) ?? route.path).split('/');
  for (const [index, step] of steps.entries())
    if (step.startsWith(':')) steps[index] = await valueAfter(steps[index - 1], route);
  return steps.join('/') + (rule.query ? `?${rule.query}` : '');
}

function expected(caller: string, { method, status = 200 }: (typeof routes)[number], { may, sees, gives }: Rule) {
  if (may === EVERYONE) return gives ?? status;
  if (SHUT_OUT.includes(caller)) return 401;
  if (caller === 'sessionWithoutCsrf' && method !== 'get') return 403;
  if (may.includes(caller)) return gives ?? status;
  return sees && !sees.includes(caller) ? 404 : 403;
}

test('every route has a row in rules/, and every row a route', () => {
  expect(Object.keys(RULES).sort()).toEqual(routes.map(({ name }) => name).sort());
});

test.each(routes.filter(({ name }) => name in RULES))('$name', async (route) => {
  const rule = RULES[route.name];
  const got = {};
  let url: string | undefined;
  async function callAs(caller: string) {
    if (caller.startsWith('session') && (await tab.me()).status !== 200) await tab.signIn(CREATOR);
    url ??= await urlOf(route, rule);
    got[caller] = (await callers[caller].call(route.method.toUpperCase(), url, rule.body)).status;
    // A call that is refused uses nothing up.
    if (got[caller] < 400 || rule.path) url = undefined;
  }
  // These change nothing, and calls that come together share a thread, which is slow to start.
  if (route.path.startsWith('/api/authoring/')) await Promise.all(EVERYONE.map(callAs));
  else for (const caller of EVERYONE) await callAs(caller);
  expect(got).toEqual(Object.fromEntries(EVERYONE.map((caller) => [caller, expected(caller, route, rule)])));
});
