import { createHash } from 'node:crypto';
import { pipeline } from 'node:stream';
import { isDeepStrictEqual } from 'node:util';
import { createGunzip } from 'node:zlib';
import { Check } from 'typebox/value';
import { BackupError, FORMAT, FORMAT_VERSION, Header, TableHeader, Trailer, type BackupSummary } from './format.ts';

/** PostgreSQL could not take a longer line as a jsonb value. */
const MAX_LINE_BYTES = 2 ** 28;
const NEWLINE = 0x0a;
const GZIP_MAGIC = '\x1f\x8b';

const damaged = (how: string) => new BackupError(`The backup is damaged: ${how}.`);
const cutShort = () => new BackupError('The backup is cut short: its end is missing.');
const notABackup = () => new BackupError('That is not a Buckslip backup.');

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
    // An error in either stage is thrown by the last stream, so the callback has nothing to do.
    yield* pipeline(watched, createGunzip({ chunkSize: 2 ** 20 }), () => {}) as AsyncIterable<Buffer>;
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (!code?.startsWith('Z_')) throw error;
    if (!start.startsWith(GZIP_MAGIC)) throw notGzip(start);
    throw code === 'Z_BUF_ERROR' ? cutShort() : damaged(`it cannot be unpacked (${message})`);
  }
}

/** The lines of a gzip file, a group at a time, each with its line feed. */
async function* linesOf(bytes: AsyncIterable<Buffer>): AsyncGenerator<Buffer[]> {
  const begun: Buffer[] = [];
  for await (const chunk of unpacked(bytes)) {
    const lines: Buffer[] = [];
    let start = 0;
    for (let end; (end = chunk.indexOf(NEWLINE, start) + 1) > 0; start = end) {
      const line = chunk.subarray(start, end);
      lines.push(begun.length > 0 ? Buffer.concat([...begun.splice(0), line]) : line);
    }
    if (start < chunk.length) begun.push(chunk.subarray(start));
    if (begun.reduce((size, { length }) => size + length, 0) > MAX_LINE_BYTES) throw damaged('a line never ends');
    yield lines;
  }
  if (begun.length > 0) yield [Buffer.concat(begun)];
}

const BATCH_BYTES = 2 ** 20;
const START_OF_ROW = '['.charCodeAt(0);

/** Rows of one table, each a JSON array. Every table has at least one batch, which may be empty. */
type Batch = TableHeader & { rows: string[]; bytes: number };

export interface OpenBackup {
  header: Header;
  /**
   * Reads to the end, and resolves only if the file was whole. If `take` fails, the rest is still read, because damage
   * to the file would be the true cause.
   */
  read(this: void, take?: (batch: Batch) => Promise<void>): Promise<BackupSummary>;
}

function parsed(line: Buffer): unknown {
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

function headerIn(line: Buffer | undefined): Header {
  const header = line && parsed(line);
  const { format, version, release } = Object(header) as Record<string, unknown>;
  if (format !== FORMAT) throw notABackup();
  if (Number(version) > FORMAT_VERSION) {
    throw new BackupError(`The backup is in the newer format of Buckslip ${String(release)}. Upgrade Buckslip.`);
  }
  if (!Check(Header, header)) throw damaged('its header cannot be read');
  return header;
}

/** Follows the lines after the header, and gathers rows into batches. */
class BackupParser {
  readonly #hash = createHash('sha256');
  readonly #counts = new Map<string, number>();
  #batch: Batch | undefined;
  trailer: Trailer | undefined;

  constructor(header: Buffer) {
    this.#hash.update(header);
  }

  /** Returns the batch that this line has ended, if any. */
  add(line: Buffer): Batch | undefined {
    if (this.trailer) throw damaged('something follows its end');
    if (line.at(-1) !== 0x0a) throw cutShort();
    const ended = this.#batch;
    if (line[0] === START_OF_ROW && ended) {
      this.#hash.update(line);
      ended.rows.push(line.toString());
      if ((ended.bytes += line.length) < BATCH_BYTES) return undefined;
      this.#batch = { ...ended, rows: [], bytes: 0 };
      return this.#counted(ended);
    }
    if (ended) this.#counted(ended);
    const value = parsed(line);
    if (Check(TableHeader, value)) this.#batch = { table: value.table, columns: value.columns, rows: [], bytes: 0 };
    else if (Check(Trailer, value)) this.#end(value);
    else throw damaged('a line cannot be read');
    this.#hash.update(line);
    return ended;
  }

  #counted(batch: Batch): Batch {
    this.#counts.set(batch.table, (this.#counts.get(batch.table) ?? 0) + batch.rows.length);
    return batch;
  }

  #end(trailer: Trailer): void {
    const counts = new Map(Object.entries(trailer.rows));
    if (!isDeepStrictEqual(counts, this.#counts)) throw damaged('it does not hold the rows that its end counts');
    if (trailer.sha256 !== this.#hash.copy().digest('hex')) throw damaged('its content does not match its hash');
    this.trailer = trailer;
  }
}

/** Reads the header, and hands the rest to `use`. */
export async function withBackup<T>(bytes: AsyncIterable<Buffer>, use: (backup: OpenBackup) => Promise<T>): Promise<T> {
  const lineGroups = linesOf(bytes);
  const nextLines = async () => (await lineGroups.next()).value as Buffer[] | undefined;
  try {
    let lines = await nextLines();
    while (lines?.length === 0) lines = await nextLines();
    const first = lines?.shift();
    const header = headerIn(first);
    const parser = new BackupParser(first as Buffer);

    const read: OpenBackup['read'] = async (take) => {
      const faults: unknown[] = [];
      for (; lines; lines = await nextLines()) {
        for (const line of lines) {
          const batch = parser.add(line);
          if (batch && faults.length === 0) await take?.(batch).catch((error: unknown) => faults.push(error));
        }
      }
      if (!parser.trailer) throw cutShort();
      if (faults.length > 0) throw faults[0];
      return { ...header, ...parser.trailer };
    };
    return await use({ header, read });
  } finally {
    await lineGroups.return(undefined);
  }
}

/** Reads a backup through, and needs no database. */
export const checkBackup = (bytes: AsyncIterable<Buffer>): Promise<BackupSummary> =>
  withBackup(bytes, (backup) => backup.read());
