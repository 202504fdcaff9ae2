import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { BackupError, FORMAT } from './format.ts';

/** PostgreSQL could take no longer one as a value of jsonb. */
const LONGEST_LINE = 2 ** 28;
const NEWLINE = 0x0a;
const GZIP_MAGIC = '\x1f\x8b';

export const damaged = (how: string) => new BackupError(`The backup is damaged: ${how}.`);
export const cutShort = () => new BackupError('The backup is cut short: its end is missing.');
export const notABackup = () => new BackupError('That is not a Buckslip backup.');

/** Says what a file is instead, by how it begins. */
function notGzip(start: string): BackupError {
  if (start === '') return new BackupError('The backup is empty.');
  if (start.startsWith(`{"format":"${FORMAT}"`)) return new BackupError('The backup has been unpacked. Gzip it again.');
  if (/^(PGDMP|--\r?\n-- PostgreSQL)/.test(start)) return new BackupError('That is a dump for pg_restore or psql.');
  return notABackup();
}

async function* unpacked(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let start = '';
  async function* watched() {
    for await (const chunk of bytes) {
      if (start.length < 100) start += chunk.toString('latin1', 0, 100);
      yield chunk;
    }
  }
  try {
    // A failure of either reaches the last stream.
    yield* pipeline(watched, createGunzip({ chunkSize: 2 ** 20 }), () => {}) as AsyncIterable<Buffer>;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw error;
    if (!start.startsWith(GZIP_MAGIC)) throw notGzip(start);
    throw code === 'Z_BUF_ERROR' ? cutShort() : damaged(`it cannot be unpacked (${message})`);
  }
}

/** The lines of a gzip file, a run at a time, each with its line feed. */
export async function* linesOf(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  const begun: Buffer[] = [];
  for await (const chunk of unpacked(bytes)) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
      const line = chunk.subarray(start, end);
      lines.push(begun.length > 0 ? Buffer.concat([...begun.splice(0), line]) : line);
    }
    if (start < chunk.length) begun.push(chunk.subarray(start));
    if (begun.reduce((size, { length }) => size + length, 0) > LONGEST_LINE) throw damaged('a line never ends');
    yield lines;
  }
  if (begun.length > 0) yield [Buffer.concat(begun)];
}
