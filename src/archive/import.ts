import { basename } from 'node:path';
import { MAX_ENTRIES, refused, type Entry, type Result } from './protocol.ts';
import { piecesOf, sizeOf, type Piece } from './read/pieces.ts';
import type { FieldSheet } from './read/sheet.ts';
import type { Found } from './read/walk.ts';

const BATCH_BYTES = 2 * 2 ** 20;

/** What became of a file, or of one message in it. */
export interface Report extends Result {
  file: Found;
  /** Of a message in an mbox, from 1. */
  number?: number;
  bytes: number;
  note?: string;
}

export const lineOf = ({ file, number, reason, note }: Report, name = file.name): string =>
  `${name}${number ? `, message ${number}` : ''}: ${reason ?? note}`;

export interface Importing {
  mostBytes: number;
  sheet?: FieldSheet;
  /** A file that has no row in the sheet is refused, since an import cannot give it fields later. */
  needsRow?: boolean;
  send(entries: Entry[]): Promise<Result[]>;
}

interface Packed {
  report: Omit<Report, 'status'>;
  /** Or why there is none. */
  entry: Entry | string;
}

function packed(piece: Piece, { sheet, needsRow }: Importing): Packed {
  const { file, number } = piece;
  const report = { file, number, bytes: sizeOf(piece) };
  if ('fault' in piece) return { report, entry: piece.fault };
  const row = sheet?.rowFor(file);
  if (sheet && needsRow && !row) return { report, entry: `It has no row in ${basename(sheet.path)}.` };
  const { kind, bytes, note } = piece;
  const content = { base64: bytes.toString('base64'), subject: row?.subject, cells: row?.cells };
  return { report: { ...report, note }, entry: { kind, name: file.name, place: file.path, ...content } };
}

async function* batchesOf(files: AsyncIterable<Found> | Found[], importing: Importing): AsyncGenerator<Packed[]> {
  const mostBytes = Math.min(BATCH_BYTES, importing.mostBytes);
  let [batch, bytes]: [Packed[], number] = [[], 0];
  for await (const piece of piecesOf(files, importing.mostBytes)) {
    const size = piece === 'replies' ? Infinity : 'bytes' in piece ? piece.bytes.length : 0;
    if (batch.length === MAX_ENTRIES || (batch.length > 0 && bytes + size > mostBytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    if (piece === 'replies') continue;
    batch.push(packed(piece, importing));
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

async function sent(batch: Packed[], importing: Importing): Promise<Report[]> {
  const entries = batch.flatMap(({ entry }) => (typeof entry === 'string' ? [] : entry));
  const results = entries.length ? await importing.send(entries) : [];
  return batch.map(({ report, entry }) => ({
    ...report,
    ...(typeof entry === 'string' ? refused(entry) : (results.shift() as Result)),
  }));
}

/** Imports files, for the command and for watches alike. One batch is under way while the next is read, and no more. */
export async function* importFiles(
  files: AsyncIterable<Found> | Found[],
  importing: Importing,
): AsyncGenerator<Report> {
  const batches = batchesOf(files, importing);
  try {
    for (let next = await batches.next(); !next.done;) {
      const [reports, following] = await Promise.all([sent(next.value, importing), batches.next()]);
      yield* reports;
      next = following;
    }
  } finally {
    await batches.return(undefined);
  }
}
