import { filenameOf } from './content.ts';
import { mailboxesIn, messageIdsIn, threadFieldsOf } from './fields.ts';
import { Head, valueOf } from './head.ts';
import { bytesOf, decodedChunks, decodeWords, encodingOf, endOf, sizeOf, splitParts, type Part } from './parts.ts';

/** Bytes from `start` up to `end`, in a transfer encoding. */
interface EncodedRange {
  start: number;
  end: number;
  encoding: string;
}

export interface PartOutline {
  /** The part number as in IMAP (RFC 3501 §6.4.5), such as `2.1.5`. */
  number: string;
  contentType: string;
  charset: string | null;
  disposition: string | null;
  filename: string;
  /** It has no angle brackets, as in a cid: URL (RFC 2392). */
  contentId: string | null;
  /** The size once decoded. */
  size: number;
  headers: Header[];
  /** The headers of the message that this part encloses. */
  enclosedHeaders?: Header[];
  parts: PartOutline[];
  /** Where its content is. The first range is in the message, and each later one is in the decoded range before it. */
  ranges: EncodedRange[];
}

interface Header {
  name: string;
  value: string;
}

export type Outline = Awaited<ReturnType<typeof outlineOf>>;

const ENCLOSES = /^message\/(?:rfc822|global)$/;
/** An enclosed message past one of these limits is a part like any other, and is not opened. */
const MAX_ENCLOSURES_DEEP = 10;
const MAX_PARTS = 2000;
/** JSON that nests much deeper overflows the stack of whoever reads it. */
const MAX_LEVELS = 50;

async function headersOf({ fields }: Head): Promise<Header[]> {
  const headers: Header[] = [];
  for (const field of fields) {
    const name = field.line.slice(0, Math.max(0, field.line.indexOf(':'))).trim();
    headers.push({ name, value: await decodeWords(valueOf(field)) });
  }
  return headers;
}

async function decodedSize(part: Part): Promise<number> {
  let size = 0;
  for await (const { length } of decodedChunks(part)) size += length;
  return size;
}

/** `outer` has the ranges that lead to the bytes from which the parts were split. */
interface Position {
  number: string[];
  outer: EncodedRange[];
  count: { parts: number };
}

/** A message that is no multipart has its body as part 1. */
const partsOfMessage = (root: Part | undefined, position: Position) =>
  root ? numbered(root.children.length ? root.children : [root], position) : [];

async function numbered(parts: Part[], position: Position): Promise<PartOutline[]> {
  const outlines: PartOutline[] = [];
  for (const part of position.number.length < MAX_LEVELS ? parts : []) {
    outlines.push(await outlineOfPart(part, { ...position, number: [...position.number, `${outlines.length + 1}`] }));
  }
  return outlines;
}

async function outlineOfPart(part: Part, position: Position): Promise<PartOutline> {
  const { node, type, start, children } = part;
  const head = new Head(node.getHeaders());
  // The splitter heeds a boundary under any type.
  const isMultipart = node.multipart || children.length > 0;
  const encoding = isMultipart ? '' : encodingOf(part);
  const ranges = [...position.outer, { start, end: endOf(part), encoding }];
  const outline = {
    number: position.number.join('.'),
    contentType: type,
    charset: node.charset || null,
    disposition: node.disposition || null,
    filename: filenameOf(part),
    contentId: messageIdsIn(head.get('content-id'))[0]?.slice(1, -1) ?? null,
    size: isMultipart ? endOf(part) - start : await decodedSize(part),
    headers: await headersOf(head),
    ranges,
  };
  const isOpened = ++position.count.parts < MAX_PARTS && ranges.length <= MAX_ENCLOSURES_DEEP && sizeOf(part) > 0;
  if (!isOpened || isMultipart || !ENCLOSES.test(type))
    return { ...outline, parts: await numbered(children, position) };
  const enclosed = await bytesOf(part);
  const parts = await partsOfMessage(await splitParts(enclosed), { ...position, outer: ranges });
  return { ...outline, enclosedHeaders: await headersOf(new Head(enclosed)), parts };
}

/** A message's headers and the tree of its parts, for viewing. Nothing is judged, or left out for being odd. */
export async function outlineOf(raw: Buffer) {
  const head = new Head(raw);
  const root = await splitParts(raw);
  const people = (name: string) => mailboxesIn(head.all(name)).filter((one) => one.name || one.address);
  return {
    from: people('from'),
    sender: people('sender'),
    replyTo: people('reply-to'),
    to: people('to'),
    cc: people('cc'),
    bcc: people('bcc'),
    subject: await decodeWords(head.get('subject') ?? ''),
    ...threadFieldsOf(head),
    headers: await headersOf(head),
    contentType: root?.type ?? 'text/plain',
    parts: await partsOfMessage(root, { number: [], outer: [], count: { parts: 0 } }),
  };
}
