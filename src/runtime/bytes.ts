import { isUtf8 } from 'node:buffer';
import { setImmediate as nextTurn } from 'node:timers/promises';
import iconv from 'iconv-lite';

/** Above this, bytes get memory of their own, which can be given back at once. */
const MAX_ORDINARY_BYTES = 32 * 1024;
/** The text of a slice stays below V8's size for large objects, and a filter spends a few milliseconds on it. */
const SLICE_BYTES = 100_000;

export type Chunks = AsyncIterable<Buffer> | Iterable<Buffer>;

/** What crosses between threads arrives as a plain Uint8Array. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** Makes one buffer of chunks without ever holding them twice, as `Buffer.concat` does. */
export class BufferBuilder {
  readonly #maxBytes: number;
  #chunks: Buffer[] = [];
  #memory: ArrayBuffer | undefined;
  #length = 0;

  /** `maxBytes` reserves address space only. Memory is taken as chunks are added. */
  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get length(): number {
    return this.#length;
  }

  add(chunk: Buffer): void {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#length <= MAX_ORDINARY_BYTES) return;
    const memory = (this.#memory ??= new ArrayBuffer(0, { maxByteLength: this.#maxBytes }));
    let end = memory.byteLength;
    memory.resize(this.#length);
    for (const one of this.#chunks.splice(0)) end += one.copy(Buffer.from(memory, end, one.length));
  }

  bytes(): Buffer {
    return this.#memory ? Buffer.from(this.#memory, 0, this.#length) : Buffer.concat(this.#chunks);
  }

  release(): void {
    this.#memory?.resize(0);
  }
}

export async function concatChunks(chunks: Chunks, maxBytes: number): Promise<Buffer> {
  const builder = new BufferBuilder(maxBytes);
  for await (const chunk of chunks) builder.add(chunk);
  return builder.bytes();
}

/** The memory behind the large buffers that a `BufferBuilder` made. It can move to another thread with no copy. */
export const transferablesOf = (buffers: Uint8Array[]): ArrayBuffer[] =>
  buffers.flatMap(({ buffer }) => (buffer instanceof ArrayBuffer && buffer.resizable ? buffer : []));

/** Frees large buffers from a `BufferBuilder` at once. The garbage collector would let several of them gather first. */
export function release(buffers: Uint8Array[]): void {
  for (const memory of transferablesOf(buffers)) if (memory.byteLength) memory.resize(0);
}

/** Changes bytes as they pass, and holds back those that it cannot judge yet. */
export interface ByteFilter {
  push(chunk: Buffer): Buffer;
  end(): Buffer;
}

export function* slicesOf(bytes: Buffer, size = SLICE_BYTES): Generator<Buffer> {
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

export function* filtered(filter: ByteFilter, chunks: Buffer[]): Generator<Buffer> {
  for (const chunk of chunks) for (const slice of slicesOf(chunk)) yield filter.push(slice);
  yield filter.end();
}

/** `filtered` for the main thread, where other work gets its turn between slices. */
export async function* filteredStream(filter: ByteFilter, chunks: Chunks): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) {
    for (const slice of slicesOf(chunk)) {
      yield filter.push(slice);
      await nextTurn();
    }
  }
  yield filter.end();
}

/** The bytes from `start` up to `end`. */
export async function* byteRange(chunks: AsyncIterable<Buffer>, start: number, end: number): AsyncGenerator<Buffer> {
  let at = 0;
  for await (const chunk of chunks) {
    if (at + chunk.length > start) yield chunk.subarray(Math.max(0, start - at), end - at);
    if ((at += chunk.length) >= end) return;
  }
}

/** Tries the byte order mark, then UTF-8, then what the markup declares, and last Windows-1252, as HTML does. */
function encodingOf(bytes: Buffer): string {
  if (['fffe', 'feff'].includes(bytes.toString('hex', 0, 2))) return 'utf-16';
  if (isUtf8(bytes)) return 'utf-8';
  const declared = /<[^<>]*(?:charset|encoding)=["']?([\w-]+)/i.exec(bytes.toString('latin1', 0, 2048))?.[1];
  return declared && iconv.encodingExists(declared) ? declared : 'windows-1252';
}

/** Decodes text whose charset is not stated. */
export const decodeText = (bytes: Buffer): string => iconv.decode(bytes, encodingOf(bytes));
