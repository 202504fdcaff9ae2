import type { FileHandle } from 'node:fs/promises';
import { Refusal } from '../../model/problem.ts';

/** Where a message lies in the file, from its "From " line on. */
export interface Span {
  start: number;
  end: number;
}

const SEPARATOR = '\nFrom ';
const CHUNK_BYTES = 2 ** 20;

export async function readSpan(file: FileHandle, { start, end }: Span): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(end - start), 0, end - start, start);
  return buffer.subarray(0, bytesRead);
}

/** RFC 4155 §2: each message begins with a line that begins with "From ", and no other line does. */
export async function* spansIn(file: FileHandle): AsyncGenerator<Span> {
  const { size } = await file.stat();
  if (size === 0) return;
  if ((await readSpan(file, { start: 0, end: 5 })).toString() !== 'From ') {
    throw new Refusal('bad_request', 'The file is no mbox: it does not begin with "From ".');
  }
  let start = 0;
  for (let offset = 0; offset < size; offset += CHUNK_BYTES) {
    const chunk = await readSpan(file, { start: offset, end: offset + CHUNK_BYTES + SEPARATOR.length - 1 });
    for (let found = -1; (found = chunk.indexOf(SEPARATOR, found + 1)) >= 0;) {
      const end = offset + found + 1;
      yield { start, end };
      start = end;
    }
  }
  yield { start, end: size };
}

/** Without the "From " line and the closing empty line, and with one ">" taken off each quoted "From ". */
export function messageIn(span: Buffer): Buffer {
  const text = span.toString('latin1', span.indexOf('\n') + 1).replace(/(?<=\n)\r?\n$/, '');
  return Buffer.from(text.replace(/(?<=\n)>(?=>*From )/g, ''), 'latin1');
}
