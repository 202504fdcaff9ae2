import { execFile, execSync, spawn, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chown, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { runOnServer } from '../../support/database.ts';
import { eventually, freePort } from '../../support/process.ts';

/** Debian keeps the server's programs off the PATH. */
const FIND = 'command -v initdb || ls /usr/lib/postgresql/*/bin/initdb 2>/dev/null | sort -V | tail -n 1';
const initdb = process.env.PG_BIN ? join(process.env.PG_BIN, 'initdb') : execSync(FIND).toString().trim();

export const describeWithPostgres = initdb ? describe : describe.skip;

/** PostgreSQL refuses to run as root. */
const OWNER = process.getuid?.() === 0 ? { uid: 65_534, gid: 65_534 } : undefined;

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A PostgreSQL server on loopback that belongs to one test, which may therefore crash it. */
export async function startPostgres(parent: string) {
  const [cwd, password, port] = [join(parent, 'server'), randomUUID(), await freePort()];
  await mkdir(cwd);
  await writeFile(join(cwd, 'password'), password);
  if (OWNER) await chown(cwd, OWNER.uid, OWNER.gid);
  const options = '-D data -U postgres --pwfile password -A password -E UTF8 --locale C --no-sync --wal-segsize 1';
  await promisify(execFile)(initdb, options.split(' '), { cwd, ...OWNER });

  const url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
  let server: ChildProcess | undefined;
  let log = '';
  const isRunning = () => server?.exitCode === null && server.signalCode === null;

  function launch(): void {
    const settings = ['-D', 'data', '-h', '127.0.0.1', '-p', String(port), '-k', '', '--max_wal_size=32MB'];
    server = spawn(join(dirname(initdb), 'postgres'), settings, { cwd, stdio: ['ignore', 'ignore', 'pipe'], ...OWNER });
    server.stderr.on('data', (chunk) => (log = (log + chunk).slice(-20_000)));
  }

  /** Starts it unless it runs, and waits until it has recovered. */
  async function start(): Promise<void> {
    await eventually('PostgreSQL answers', () => {
      if (!isRunning()) launch();
      return runOnServer(url, 'select').then(
        () => true,
        () => false,
      );
    });
  }

  /** After a crash, the next start replays the log. */
  async function stop(how: 'crash' | 'shut down' = 'crash'): Promise<void> {
    if (!isRunning()) return;
    server.kill(how === 'crash' ? 'SIGQUIT' : 'SIGINT');
    await once(server, 'exit');
  }

  await start();
  return { url, start, stop, log: () => log };
}
