// Backup under load, and restore, through the real commands. ITEMS (default 100,000, of 8 kB each) and LARGE (default
// 10, of 30 MB each) set the size. Memory is read from /proc, so this needs Linux.
import { spawn } from 'node:child_process';
import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { mkdtemp, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { until, withBuckslip } from './harness.js';

const MAIN = fileURLToPath(new URL('../../dist/src/cli/main.js', import.meta.url));
const ITEMS = Number(process.env.ITEMS ?? 100_000);
const LARGE = Number(process.env.LARGE ?? 10);
const KEYS = { BUCKSLIP_SECRET: randomUUID(), BUCKSLIP_ADMIN_TOKEN: randomUUID() };

const WORDS = Array.from({ length: 5000 }, () => randomBytes(3).toString('hex'));
const eightKilobytes = () => Array.from({ length: 1150 }, () => WORDS[Math.floor(Math.random() * 5000)]).join(' ');

function megabytesOf(pid) {
  try {
    return Math.round(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1] / 1024);
  } catch {
    return 0;
  }
}

async function command(name, args, env, serverPid) {
  const start = performance.now();
  const child = spawn(process.execPath, [MAIN, ...args], { env: { ...KEYS, ...env }, stdio: ['ignore', 'ignore', 2] });
  const samples = [];
  const sampling = setInterval(() => samples.push([megabytesOf(child.pid), megabytesOf(serverPid)]), 100);
  const [code] = await once(child, 'exit').finally(() => clearInterval(sampling));
  if (code !== 0) throw new Error(`${name} failed`);
  const seconds = (performance.now() - start) / 1000;
  const memory = (side) => `${samples[0][side]} to ${Math.max(...samples.map((sample) => sample[side]))} MB`;
  const server = serverPid ? `, server ${memory(1)}` : '';
  console.log(
    `${name}: ${seconds.toFixed(1)} s, ${Math.round(ITEMS / seconds)} items/s, command ${memory(0)}${server}`,
  );
  return ITEMS / seconds;
}

/** Submits one item after another for as long as `work` takes. */
async function whileWriting(submit, work) {
  const waits = [];
  let isOver = false;
  const writing = (async () => {
    for (let start = performance.now(); !isOver; start = performance.now()) {
      await submit({ subject: 'Live' });
      waits.push(performance.now() - start);
    }
  })();
  const result = await work().finally(() => (isOver = true));
  await writing;
  const sorted = Float64Array.from(waits).sort();
  const [p50, p99, longest] = [0.5, 0.99, 1].map((share) => sorted[Math.ceil(sorted.length * share) - 1]);
  console.log(`  live requests: p50 ${p50.toFixed(1)} ms, p99 ${p99.toFixed(1)} ms, longest ${longest.toFixed(0)} ms`);
  return { perSecond: result, p50, p99 };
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

async function restoreToServer(file, folder) {
  const client = new pg.Client(process.env.TEST_DATABASE_URL);
  const name = `bench_${randomUUID().slice(0, 8)}`;
  await client.connect();
  await client.query(`CREATE DATABASE ${name}`);
  try {
    const env = { DATABASE_URL: new URL(name, process.env.TEST_DATABASE_URL).href };
    await command('restore to a server', ['restore', file], env);
    await command('backup of a server', ['backup', join(folder, 'second')], env);
  } finally {
    await client.query(`DROP DATABASE ${name} WITH (FORCE)`).finally(() => client.end());
  }
}

async function measureAll(folder) {
  const [file, data] = [join(folder, 'first'), { BUCKSLIP_DATA: join(folder, 'data') }];
  // With no indexing behind the commits, a wait is the backup's doing.
  const settings = { ...KEYS, ...data, BUCKSLIP_DUTIES: 'api', BUCKSLIP_LOG_LEVEL: 'error' };
  const result = await withBuckslip({ embedded: true, settings }, async (server) => {
    const call = (...args) => server.call(...args, KEYS.BUCKSLIP_ADMIN_TOKEN);
    const submit = (item) => call('POST', '/api/folders/archive/items', item);
    await call('PUT', '/api/folders/archive', {});
    await fill(submit);
    console.log('with no backup:');
    const end = Date.now() + 5000;
    await whileWriting(submit, () => until(() => Date.now() > end));
    const env = { ...data, BUCKSLIP_PORT: server.port };
    return whileWriting(submit, () => command('backup, embedded and running', ['backup', file], env, server.pid()));
  });
  console.log(`  the file: ${Math.round((await stat(file)).size / 2 ** 20)} MB`);
  await command('restore to a folder', ['restore', file], { BUCKSLIP_DATA: join(folder, 'restored') });
  await restoreToServer(file, folder);
  return result;
}

export const backup = {
  async backup() {
    const folder = await mkdtemp(join(tmpdir(), 'bench-backup-'));
    return measureAll(folder).finally(() => rm(folder, { recursive: true }));
  },
};
