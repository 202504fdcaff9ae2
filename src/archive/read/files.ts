import { constants } from 'node:fs';
import { open, realpath, type FileHandle } from 'node:fs/promises';
import { ConfinedProcess, type Fault } from '../../runtime/confined-process.ts';
import { modulePath } from '../../runtime/package.ts';
import { readSpan, type Span } from '../mbox.ts';
import { stampOf, type Found } from './walk.ts';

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
    modulePath(import.meta, '../../documents/msg-worker'),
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
  convert(msg: Buffer): Promise<{ eml: Buffer } | Fault> {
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
