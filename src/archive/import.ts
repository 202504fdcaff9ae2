// The sending side of an import: reads files, splits them into documents and messages, and sends those in batches.
import { basename } from 'node:path';
import { detectFormat } from '../documents/formats.ts';
import { dateIn } from '../mail/mime/fields.ts';
import { Head } from '../mail/mime/head.ts';
import type { FieldSheet } from './field-sheet.ts';
import { FileReader, reasonOf, type FoundFile } from './files.ts';
import { splitLabel } from './label.ts';
import { isIndexFile, isMarkedDeleted, isTrashed, openEmlx } from './mail-stores.ts';
import { isMbox, lineEndFault, messageIn, OPENING_BYTES, spansIn, type Span } from './mbox.ts';
import { MAX_ENTRIES, refused, type ImportEntry, type ImportResult } from './protocol.ts';

type FoundFiles = AsyncIterable<FoundFile> | FoundFile[];

/** A whole file, or one message of an mbox. */
interface Location {
  file: FoundFile;
  span?: Span;
  number?: number;
}

/** With `isSkipped`, the `fault` only says why it is rightly left out. */
type Content = Location &
  ({ kind: ImportEntry['kind']; bytes: Buffer; note?: string } | { fault: string; isSkipped?: true });

const sizeOf = ({ file, span }: Location): number => (span ? span.end - span.start : file.size);

const BYTE_ORDER_MARK = Buffer.from('\ufeff');

/** Removes a byte order mark and empty lines that an editor put first, after which a message would have no headers. */
function withoutPadding(bytes: Buffer): Buffer {
  let start = bytes.subarray(0, 3).equals(BYTE_ORDER_MARK) ? 3 : 0;
  while (bytes[start] === 0x0a || bytes[start] === 0x0d) start++;
  return bytes.subarray(start);
}

async function* locationsIn(reader: FileReader, file: FoundFile): AsyncGenerator<Location> {
  const hasMboxName = /\.(mbox|mbx)$/i.test(file.name);
  // The content is checked too, because mail programs name an mbox after its mail folder, with no fixed extension.
  const startsAsMbox = async () =>
    isMbox(await reader.read(file, { start: 0, end: Math.min(file.size, OPENING_BYTES) }));
  if (file.isMail || !(hasMboxName || (await startsAsMbox()))) return yield { file };
  let number = 0;
  for await (const span of spansIn(await reader.handleOf(file))) yield { file, span, number: ++number };
}

/** MH and similar programs keep each message in a file that is named by a number, so there the content decides. */
const isOneMessage = ({ isMail, name }: FoundFile, bytes: Buffer): boolean =>
  isMail || /\.eml$/i.test(name) || (!/\.[a-z]\w{0,4}$/i.test(name) && detectFormat(bytes) === 'eml');

async function readContent(reader: FileReader, location: Location, maxBytes: number): Promise<Content> {
  const { file, span } = location;
  const deleted = { ...location, fault: 'Its mail program has marked it as deleted.', isSkipped: true } as const;
  if (isIndexFile(file))
    return { ...location, fault: 'It belongs to a mail program, and is no mail.', isSkipped: true };
  if (isTrashed(file)) return deleted;
  if (sizeOf(location) > maxBytes)
    return { ...location, fault: `It is larger than the server's limit, ${maxBytes} bytes.` };
  if (sizeOf(location) === 0) return { ...location, fault: 'It is empty.' };
  const bytes = await reader.read(file, span);
  if (/\.emlx$/i.test(file.name)) {
    const { message, isDeleted } = openEmlx(bytes);
    const note = /\.partial\.emlx$/i.test(file.name)
      ? 'Apple Mail keeps its attachments as separate files.'
      : undefined;
    return isDeleted ? deleted : { ...location, kind: 'message', bytes: message, note };
  }
  if (span || isOneMessage(file, bytes)) {
    const fault = lineEndFault(bytes);
    if (fault) return { ...location, fault };
    const hasFromLine = span ?? isMbox(bytes.subarray(0, OPENING_BYTES));
    const message = hasFromLine ? messageIn(bytes) : withoutPadding(bytes);
    return span && isMarkedDeleted(message) ? deleted : { ...location, kind: 'message', bytes: message };
  }
  if (!/\.msg$/i.test(file.name)) return { ...location, kind: 'document', bytes };
  const converted = await reader.convert(bytes);
  if ('fault' in converted) {
    return { ...location, kind: 'document', bytes, note: `It is kept as a document, not as mail: ${converted.fault}.` };
  }
  if (converted.eml.length > maxBytes) return { ...location, fault: `As mail it has more than ${maxBytes} bytes.` };
  return { ...location, kind: 'message', bytes: Buffer.from(converted.eml) };
}

/** For a reply, a number to sort it by. Replies from an export all get the same, since they are already in order. */
function replyOrder(content: Content): number | undefined {
  if ('fault' in content || content.kind !== 'message') return undefined;
  const head = new Head(content.bytes);
  try {
    const { label } = splitLabel(content.bytes);
    if (label) return label.joins ? 0 : undefined;
  } catch {
    // The label is damaged, which the server will report.
    return undefined;
  }
  if (!head.has('in-reply-to') && !head.has('references')) return undefined;
  const date = dateIn(head.get('date'));
  return date ? Date.parse(date) : Number.MAX_SAFE_INTEGER;
}

/**
 * Yields the documents and messages in these files. A reply can join a thread only once that exists, and archives are
 * in any order, so replies come last, by date, after the marker `'replies'`. Until then only their locations are kept.
 */
export async function* readContents(files: FoundFiles, maxBytes: number) {
  await using reader = new FileReader();
  const replies: (Location & { order: number })[] = [];
  const broken = new WeakSet<FoundFile>();
  const failed = (file: FoundFile, error: unknown): Content => (broken.add(file), { file, fault: reasonOf(error) });
  for await (const file of files) {
    try {
      if (file.fault) throw new Error(file.fault);
      for await (const location of locationsIn(reader, file)) {
        const content = await readContent(reader, location, maxBytes);
        const order = replyOrder(content);
        if (order === undefined) yield content;
        else replies.push({ ...location, order });
      }
    } catch (error) {
      yield failed(file, error);
    }
  }
  yield 'replies' as const;
  for (const location of replies.sort((a, b) => a.order - b.order)) {
    if (broken.has(location.file)) continue;
    yield await readContent(reader, location, maxBytes).catch((error: unknown) => failed(location.file, error));
  }
}

const BATCH_BYTES = 2 * 2 ** 20;

/** What became of a file, or of one message in it. */
interface FileReport extends Omit<ImportResult, 'status'> {
  status: ImportResult['status'] | 'skipped';
  file: FoundFile;
  /** The number of a message in an mbox, counting from 1. */
  number?: number;
  bytes: number;
  note?: string;
}

export const lineOf = ({ file, number, reason, note }: FileReport, name = file.name): string =>
  `${name}${number ? `, message ${number}` : ''}: ${reason ?? note}`;

export interface ImportJob {
  maxBytes: number;
  sheet?: FieldSheet;
  /** A file that has no row in the sheet is refused, since an import cannot give it fields later. */
  needsRow?: boolean;
  send(entries: ImportEntry[]): Promise<ImportResult[]>;
}

interface Prepared {
  report: Omit<FileReport, 'status'> & { status?: 'skipped' };
  /** The entry to send, or the reason why there is none. */
  entry: ImportEntry | string;
}

function prepare(content: Content, { sheet, needsRow }: ImportJob): Prepared {
  const { file, number } = content;
  const report = { file, number, bytes: sizeOf(content) };
  if ('fault' in content)
    return { report: content.isSkipped ? { ...report, status: 'skipped' } : report, entry: content.fault };
  const row = sheet?.rowFor(file);
  if (sheet && needsRow && !row) return { report, entry: `It has no row in ${basename(sheet.path)}.` };
  const { kind, bytes, note } = content;
  const given = { base64: bytes.toString('base64'), subject: row?.subject, cells: row?.cells };
  return { report: { ...report, note }, entry: { kind, name: file.name, place: file.path, ...given } };
}

async function* batchesOf(files: FoundFiles, job: ImportJob): AsyncGenerator<Prepared[]> {
  const maxBytes = Math.min(BATCH_BYTES, job.maxBytes);
  let [batch, bytes]: [Prepared[], number] = [[], 0];
  for await (const content of readContents(files, job.maxBytes)) {
    const size = content === 'replies' ? Infinity : 'bytes' in content ? content.bytes.length : 0;
    if (batch.length === MAX_ENTRIES || (batch.length > 0 && bytes + size > maxBytes)) {
      yield batch;
      [batch, bytes] = [[], 0];
    }
    if (content === 'replies') continue;
    batch.push(prepare(content, job));
    bytes += size;
  }
  if (batch.length > 0) yield batch;
}

async function sendBatch(batch: Prepared[], job: ImportJob): Promise<FileReport[]> {
  const entries = batch.flatMap(({ entry }) => (typeof entry === 'string' ? [] : entry));
  const results = entries.length ? await job.send(entries) : [];
  return batch.map(({ report, entry }) => ({
    ...(typeof entry === 'string' ? refused(entry) : (results.shift() as ImportResult)),
    ...report,
  }));
}

/** Imports files, for the command and for watches. The next batch is read while one is being sent, and no more. */
export async function* importFiles(files: FoundFiles, job: ImportJob): AsyncGenerator<FileReport> {
  await using batches = batchesOf(files, job);
  for (let next = await batches.next(); !next.done;) {
    const [reports, following] = await Promise.all([sendBatch(next.value, job), batches.next()]);
    yield* reports;
    next = following;
  }
}
