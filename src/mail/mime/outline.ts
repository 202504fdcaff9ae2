import { filtered } from '../../runtime/bytes.ts';
import { filenameOf } from './content.ts';
import { dateIn, mailboxesIn, messageIdsIn } from './fields.ts';
import { Head, valueOf } from './head.ts';
import { bytesOf, decoderFor, decodeWords, encodingOf, endOf, sizeOf, splitParts, type Part } from './parts.ts';

/** Bytes from `start` up to `end`, in a transfer encoding. */
interface Stretch {
  start: number;
  end: number;
  encoding: string;
}

export interface PartOutline {
  /** As in IMAP (RFC 3501 §6.4.5): `2.1.5`. */
  number: string;
  contentType: string;
  charset: string | null;
  disposition: string | null;
  filename: string;
  /** Without its angle brackets, as a cid: URL has it (RFC 2392). */
  contentId: string | null;
  /** Decoded. */
  size: number;
  headers: Header[];
  /** Those of the message that this part encloses. */
  enclosedHeaders?: Header[];
  parts: PartOutline[];
  /** The way to its content: the first stretch is in the message, and each other in the one before, once decoded. */
  way: Stretch[];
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

function decodedSize(part: Part): number {
  let size = 0;
  for (const { length } of filtered(decoderFor(encodingOf(part)), part.chunks)) size += length;
  return size;
}

/** Where parts are. `outer` is the way to the bytes that they were split from. */
interface Place {
  number: string[];
  outer: Stretch[];
  count: { parts: number };
}

/** A message that is no multipart has its body as part 1. */
const partsOfMessage = (root: Part | undefined, place: Place) =>
  root ? numbered(root.children.length ? root.children : [root], place) : [];

async function numbered(parts: Part[], place: Place): Promise<PartOutline[]> {
  const outlines: PartOutline[] = [];
  for (const part of place.number.length < MAX_LEVELS ? parts : []) {
    outlines.push(await outlineOfPart(part, { ...place, number: [...place.number, `${outlines.length + 1}`] }));
  }
  return outlines;
}

async function outlineOfPart(part: Part, place: Place): Promise<PartOutline> {
  const { node, type, start, children } = part;
  const head = new Head(node.getHeaders());
  // The splitter heeds a boundary under any type.
  const isMultipart = node.multipart || children.length > 0;
  const encoding = isMultipart ? '' : encodingOf(part);
  const way = [...place.outer, { start, end: endOf(part), encoding }];
  const outline = {
    number: place.number.join('.'),
    contentType: type,
    charset: node.charset || null,
    disposition: node.disposition || null,
    filename: filenameOf(part),
    contentId: messageIdsIn(head.get('content-id'))[0]?.slice(1, -1) ?? null,
    size: isMultipart ? endOf(part) - start : decodedSize(part),
    headers: await headersOf(head),
    way,
  };
  const isOpened = ++place.count.parts < MAX_PARTS && way.length <= MAX_ENCLOSURES_DEEP && sizeOf(part) > 0;
  if (!isOpened || isMultipart || !ENCLOSES.test(type)) return { ...outline, parts: await numbered(children, place) };
  const enclosed = await bytesOf(part);
  const parts = await partsOfMessage(await splitParts(enclosed), { ...place, outer: way });
  return { ...outline, enclosedHeaders: await headersOf(new Head(enclosed)), parts };
}

/** All that a message says of itself, and where its parts are. Nothing in it is judged, or left out for being odd. */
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
    date: dateIn(head.get('date')),
    messageId: messageIdsIn(head.get('message-id'))[0] ?? null,
    inReplyTo: messageIdsIn(head.get('in-reply-to')),
    references: messageIdsIn(head.get('references')),
    headers: await headersOf(head),
    contentType: root?.type ?? 'text/plain',
    parts: await partsOfMessage(root, { number: [], outer: [], count: { parts: 0 } }),
  };
}
