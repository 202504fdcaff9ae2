// Finds the files to import below a path, and reads them safely while other programs may be changing them.
import { constants, type Dirent, type Stats } from 'node:fs';
import { lstat, open, readdir, realpath, type FileHandle } from 'node:fs/promises';
import { basename, dirname, join, posix } from 'node:path';
import { messageOf } from '../model/problem.ts';
import { ConfinedProcess, type ReadFailure } from '../runtime/confined-process.ts';
import { modulePath } from '../runtime/package.ts';
import { readSpan, type Span } from './mbox.ts';

/** A file to import. If it cannot be imported, `fault` says why. */
export interface FoundFile {
  /** The absolute path, with no symbolic link in it. */
  path: string;
  /** The path relative to the folder that is being imported. */
  name: string;
  size: number;
  /** A value that changes whenever the file is written to. */
  stamp: string;
  /** The file is in a Maildir, so it is mail whatever its name. */
  isMail?: boolean;
  fault?: string;
}

/** Hidden files, the temporary files of systems and office programs, and downloads that are not finished. */
const IGNORED_NAMES = /^(?:\..*|~\$.*|thumbs\.db|desktop\.ini|.*\.(?:crdownload|part))$/is;
const MAILDIR = ['cur', 'new'];
const MAILDIR_METADATA = /^(?:dovecot|courier|maildirfolder$|maildirsize$|subscriptions$)/;
/** The name of a file in a Maildir is the time, a unique part and the host, separated by dots. */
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

const unreadable = (path: string, name: string, fault?: string): FoundFile => ({
  path,
  name,
  size: 0,
  stamp: '',
  fault,
});

export async function fileAt(path: string, name: string, isMail = false): Promise<FoundFile> {
  try {
    const stats = await lstat(path);
    if (stats.isFile()) return { path, name, size: stats.size, stamp: stampOf(stats), isMail };
    return unreadable(path, name, stats.isSymbolicLink() ? REASONS.ELOOP : 'It is no ordinary file.');
  } catch (error) {
    return unreadable(path, name, reasonOf(error));
  }
}

/** A copy of a Maildir may lack the folders that were empty, and is then recognised by the names of its files. */
async function isMaildir(path: string): Promise<boolean> {
  const namesIn = (folder: string) => readdir(join(path, folder)).catch(() => undefined);
  const [read, unread, temporary] = await Promise.all([...MAILDIR, 'tmp'].map(namesIn));
  if (read && (unread ?? temporary)) return true;
  return [read, unread].some((names) => names?.some((name) => MAILDIR_NAME.test(name)));
}

async function* filesBelow(path: string, name: string, isMail: boolean): AsyncGenerator<FoundFile> {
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
  const files = namesOf(false).filter((one) => !IGNORED_NAMES.test(one) && !(isMailbox && MAILDIR_METADATA.test(one)));
  listed = [];
  for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
    const some = files.slice(start, start + FILES_AT_ONCE);
    yield* await Promise.all(some.map((one) => fileAt(join(path, one), posix.join(name, one), isMail)));
  }
  for (const one of folders) {
    // The subfolders of Maildir++ begin with a dot.
    if (isMailbox ? one === 'tmp' : IGNORED_NAMES.test(one) && !(await isMaildir(join(path, one)))) continue;
    yield* filesBelow(join(path, one), posix.join(name, one), isMailbox && MAILDIR.includes(one));
  }
}

/** Yields the file at a real path, or all the files below it in order of name. One folder is listed at a time. */
export async function* walk(path: string): AsyncGenerator<FoundFile> {
  const isInMaildir = async (folder: string) => MAILDIR.includes(basename(folder)) && isMaildir(dirname(folder));
  if ((await lstat(path)).isDirectory()) yield* filesBelow(path, '', await isInMaildir(path));
  else yield fileAt(path, basename(path), await isInMaildir(dirname(path)));
}

/** Most files, and many messages of an mbox, fit in one read of this size. */
const MIN_READ_BYTES = 128 * 1024;

/** Without O_NONBLOCK, opening would wait for ever if the file had been replaced by a pipe. */
const OPEN_FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

const MSG_LIMITS = { seconds: 10, secondsPerMb: 1, megabytes: 2048 };

/** Reads files, and throws if one has changed since it was found. The last file is kept open. */
export class FileReader {
  #current: { file: FoundFile; handle: FileHandle } | undefined;
  #lastRead: (Span & { file: FoundFile; bytes: Buffer }) | undefined;
  readonly #converter = new ConfinedProcess<undefined, { eml: Buffer }>(
    modulePath(import.meta, '../documents/msg-worker'),
    MSG_LIMITS,
  );

  async handleOf(file: FoundFile): Promise<FileHandle> {
    if (this.#current?.file === file) return this.#current.handle;
    const real = realpath(file.path).catch(() => undefined);
    const [handle] = await Promise.all([open(file.path, OPEN_FLAGS), this.#closeCurrent()]);
    this.#current = { file, handle };
    if ((await real) === file.path) return handle;
    await this.#closeCurrent();
    throw new Error('A link has taken the place of its folder.');
  }

  async read(file: FoundFile, { start, end }: Span = { start: 0, end: file.size }): Promise<Buffer> {
    let last = this.#lastRead;
    if (last?.file !== file || start < last.start || end > last.end) {
      const handle = await this.handleOf(file);
      const span = { start, end: Math.max(end, Math.min(file.size, start + MIN_READ_BYTES)) };
      const bytes = await readSpan(handle, span);
      if (stampOf(await handle.stat()) !== file.stamp) throw new Error('It changed while it was being imported.');
      last = this.#lastRead = { ...span, file, bytes };
    }
    return last.bytes.subarray(start - last.start, end - last.start);
  }

  /** Converts an Outlook .msg file to MIME, in a confined process. */
  convert(msg: Buffer): Promise<{ eml: Buffer } | ReadFailure> {
    return this.#converter.call(undefined, [msg]);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#converter.close();
    await this.#closeCurrent();
  }

  async #closeCurrent(): Promise<void> {
    const current = this.#current;
    this.#current = undefined;
    await current?.handle.close();
  }
}
