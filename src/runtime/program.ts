import { spawn } from 'node:child_process';
import { constants } from 'node:fs';
import { access, stat } from 'node:fs/promises';
import { delimiter, resolve, sep } from 'node:path';

export interface ProgramOptions {
  /** The program gets only these variables and a PATH, since our own environment holds secrets. */
  environment?: Record<string, string>;
  cwd?: string;
  input?: Buffer;
  limitMs: number;
  signal?: AbortSignal;
}

export interface ProgramResult {
  /** Null if it was killed. */
  code: number | null;
  timedOut: boolean;
  /** The start of what it wrote to its standard error. */
  stderr: string;
}

const MAX_STDERR = 1000;
const SYSTEM_PATH = '/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin';

/** Where a program is, given its path or a name on the PATH. */
export async function findProgram(name: string): Promise<string | undefined> {
  const folders = name.includes(sep) ? [''] : (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  for (const path of folders.map((folder) => resolve(folder, name))) {
    const runs = access(path, constants.X_OK).then(async () => (await stat(path)).isFile());
    if (await runs.catch(() => false)) return path;
  }
  return undefined;
}

/** Runs a program with no shell. At its limit, it is killed with all that it started. It throws if it cannot start. */
export function runProgram(path: string, args: string[], run: ProgramOptions): Promise<ProgramResult> {
  const { environment, cwd, input, limitMs, signal } = run;
  return new Promise((settle, reject) => {
    if (signal?.aborted) return settle({ code: null, timedOut: false, stderr: '' });
    const env = { PATH: SYSTEM_PATH, ...environment };
    const child = spawn(path, args, { cwd, env, detached: true, stdio: ['pipe', 'ignore', 'pipe'] });
    let [output, timedOut] = ['', false];
    const kill = () => {
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL');
      } catch {
        // The group has just ended, or the system has no process groups.
        child.kill('SIGKILL');
      }
    };
    const timer = setTimeout(() => {
      // What it left running in the background may hold the pipe open long after it has ended.
      timedOut = child.exitCode === null;
      if (timedOut) kill();
      child.stderr.destroy();
    }, limitMs);
    signal?.addEventListener('abort', kill);
    // A program may end without reading it all. Its exit code says what that means.
    child.stdin.on('error', () => undefined).end(input);
    child.stderr.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(0, MAX_STDERR)));
    child.once('error', reject).once('close', (code) => {
      clearTimeout(timer);
      signal?.removeEventListener('abort', kill);
      settle({ code, timedOut, stderr: output.trim() });
    });
  });
}
