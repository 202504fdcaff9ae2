import { constants, type Dirent, type Stats } from 'node:fs';
import { lstat, open, readdir, realpath, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { messageOf } from '../model/problem.ts';
import { ConfinedProcess, type ReadFailure } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { readSpan, type Span } from './mbox.ts';

/** A file to import, or something in its place that cannot be. */
export interface Found {
  /** In full, and with no link in it. */
  path: string;
  /** Below the folder that is imported. */
  name: string;
  size: number;
  /** It differs once the file has been written to. */
  stamp: string;
  /** It lies in a Maildir, and so is mail whatever its name. */
  isMail?: boolean;
  fault?: string;
}

/** What systems and office programs leave about, and what browsers are still downloading. */
const LITTER = /^(?:\..*|~\$.*|thumbs\.db|desktop\.ini|.*\.(?:crdownload|part))$/is;
const MAILDIR = ['cur', 'new'];
const MAILDIR_UPKEEP = /^(?:dovecot|courier|maildirfolder$|maildirsize$|subscriptions$)/;
/** The time, something unique, and the host. */
const MAILDIR_NAME = /^\d{9,10}\.[^.]+\../;
const FILES_AT_ONCE = 64;

const REASONS: Record<string, string> = {
  ENOENT: 'It is not there.',
  EACCES: 'This user may not read it.',
  ELOOP: 'It is a link, and links are not followed.',
};

export const reasonOf = (error: unknown): string =>
  REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);

export const stampOf = ({ ino, size, mtimeMs, ctimeMs }: Stats): string => `${ino} ${size} ${mtimeMs} ${ctimeMs}`;

const unreadable = (path: string, name: string, fault?: string): Found => ({ path, name, size: 0, stamp: '', fault });

export async function fileAt(path: string, name: string, isMail = false): Promise<Found> {
  try {
    const stats = await lstat(path);
    if (stats.isFile()) return { path, name, size: stats.size, stamp: stampOf(stats), isMail };
    return unreadable(path, name, stats.isSymbolicLink() ? REASONS.ELOOP : 'It is no ordinary file.');
  } catch (error) {
    return unreadable(path, name, reasonOf(error));
  }
}

/** A copy may have left out the folders that were empty, and then the names of the files have to tell. */
async function isMaildir(path: string): Promise<boolean> {
  const namesIn = (folder: string) => readdir(join(path, folder)).catch(() => undefined);
  const [read, unread, temporary] = await Promise.all([...MAILDIR, 'tmp'].map(namesIn));
  if (read && (unread ?? temporary)) return true;
  return [read, unread].some((names) => names?.some((name) => MAILDIR_NAME.test(name)));
}

async function* filesBelow(path: string, name: string, isMail: boolean): AsyncGenerator<Found> {
  let listed: Dirent[];
  try {
    listed = await readdir(path, { withFileTypes: true });
  } catch (error) {
    return yield unreadable(path, name || basename(path), reasonOf(error));
  }
  const namesOf = (areFolders: boolean) =>
    listed.flatMap((one) => (one.isDirectory() === areFolders ? one.name : [])).sort();
  const folders = namesOf(true);
  const isMailbox = folders.some((one) => MAILDIR.includes(one)) && (await isMaildir(path));
  const files = namesOf(false).filter((one) => !LITTER.test(one) && !(isMailbox && MAILDIR_UPKEEP.test(one)));
  listed = [];
  for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
    const some = files.slice(start, start + FILES_AT_ONCE);
    yield* await Promise.all(some.map((one) => fileAt(join(path, one), posix.join(name, one), isMail)));
  }
  for (const one of folders) {
    // The subfolders of Maildir++ begin with a dot.
    if (isMailbox ? one === 'tmp' : LITTER.test(one) && !(await isMaildir(join(path, one)))) continue;
    yield* filesBelow(join(path, one), posix.join(name, one), isMailbox && MAILDIR.includes(one));
  }
}

/** The file at a real path, or all that lie below it, in order of name. It holds one folder's names at a time. */
export async function* walk(path: string): AsyncGenerator<Found> {
  const isInMaildir = async (folder: string) => MAILDIR.includes(basename(folder)) && isMaildir(dirname(folder));
  if ((await lstat(path)).isDirectory()) yield* filesBelow(path, '', await isInMaildir(path));
  else yield fileAt(path, basename(path), await isInMaildir(dirname(path)));
}

/** Most files, and many messages of an mbox, fit in one read of this size. */
const LEAST_READ_BYTES = 128 * 1024;

/** A pipe that has taken a file's place would otherwise block for ever. */
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

const MSG_LIMITS = { seconds: 10, secondsPerMb: 1, megabytes: 2048 };

/** Reads files as they were when they were found, or not at all. It keeps the last one open. */
export class Files {
  #current: { file: Found; handle: FileHandle } | undefined;
  #lastRead: (Span & { file: Found; bytes: Buffer }) | undefined;
  readonly #converter = new ConfinedProcess<undefined, { eml: Buffer }>(
    modulePath(import.meta, '../documents/msg-worker'),
    MSG_LIMITS,
  );

  async handleOf(file: Found): Promise<FileHandle> {
    if (this.#current?.file === file) return this.#current.handle;
    const real = realpath(file.path).catch(() => undefined);
    const [handle] = await Promise.all([open(file.path, FLAGS), this.#closeCurrent()]);
    this.#current = { file, handle };
    if ((await real) === file.path) return handle;
    await this.#closeCurrent();
    throw new Error('A link has taken the place of its folder.');
  }

  async read(file: Found, { start, end }: Span = { start: 0, end: file.size }): Promise<Buffer> {
    let last = this.#lastRead;
    if (last?.file !== file || start < last.start || end > last.end) {
      const handle = await this.handleOf(file);
      const span = { start, end: Math.max(end, Math.min(file.size, start + LEAST_READ_BYTES)) };
      const bytes = await readSpan(handle, span);
      if (stampOf(await handle.stat()) !== file.stamp) throw new Error('It changed while it was being imported.');
      last = this.#lastRead = { ...span, file, bytes };
    }
    return last.bytes.subarray(start - last.start, end - last.start);
  }

  /** An Outlook file as MIME. */
  convert(msg: Buffer): Promise<{ eml: Buffer } | ReadFailure> {
    return this.#converter.call(undefined, [msg]);
  }

  async close(): Promise<void> {
    this.#converter.close();
    await this.#closeCurrent();
  }

  async #closeCurrent(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.handle.close();
  }
}
