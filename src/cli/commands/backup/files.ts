import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { lstat, open, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '../../../model/problem.ts';
import { sync } from '../../../store/database/data-folder.ts';
import { Failure } from '../../client/failure.ts';
import { cannotRead } from '../../client/files.ts';

export const STANDARD = '-';
const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

type Write = (chunk: Buffer) => Promise<void>;

export async function* bytesIn(file: string): AsyncGenerator<Buffer> {
  try {
    yield* file === STANDARD ? process.stdin : (await open(file)).createReadStream({ highWaterMark: 2 ** 20 });
  } catch (error) {
    throw cannotRead(file, error);
  }
}

const failingAs = (target: string) => (error: unknown) => {
  throw new Failure(`Cannot write ${target}: ${messageOf(error)}`);
};

function toStandardOutput<T>(fill: (write: Write) => Promise<T>): Promise<T> {
  if (process.stdout.isTTY) throw new Failure('A backup is not for the terminal. Name a file, or redirect the output.');
  // The failed write reports it.
  process.stdout.removeAllListeners('error').on('error', () => {});
  const write = promisify<Buffer, void>(process.stdout.write.bind(process.stdout));
  return fill((chunk) => write(chunk).catch(failingAs('to standard output')));
}

async function requireFree(file: string, mayReplace: boolean): Promise<void> {
  const found = await lstat(file).catch(() => undefined);
  if (found && !found.isFile()) throw new Failure(`${file} exists, and is no plain file. Give the name of a new file.`);
  if (found && !mayReplace) throw new Failure(`${file} exists. Give another name, or --force to replace it.`);
}

/** The file gets its name only when it is whole and on disk, so half a backup never passes for one. */
export async function writeWhole<T>(file: string, mayReplace: boolean, fill: (write: Write) => Promise<T>): Promise<T> {
  if (file === STANDARD) return toStandardOutput(fill);
  await requireFree(file, mayReplace);
  const fail = failingAs(file);
  const draft = `${file}.partial-${randomBytes(4).toString('hex')}`;
  const handle = await open(draft, 'wx', 0o600).catch(fail);
  function giveUp(signal: NodeJS.Signals): void {
    rmSync(draft, { force: true });
    process.kill(process.pid, signal);
  }
  for (const signal of SIGNALS) process.once(signal, giveUp);
  try {
    const result = await fill((chunk) => handle.appendFile(chunk).catch(fail));
    await handle.sync().catch(fail);
    await handle.close().catch(fail);
    await requireFree(file, mayReplace);
    await rename(draft, file).catch(fail);
    sync(dirname(file));
    return result;
  } finally {
    for (const signal of SIGNALS) process.off(signal, giveUp);
    await handle.close();
    rmSync(draft, { force: true });
  }
}
