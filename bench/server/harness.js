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
import { MAIN, percentiles } from './meters.js';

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

async function rowsOf(url, sql, values) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(sql, values).finally(() => client.end())).rows;
}

/** Gives `use` the URL of an empty database, and an empty folder. */
export async function withDatabase(use) {
  const [name, server] = [`bench_${randomUUID().slice(0, 8)}`, process.env.TEST_DATABASE_URL];
  const folder = await mkdtemp(join(tmpdir(), `${name}-`));
  await rowsOf(server, `CREATE DATABASE ${name}`);
  try {
    return await use(new URL(name, server).href, folder);
  } finally {
    await rm(folder, { recursive: true });
    await rowsOf(server, `DROP DATABASE ${name} WITH (FORCE)`);
  }
}

/** Runs `use` against a program on an empty database, and clears up afterwards. */
export const withServer = (options, use) => withDatabase((url, folder) => serve(options, url, folder, use));

async function serve({ file, args = [], embedded = false, settings = {} }, databaseUrl, folder, use) {
  const [port, smtpPort, token] = [await freePort(), await freePort(), randomUUID()];
  const url = `http://127.0.0.1:${port}`;
  const env = {
    NODE_ENV: 'production',
    // For profiling.
    NODE_OPTIONS: process.env.SERVER_OPTIONS,
    DATABASE_URL: embedded ? '' : databaseUrl,
    BUCKSLIP_LOG_LEVEL: 'warn',
    BUCKSLIP_PORT: port,
    BUCKSLIP_SMTP_PORT: smtpPort,
    BUCKSLIP_DOMAIN: DOMAIN,
    BUCKSLIP_SENDER_AUTH: 'token',
    BUCKSLIP_ADMIN_EMAIL: ADMIN,
    BUCKSLIP_ADMIN_TOKEN: token,
    ...settings,
  };
  const http = new Pool(url, { connections: 64 });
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
    const sql = (statement, values) => rowsOf(databaseUrl, statement, values);
    return await use({ call, sql, start, kill, url, token, port, smtpPort, pid: () => child.pid });
  } finally {
    await http.destroy();
    await kill();
  }
}

export const withBuckslip = (options, use) =>
  withServer({ file: MAIN, args: ['serve'], ...options }, (server) => {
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

/** Repeats `work` from several loops, for some seconds or during a promise. `work` is given a function that times one request. */
export async function underLoad({ loops, seconds, during = sleep(seconds * 1000) }, work) {
  const latencies = [];
  async function timed(request) {
    const start = performance.now();
    const answer = await request();
    latencies.push(performance.now() - start);
    return answer;
  }
  const start = performance.now();
  let [rounds, isOver] = [0, false];
  const loop = async () => {
    while (!isOver) await work(rounds++, timed);
  };
  await Promise.all([during.finally(() => (isOver = true)), ...Array.from({ length: loops }, loop)]);
  return { perSecond: (rounds * 1000) / (performance.now() - start), ...percentiles(latencies) };
}

/** The same, after as long again for warming up. */
export async function measure(load, work) {
  await underLoad(load, work);
  return underLoad(load, work);
}
