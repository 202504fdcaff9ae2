import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { request, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { checkBackup } from '../../src/backup/read.ts';
import { emptyFolder, freshDatabase, freshEmbedded, type FreshDatabase } from '../support/database.ts';
import { eventually } from '../support/process.ts';
import { QUICK_START } from '../support/quick-start.ts';
import { approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';

const MAIN = fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url));
const [ANN, MAX] = ['ann@example.com', 'max@example.com'];
const SECRET = 'the secret of a site that is about to move';
const SCAN = randomBytes(8_000_000);

let source: FreshDatabase, target: FreshDatabase, files: FreshDatabase;
let site: Site;
let mailed: any;
/** Every version of every item that the site has given. */
const versions = new Map<string, any>();
let settledBefore: any[];

const atSource = () => ({ BUCKSLIP_DATA: source.dataDir, BUCKSLIP_PORT: String(site.server().port) });
const atTarget = () => ({ DATABASE_URL: target.url, BUCKSLIP_DATA: target.dataDir, BUCKSLIP_SECRET: SECRET });
const start = (args: string[], env: object) =>
  spawn(process.execPath, [MAIN, ...args], { cwd: files.dataDir, env: { ...QUICK_START, ...env } });

async function buckslip(args: string[], env: object) {
  const child = start(args, env);
  const [out, err, [code]] = await Promise.all([buffer(child.stdout), text(child.stderr), once(child, 'exit')]);
  return { code, out, err };
}

beforeAll(async () => {
  const newTarget = process.env.TEST_DATABASE_URL ? freshDatabase : emptyFolder;
  [source, target, files] = await Promise.all([freshEmbedded(), newTarget(), emptyFolder()]);
  site = await startSite({ DATABASE_URL: '', BUCKSLIP_DATA: source.dataDir, BUCKSLIP_SECRET: SECRET });
  await Promise.all([site.user({}, ANN), site.user({}, MAX)]);
  const lapse = { name: 'Lapse', event: 'onTimer', state: 'Pending', after: '3d', newState: 'Rejected' };
  const withdraw = { name: 'Withdraw', event: 'onChange', state: 'Pending', manual: true, newState: 'Rejected' };
  await site.folder(approvalTable(`{ to: '${MAX}' }`, lapse, withdraw), {}, 'claims');
  await site.deliver({ from: ANN, to: `claims@${DOMAIN}`, attachments: [{ filename: 'scan.bin', content: SCAN }] });
  mailed = await site.admin.item((await site.admin.get('/api/items?folder=claims')).items[0].id);
});
afterAll(async () => {
  await site.close();
  await Promise.all([source, target, files].map((place) => place.remove()));
});

test('a backup is taken while the site is written to', async () => {
  const kept = (item: any) => versions.set(`${item.id} ${item.version}`, item) && item;
  let isOver = false;
  let id: string;
  // New items become rarer, so that a slow machine does not make very many.
  async function write(round: number) {
    if (Number.isInteger(Math.sqrt(round))) {
      if (round % 2) kept(await site.admin.move(id, 'Withdraw'));
      ({ id } = kept(await site.admin.submit('claims', { text: randomBytes(20_000).toString('hex') })));
    }
    kept(await site.admin.edit(id, { fields: { round } }));
  }
  kept(mailed);
  const load = (async () => {
    for (let round = 0; !isOver; round++) await write(round);
  })();
  await eventually('there is load', () => versions.size > 10);
  settledBefore = [...versions.values()];
  const { code, out, err } = await buckslip(['backup', 'site.backup'], atSource()).finally(() => (isOver = true));
  await load;

  expect({ code, err }).toEqual({ code: 0, err: '' });
  expect(out.toString()).toContain('cannot be restored without the secret');
  expect(versions.size).toBeGreaterThan(settledBefore.length);
  expect(readdirSync(files.dataDir)).toEqual(['site.backup']);
  expect(statSync(join(files.dataDir, 'site.backup')).mode & 0o777).toBe(0o600);
});

test('a client that does not read holds up nothing but another backup, and leaves nothing behind', async () => {
  const scratch = join(source.dataDir, 'postgres.scratch');
  await eventually('the last copy is gone', () => !existsSync(scratch));
  const headers = { authorization: `Bearer ${site.admin.token}` };
  const download = request(`${site.server().url}/api/backup`, { method: 'POST', headers }).end();
  const [response] = (await once(download, 'response')) as [IncomingMessage];
  expect(response.statusCode).toBe(200);
  await site.admin.submit('claims');
  expect((await site.admin.call('POST', '/api/backup')).status).toBe(409);
  download.destroy();
  await eventually('the copy is gone', () => !existsSync(scratch));
});

test('it can be checked, and is neither overwritten, nor restored over a site or with another secret', async () => {
  const [checked, again, over, other] = await Promise.all([
    buckslip(['backup', '--check', 'site.backup'], atTarget()),
    buckslip(['backup', 'site.backup'], atSource()),
    buckslip(['restore', 'site.backup'], { ...atSource(), BUCKSLIP_SECRET: SECRET }),
    buckslip(['restore', 'site.backup'], { ...atTarget(), BUCKSLIP_SECRET: `not ${SECRET}` }),
  ]);
  expect(checked.out.toString()).toMatch(/is whole.*\n.*is the one that it needs/);
  expect(again).toMatchObject({ code: 1, err: expect.stringContaining('site.backup exists') });
  expect(over).toMatchObject({ code: 1, err: expect.stringContaining('There is a database in') });
  expect(other).toMatchObject({ code: 1, err: expect.stringContaining('is not that of the site in the backup') });
  expect(readdirSync(target.dataDir)).toEqual([]);
});

test('a restore that is killed leaves room for the next', async () => {
  const child = start(['restore', '-'], atTarget());
  const most = readFileSync(join(files.dataDir, 'site.backup')).subarray(0, -100);
  // Once the pipe has taken this much, rows are being loaded. An embedded database is slow to get that far.
  const loading = new Promise((resolve) => child.stdin.on('error', () => {}).write(most, resolve));
  const draft = join(target.dataDir, 'postgres.scratch', 'postgres.new');
  await (target.url ? loading : eventually('it has begun', () => existsSync(draft)));
  child.kill('SIGKILL');
  await once(child, 'exit');
  expect(existsSync(join(target.dataDir, 'postgres'))).toBe(false);

  const { code, out, err } = await buckslip(['restore', 'site.backup'], atTarget());
  expect({ code, err }).toEqual({ code: 0, err: '' });
  expect(out.toString()).toContain('BUCKSLIP_DUTIES=api');
});

test('the restored site is the old one at one moment, and goes on from there', async () => {
  const [asking] = await site.mailTo(MAX);
  await site.restart({ settings: { ...atTarget(), BUCKSLIP_ADMIN_TOKEN: site.admin.token } });
  const restored = new Map<string, any>();
  for (let cursor = ''; cursor !== null;) {
    const page = await site.admin.get(`/api/items?folder=claims${cursor && `&cursor=${cursor}`}`);
    for (const { id } of page.items) restored.set(id, await site.admin.item(id));
    cursor = page.next;
  }
  for (const item of restored.values()) expect(item).toEqual(versions.get(`${item.id} ${item.version}`));
  for (const { id, version } of settledBefore) expect(restored.get(id).version).toBeGreaterThanOrEqual(version);
  const file = await site.admin.call(
    'GET',
    `/api/items/${mailed.id}/attachments/${mailed.attachments[0].hash}/scan.bin`,
  );
  expect(file.bytes.equals(SCAN)).toBe(true);

  await site.reply(asking, MAX, 'Approved');
  await site.wait('3d');
  expect((await site.admin.item(mailed.id)).state).toBe('Approved');
  expect((await site.admin.get('/api/items?folder=claims&state=Pending')).items).toEqual([]);
  expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true, problems: [] });
  const { entries } = await site.admin.get(`/api/audit?limit=1000&until=${new Date(site.now() - 1).toISOString()}`);
  expect(entries.find(({ event }) => event === 'backup')).toMatchObject({ actor: site.admin.email });
});

test('a stopped site is backed up too, here to standard output', async () => {
  const { code, out, err } = await buckslip(['backup', '-'], { BUCKSLIP_DATA: source.dataDir });
  expect({ code, err }).toEqual({ code: 0, err: expect.stringContaining('Backed up') });
  const items = new Set([...versions.values()].map(({ id }) => id)).size + 1;
  expect(await checkBackup([out])).toMatchObject({ rows: { items } });
});
