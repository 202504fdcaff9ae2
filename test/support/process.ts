import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type AddressInfo } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { QUICK_START } from './quick-start.ts';

const MAIN = fileURLToPath(new URL('../../src/cli/main.ts', import.meta.url));
const TOKEN = 'token-of-a-test-process';

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** For what happens in another process, and gives no signal. */
export async function eventually<T>(what: string, look: () => Promise<T> | T): Promise<NonNullable<T>> {
  for (const end = Date.now() + 40_000; Date.now() < end; await sleep(20)) {
    const found = await look();
    if (found) return found;
  }
  throw new Error(`Gave up waiting until ${what}.`);
}

/** `buckslip serve` in a process of its own, in local mode and on the real clock. */
export async function startProcess({ url, dataDir }: { url?: string; dataDir: string }, settings = {}) {
  const port = await freePort();
  const child = spawn(process.execPath, [MAIN, 'serve'], {
    cwd: dataDir,
    stdio: ['ignore', 'ignore', 'pipe'],
    env: {
      ...QUICK_START,
      DATABASE_URL: url,
      BUCKSLIP_DATA: dataDir,
      BUCKSLIP_PORT: String(port),
      BUCKSLIP_SMTP_PORT: '0',
      BUCKSLIP_ADMIN_TOKEN: TOKEN,
      BUCKSLIP_SECRET: 'one secret for all the nodes of a test',
      BUCKSLIP_SENDER_AUTH: 'token',
      ...settings,
    },
  });
  const ended = once(child, 'exit');
  let log = '';
  child.stderr.on('data', (chunk) => (log += chunk));

  async function call(method: string, path: string, body?: object, headers = {}) {
    const response = await fetch(`http://127.0.0.1:${port}${path}`, {
      method,
      headers: { authorization: `Bearer ${TOKEN}`, ...headers },
      body: body && JSON.stringify(body),
    });
    return { status: response.status, headers: response.headers, body: (await response.json()) as any };
  }
  async function kill(): Promise<void> {
    child.kill('SIGKILL');
    await ended;
  }

  await eventually('the server is ready', async () => {
    if (child.exitCode !== null) throw new Error(`The server ended: ${log}`);
    return (await call('GET', '/healthz').catch(() => undefined))?.status === 200;
  }).catch(async (error) => {
    await kill();
    throw error;
  });
  return { call, kill, get: async (path: string) => (await call('GET', path)).body };
}

export type Process = Awaited<ReturnType<typeof startProcess>>;
