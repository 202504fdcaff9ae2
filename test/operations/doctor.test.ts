import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runBuckslip } from '../cli/run.ts';
import { eventually, freePort } from '../support/process.ts';
import { startSite, type Site } from '../support/site.ts';

let site: Site;

beforeAll(async () => (site = await startSite()));
afterAll(() => site.close());

async function doctor(words: string[], env: Record<string, string> = {}) {
  const own = { BUCKSLIP_PORT: String(site.server().port), BUCKSLIP_TOKEN: site.admin.token };
  const { code, stdout } = await runBuckslip(['doctor', '--json', ...words], {
    cwd: site.database.dataDir,
    env: { ...own, ...env },
  });
  const { findings } = JSON.parse(stdout);
  return {
    code,
    ...Object.fromEntries(findings.map(({ subject, level, detail }) => [subject, `${level}: ${detail}`])),
  };
}

test.each([
  ['pass', 0, /^ok: The reply counted as "approve"/],
  ['fail', 1, /^fault: No reply by mail counted: .*verified/],
] as const)('a round trip whose reply gets dmarc=%s', async (dmarc, code, verdict) => {
  const tester = site.address('tester');
  const running = doctor(['--mail', tester]);
  const request = await eventually('the request is out', async () => (await site.mailTo(tester))[0]);
  await site.reply(request, tester, 'Approved', { dmarc });
  expect(await running).toMatchObject({
    code,
    database: expect.stringMatching(/^ok: PostgreSQL/),
    'transport builtin': 'ok: It is ready to take mail.',
    BUCKSLIP_URL: expect.stringMatching(/^warning: Not set/),
    'mail out': expect.stringMatching(/^ok: The request was taken: 250/),
    'mail in': expect.stringMatching(verdict),
  });
});

test('a transport and a source that are down are faults', async () => {
  const place = { host: '127.0.0.1', port: await freePort() };
  await site.admin.ok('PUT', '/api/transports/default', { type: 'smtp', ...place });
  const login = { user: 'ann', password: 'x' };
  await site.admin.ok('PUT', '/api/sources/scans', { ...place, login, folder: 'postmaster' });
  const down = expect.stringMatching(/^fault: .*(refused|ECONNREFUSED)/i);
  expect(await doctor([])).toMatchObject({ code: 1, 'transport default': down, 'source scans': down });
});

test('with no server running, it checks the settings, the database and the relay by itself', async () => {
  const BUCKSLIP_PORT = String(await freePort());
  const DATABASE_URL = `postgres://ann:hunter2@127.0.0.1:${BUCKSLIP_PORT}/flow`;
  const found = await doctor([], { BUCKSLIP_PORT, DATABASE_URL, BUCKSLIP_SMTP_URL: site.sink.url });
  expect(found).toMatchObject({
    code: 1,
    database: expect.stringMatching(/^fault: Cannot use the database "flow"/),
    BUCKSLIP_SMTP_URL: 'ok: It is ready to take mail.',
    server: expect.stringMatching(/^fault: Nothing listens/),
  });
  expect(JSON.stringify(found)).not.toContain('hunter2');
  const misspelt = await doctor([], { BUCKSLIP_PORT, BUCKSLIP_DOMIAN: 'x' });
  expect(misspelt).toMatchObject({ settings: expect.stringContaining('did you mean "BUCKSLIP_DOMAIN"') });
});

test('with no server running, it says why a start would be refused', async () => {
  const { url = '', dataDir } = site.database;
  const place = { BUCKSLIP_PORT: String(await freePort()), DATABASE_URL: url, BUCKSLIP_DATA: dataDir };
  await site.server().close();
  expect(await doctor([], place)).toMatchObject({
    database: expect.stringMatching(/^ok/),
    'mail settings': expect.stringMatching(/^fault: .* the site was real and would be a trial/),
  });
  await writeFile(join(dataDir, '.env'), 'set BUCKSLIP_SENDER_AUTH=relay');
  expect(await doctor([], place)).toEqual({ code: 1, settings: expect.stringMatching(/^fault: .env:1: /) });
});
