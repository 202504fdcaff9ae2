// Starts servers as child processes, and puts load on them over loopback.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import pg from 'pg';
import { Pool } from 'undici';

export const DOMAIN = 'bench.example.com';
export const ADMIN = 'admin@example.com';

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

export async function until(isDone, everyMs = 10) {
  const end = Date.now() + 120_000;
  while (!(await isDone())) {
    if (Date.now() > end) throw new Error('waited two minutes in vain');
    await sleep(everyMs);
  }
}

async function onServer(sql) {
  const client = new pg.Client(process.env.TEST_DATABASE_URL);
  await client.connect();
  await client.query(sql).finally(() => client.end());
}

/** Runs `use` against a program on an empty database, and clears up afterwards. */
export async function withServer({ file, args = [], embedded = false, settings = {} }, use) {
  const name = `bench_${randomUUID().slice(0, 8)}`;
  const folder = await mkdtemp(join(tmpdir(), `${name}-`));
  const [port, smtpPort, token] = [await freePort(), await freePort(), randomUUID()];
  if (!embedded) await onServer(`CREATE DATABASE ${name}`);
  const env = {
    NODE_ENV: 'production',
    DATABASE_URL: embedded ? '' : new URL(name, process.env.TEST_DATABASE_URL).href,
    BUCKSLIP_LOG_LEVEL: 'warn',
    BUCKSLIP_PORT: port,
    BUCKSLIP_SMTP_PORT: smtpPort,
    BUCKSLIP_DOMAIN: DOMAIN,
    BUCKSLIP_SENDER_AUTH: 'token',
    BUCKSLIP_ADMIN_EMAIL: ADMIN,
    BUCKSLIP_ADMIN_TOKEN: token,
    ...settings,
  };
  const http = new Pool(`http://127.0.0.1:${port}`, { connections: 64 });
  let child;

  async function call(method, path, body, bearer = token) {
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${bearer}` };
    const response = await http.request({ method, path, headers, body: JSON.stringify(body) });
    const answer = await response.body.json();
    if (response.statusCode >= 300) throw new Error(`${method} ${path}: ${JSON.stringify(answer)}`);
    return answer;
  }
  async function start() {
    const program = fileURLToPath(new URL(file, import.meta.url));
    child = spawn(process.execPath, [program, ...args], { cwd: folder, env, stdio: ['ignore', 'ignore', 'inherit'] });
    await until(() => call('GET', '/healthz').catch(() => false));
  }
  async function kill() {
    if (child.kill('SIGKILL')) await once(child, 'exit');
  }

  try {
    await start();
    return await use({ call, start, kill, port, smtpPort, pid: () => child.pid });
  } finally {
    await http.destroy();
    await kill();
    await rm(folder, { recursive: true });
    if (!embedded) await onServer(`DROP DATABASE ${name} WITH (FORCE)`);
  }
}

export const withBuckslip = (options, use) =>
  withServer({ file: '../../dist/src/cli/main.js', args: ['serve'], ...options }, (server) => {
    const { call } = server;
    return use({
      ...server,
      async folder(name, table, settings) {
        await call('PUT', `/api/workflows/${name}`, table);
        await call('PUT', `/api/folders/${name}`, { workflow: name, ...settings });
      },
      async tokenOf(email, roles = []) {
        await call('PUT', `/api/users/${email}`, { roles });
        return (await call('POST', `/api/users/${email}/tokens`, {})).token;
      },
    });
  });

/** Repeats `work` from several loops for a time. `work` is given a function that times one request. */
export async function underLoad({ loops, seconds }, work) {
  const latencies = [];
  async function timed(request) {
    const start = performance.now();
    const answer = await request();
    latencies.push(performance.now() - start);
    return answer;
  }
  const start = performance.now();
  let rounds = 0;
  const loop = async () => {
    while (performance.now() - start < seconds * 1000) await work(rounds++, timed);
  };
  await Promise.all(Array.from({ length: loops }, loop));
  const sorted = Float64Array.from(latencies).sort();
  const [p50, p99] = [0.5, 0.99].map((share) => sorted[Math.floor(sorted.length * share)]);
  return { perSecond: (rounds * 1000) / (performance.now() - start), p50, p99 };
}

/** The same, after as long again for warming up. */
export async function measure(load, work) {
  await underLoad(load, work);
  return underLoad(load, work);
}
