// Backup under load, and restore, through the real commands. ITEMS (default 100,000, of 8 kB each) and LARGE (default
// 10, of 30 MB each) set the size.
import { randomBytes, randomUUID } from 'node:crypto';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { underLoad, withBuckslip, withDatabase } from './harness.js';
import { runCommand } from './meters.js';
import { eightKilobytes } from './prose.js';

const ITEMS = Number(process.env.ITEMS ?? 100_000);
const LARGE = Number(process.env.LARGE ?? 10);
const KEYS = { BUCKSLIP_SECRET: randomUUID(), BUCKSLIP_ADMIN_TOKEN: randomUUID() };

async function command(name, args, env, serverPid) {
  const { seconds, memory } = await runCommand(args, { env: { ...KEYS, ...env } }, serverPid);
  console.log(`${name}: ${seconds.toFixed(1)} s, ${Math.round(ITEMS / seconds)} items/s. ${memory}`);
  return ITEMS / seconds;
}

async function fill(submit) {
  let made = 0;
  const loop = async () => {
    while (made++ < ITEMS) await submit({ subject: `Item ${made}`, text: eightKilobytes() });
  };
  await Promise.all(Array.from({ length: 32 }, loop));
  for (let n = 0; n < LARGE; n++) {
    await submit({ attachments: [{ filename: 'scan.bin', base64: randomBytes(30e6).toString('base64') }] });
  }
}

const restoreToServer = (file) =>
  withDatabase(async (DATABASE_URL, folder) => {
    await command('restore to a server', ['restore', file], { DATABASE_URL });
    await command('backup of a server', ['backup', join(folder, 'second')], { DATABASE_URL });
  });

/** The latency is that of live submissions during the backup. */
async function measureAll(folder) {
  const [file, data] = [join(folder, 'first'), { BUCKSLIP_DATA: join(folder, 'data') }];
  // With no indexing behind the commits, a wait is the backup's doing.
  const settings = { ...KEYS, ...data, BUCKSLIP_DUTIES: 'api', BUCKSLIP_LOG_LEVEL: 'error' };
  const result = await withBuckslip({ embedded: true, settings }, async (server) => {
    const call = (...args) => server.call(...args, KEYS.BUCKSLIP_ADMIN_TOKEN);
    const submit = (item) => call('POST', '/api/folders/archive/items', item);
    await call('PUT', '/api/folders/archive', {});
    await fill(submit);
    const env = { ...data, BUCKSLIP_PORT: server.port };
    const during = command('backup, embedded and running', ['backup', file], env, server.pid());
    const live = await underLoad({ loops: 1, during }, (_, timed) => timed(() => submit({ subject: 'Live' })));
    return { ...live, perSecond: await during };
  });
  console.log(`  the file: ${Math.round((await stat(file)).size / 2 ** 20)} MB`);
  await command('restore to a folder', ['restore', file], { BUCKSLIP_DATA: join(folder, 'restored') });
  await restoreToServer(file);
  return result;
}

export const backup = {
  async backup() {
    const folder = await mkdtemp(join(tmpdir(), 'bench-backup-'));
    return measureAll(folder).finally(() => rm(folder, { recursive: true }));
  },
};
