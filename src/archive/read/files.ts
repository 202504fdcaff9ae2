import { constants } from 'node:fs';
import { open, realpath, type FileHandle } from 'node:fs/promises';
import { createRequire } from 'node:module';
import type { Converted } from '../../documents/msg-worker.ts';
import { messageOf } from '../../model/problem.ts';
import { KillableWorker } from '../../runtime/killable-worker.ts';
import { readSpan, type Span } from '../mbox.ts';
import { stampOf, type Found } from './walk.ts';

/** Reads files as they were when they were found, or not at all. It keeps the last one open. */
export class Files {
  #current: { file: Found; handle: FileHandle } | undefined;
  #converter: KillableWorker<Uint8Array, Converted> | undefined;

  async handleOf(file: Found): Promise<FileHandle> {
    if (this.#current?.file === file) return this.#current.handle;
    await this.#closeCurrent();
    if ((await realpath(file.path)) !== file.path)
      throw new Error('A link has taken the place of it, or of its folder.');
    // A pipe that has taken its place would otherwise block for ever.
    const handle = await open(file.path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
    this.#current = { file, handle };
    return handle;
  }

  async read(file: Found, span: Span = { start: 0, end: file.size }): Promise<Buffer> {
    const handle = await this.handleOf(file);
    const bytes = await readSpan(handle, span);
    if (stampOf(await handle.stat()) !== file.stamp) throw new Error('It changed while it was being imported.');
    return bytes;
  }

  /** An Outlook file as MIME, from a thread that can be killed. */
  convert(msg: Buffer): Promise<Converted> {
    const program = createRequire(import.meta.url).resolve('#workers/msg');
    this.#converter ??= new KillableWorker(program, undefined, { maxOldGenerationSizeMb: 1024 });
    return this.#converter.call(msg).catch((error: unknown) => ({ fault: messageOf(error) }));
  }

  async close(): Promise<void> {
    await Promise.all([this.#closeCurrent(), this.#converter?.close()]);
  }

  async #closeCurrent(): Promise<void> {
    await this.#current?.handle.close();
    this.#current = undefined;
  }
}
