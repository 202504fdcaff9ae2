import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { browserOf } from '../people/browser.ts';
import { ADMIN, startSite, type Site } from '../support/site.ts';
import { runBuckslip } from './run.ts';

let site: Site;
beforeAll(async () => void (site = await startSite()));
afterAll(() => site.close());

function users(args: string[], more = {}) {
  const env = { BUCKSLIP_PORT: new URL(site.server().url).port, BUCKSLIP_DATA: site.database.dataDir, ...more };
  return runBuckslip(['users', ...args], { cwd: site.database.dataDir, env });
}

async function importFile(csv: string, ...options: string[]) {
  await writeFile(join(site.database.dataDir, 'users.csv'), csv);
  return users(['import', 'users.csv', ...options]);
}

const post = (csv: string) => site.admin.call('POST', '/api/users/import', { csv });
const stored = async (email: string) => (await site.admin.call('GET', `/api/users/${email}`)).body;

test('a dry run stores nothing, the import stores it, and the same again changes nothing', async () => {
  const csv = '\uFEFFStaff\r\nE-Mail;Name;Deputy;Delegate until\r\nann@example.com;Ann;bob@example.com;01.02.2031\r\n';
  expect(await importFile(csv)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/line 3: .*01.02.2031.*--dates/),
  });
  expect((await importFile(csv, '--dates', 'dmy', '--dry-run')).stdout).toMatch(
    /^add ann@example.com; Ann;.*\nNothing/,
  );
  expect((await stored('ann@example.com')).status).toBe(404);
  expect((await importFile(csv, '--dates', 'dmy')).stdout).toBe('1 added, 0 changed, 0 unchanged.\n');
  expect((await stored('ann@example.com')).delegate).toEqual({
    to: 'bob@example.com',
    until: '2031-02-02T00:00:00.000Z',
  });
  expect((await importFile(csv, '--dates', 'dmy')).stdout).toBe('0 added, 0 changed, 1 unchanged.\n');
});

test('missing columns leave what is stored, and empty cells empty it, but for "active"', async () => {
  const profile = { name: 'Cy', roles: ['buyer'], manager: ADMIN, active: false, properties: { limit: 5, desk: 'A' } };
  const { email } = await site.user(profile);
  await post(`email,manager,active,Properties.DESK,properties.site\n${email},,,,Oslo`);
  const { properties, ...rest } = await stored(email);
  expect(rest).toMatchObject({ name: 'Cy', roles: ['buyer'], manager: null, active: false });
  expect(properties).toEqual({ limit: 5, site: 'Oslo' });
});

test('a file with faults stores nothing, and all of them are named', async () => {
  await site.user({ aliases: ['taken@example.com'] });
  const rows = ['ok@example.com,', 'OK@example.com,', 'taken@example.com,', 'di@example.com,a/b', 'nonsense,'];
  const { body } = await post(['email,roles', ...rows].join('\n'));
  expect(body.problems.map(({ message }) => message)).toEqual(
    [/^line 3: .*also on line 2/, /^line 4: .*already an address/, /^line 5: .*role name/, /^line 6: .*no mail/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  );
  expect((await stored('ok@example.com')).status).toBe(404);
});

test('one file can move an alias, and deactivate', async () => {
  const [from, to] = [await site.user({ aliases: ['desk@example.com'] }), await site.user()];
  await post(`email,aliases,active\n${to.email},desk@example.com,yes\n${from.email},,no`);
  expect((await stored('desk@example.com')).email).toBe(to.email);
  expect((await from.call('GET', '/api/me')).status).toBe(401);
});

test('"password" prints one that signs in', async () => {
  const { email } = await site.user();
  const { stdout } = await users(['password', email]);
  expect((await browserOf(site).signIn(email, stdout.trim())).body).toMatchObject({ email, issuedBy: ADMIN });
});

describe('the last active administrator', () => {
  const message = expect.stringContaining(`Without ${ADMIN}, the site would have no active administrator.`);
  beforeAll(() => site.user({ roles: ['admin'], active: false }));
  afterEach(async () => expect(await stored(ADMIN)).toMatchObject({ roles: ['admin'], active: true }));

  test.each([{ roles: ['staff'] }, { name: 'No roles' }, { roles: ['admin'], active: false }])(
    'cannot be replaced by %j',
    async (profile) => {
      const answer = await site.admin.call('PUT', `/api/users/${ADMIN.toUpperCase()}`, profile);
      expect(answer).toMatchObject({ status: 409, body: { detail: message } });
    },
  );

  test.each([`email,roles\n${ADMIN},staff`, `email,roles\n${ADMIN},`, `email,active\n${ADMIN},no`])(
    'is not removed by the file %j, and a dry run says so',
    async (csv) => {
      for (const dryRun of [true, false]) {
        const answer = await site.admin.call('POST', '/api/users/import', { csv, dryRun });
        expect(answer).toMatchObject({ status: 400, body: { detail: message, problems: [{ path: '/csv' }] } });
        expect(answer.body.detail).toContain('line 2');
      }
    },
  );

  test("does not become someone else's alias", async () => {
    expect((await site.admin.call('PUT', '/api/users/heir@example.com', { aliases: [ADMIN] })).status).toBe(409);
    expect((await post(`email,aliases\nheir@example.com,${ADMIN}`)).status).toBe(400);
  });

  test('can hand over within one file, which cannot demote both', async () => {
    const roles = async (old: string, heir: string) =>
      (await post(`email,roles\n${ADMIN},${old}\nheir@example.com,${heir}`)).status;
    expect(await roles('staff', 'admin')).toBe(200);
    expect(await roles('admin', 'admin')).toBe(200);
    expect(await roles('staff', 'staff')).toBe(400);
    expect(await roles('admin', 'staff')).toBe(200);
  });
});

test('the operator recovers a demoted, deactivated and throttled admin, and shuts out who held it', async () => {
  await site.user({ roles: ['admin'] });
  await site.admin.ok('PUT', `/api/users/${ADMIN}`, { name: 'Root', active: false });
  const intruder = site.client(ADMIN, (await site.admin.ok('POST', `/api/users/${ADMIN}/tokens`)).token);
  const tab = browserOf(site);
  await Promise.all(Array.from({ length: 6 }, () => tab.signIn(ADMIN)));

  const { stdout } = await users(['recover'], { BUCKSLIP_URL: site.sink.url.replace('smtp', 'http') });
  expect((await tab.signIn(ADMIN, /Password: (\S+)/.exec(stdout)![1])).body.issuedBy).toBe('operator');
  expect((await tab.call('GET', `/api/users/${ADMIN}`)).body).toMatchObject({ name: 'Root', roles: ['admin'] });
  expect((await intruder.call('GET', '/api/me')).status).toBe(401);
  expect((await tab.call('POST', '/api/recovery')).status).toBe(403);
});
