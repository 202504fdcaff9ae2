import { basename } from 'node:path';
import { detectFormat } from '../documents/formats.ts';
import { dateIn } from '../mail/mime/fields.ts';
import { Head } from '../mail/mime/head.ts';
import type { FieldSheet } from './field-sheet.ts';
import { Files, reasonOf, type Found } from './files.ts';
import { unlabelled } from './label.ts';
import { isMbox, lineEndFault, messageIn, OPENING_BYTES, spansIn, type Span } from './mbox.ts';
import { MAX_ENTRIES, refused, type Entry, type Result } from './protocol.ts';

/** A whole file, or one message of an mbox. */
export interface Place {
  file: Found;
  span?: Span;
  number?: number;
}

export type Piece = Place & ({ kind: Entry['kind']; bytes: Buffer; note?: string } | { fault: string });

export const sizeOf = ({ file, span }: Place): number => (span ? span.end - span.start : file.size);

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** As an editor may have saved it. With an empty line first, a message would have no headers. */
function withoutPadding(bytes: Buffer): Buffer {
  let start = bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
  while (bytes[start] === 0x0a || bytes[start] === 0x0d) start++;
  return bytes.subarray(start);
}

async function* placesIn(files: Files, file: Found): AsyncGenerator<Place> {
  const isNamedSo = /\.(mbox|mbx)$/i.test(file.name);
  // Mail programs give an mbox the name of its mail folder, which may have a dot in it or none.
  const opens = async () => isMbox(await files.read(file, { start: 0, end: Math.min(file.size, OPENING_BYTES) }));
  if (file.isMail || !(isNamedSo || (await opens()))) return yield { file };
  let number = 0;
  for await (const span of spansIn(await files.handleOf(file))) yield { file, span, number: ++number };
}

/** MH and its like keep each message in a file that is named by a number. */
const isOneMessage = ({ isMail, name }: Found, bytes: Buffer): boolean =>
  isMail || /\.eml$/i.test(name) || (!/\.[a-z]\w{0,4}$/i.test(name) && detectFormat(bytes) === 'eml');

async function pieceAt(files: Files, place: Place, mostBytes: number): Promise<Piece> {
  const { file, span } = place;
  if (sizeOf(place) > mostBytes)
    return { ...place, fault: `It is larger than the server's limit, ${mostBytes} bytes.` };
  if (sizeOf(place) === 0) return { ...place, fault: 'It is empty.' };
  const bytes = await files.read(file, span);
  if (span || isOneMessage(file, bytes)) {
    const fault = lineEndFault(bytes);
    if (fault) return { ...place, fault };
    const hasFromLine = span ?? isMbox(bytes.subarray(0, OPENING_BYTES));
    return { ...place, kind: 'message', bytes: hasFromLine ? messageIn(bytes) : withoutPadding(bytes) };
  }
  if (!/\.msg$/i.test(file.name)) return { ...place, kind: 'document', bytes };
  const converted = await files.convert(bytes);
  if ('fault' in converted) {
    return { ...place, kind: 'document', bytes, note: `It is kept as a document, not as mail: ${converted.fault}.` };
  }
  if (converted.eml.length > mostBytes) return { ...place, fault: `As mail it has more than ${mostBytes} bytes.` };
  return { ...place, kind: 'message', bytes: Buffer.from(converted.eml) };
}

/** For a reply, its place in time. An export is in order as it stands. */
function turnOf(piece: Piece): number | undefined {
  if ('fault' in piece || piece.kind !== 'message') return undefined;
  const head = new Head(piece.bytes);
  try {
    const { label } = unlabelled(piece.bytes);
    if (label) return label.joins ? 0 : undefined;
  } catch {
    // The server says what is wrong with it.
    return undefined;
  }
  if (!head.has('in-reply-to') && !head.has('references')) return undefined;
  const date = dateIn(head.get('date'));
  return date ? Date.parse(date) : Number.MAX_SAFE_INTEGER;
}

/**
 * The documents and messages in these files, one at a time. A reply can only join a thread that is there, and archives
 * are in any order, so replies come last, by date, after a `'replies'`. Only their places are held until then.
 */
export async function* piecesOf(found: AsyncIterable<Found> | Found[], mostBytes: number) {
  const files = new Files();
  const replies: (Place & { turn: number })[] = [];
  const broken = new WeakSet<Found>();
  const failed = (file: Found, error: unknown): Piece => (broken.add(file), { file, fault: reasonOf(error) });
  try {
    for await (const file of found) {
      try {
        if (file.fault) throw new Error(file.fault);
        for await (const place of placesIn(files, file)) {
          const piece = await pieceAt(files, place, mostBytes);
          const turn = turnOf(piece);
          if (turn === undefined) yield piece;
          else replies.push({ ...place, turn });
        }
      } catch (error) {
        yield failed(file, error);
      }
    }
    yield 'replies' as const;
    for (const place of replies.sort((a, b) => a.turn - b.turn)) {
      if (broken.has(place.file)) continue;
      yield await pieceAt(files, place, mostBytes).catch((error: unknown) => failed(place.file, error));
    }
  } finally {
    await files.close();
  }
}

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
