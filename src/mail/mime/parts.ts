import { PassThrough, type Transform } from 'node:stream';
import { finished } from 'node:stream/promises';
import { Splitter, type SplitterChunk } from '@zone-eu/mailsplit';
import iconv from 'iconv-lite';
import libbase64 from 'libbase64';
import libqp from 'libqp';
import { simpleParser, type SimpleParserOptions } from 'mailparser';
import { concatChunks, decodeText, slicesOf, type Chunks } from '../../runtime/bytes.ts';

type Node = Extract<SplitterChunk, { type: 'node' }>;

/** A node of the MIME tree. An enclosed message is one part, and is not opened. */
export interface Part {
  node: Node;
  /** The content type, in lower case and without parameters. */
  type: string;
  /** The body, still in its transfer encoding. */
  chunks: Buffer[];
  children: Part[];
  /** Where its body starts in the bytes that it was split from. */
  start: number;
  /** Where the closing delimiter of a multipart ends, if it has one. */
  closedAt?: number;
  /** Set on the root if the splitter gave up, which it does at 1,000 parts or a megabyte of headers. */
  isAbandoned?: boolean;
}

const PARSER_OPTIONS: SimpleParserOptions = {
  skipHtmlToText: true,
  skipTextToHtml: true,
  skipTextLinks: true,
  skipImageLinks: true,
  keepCidLinks: true,
};

/**
 * Takes a message apart with mailparser's own splitter. mailparser's result cannot be used, since it shows no tree, and
 * joins inline text files to the body, where they would pass for the sender's own words.
 */
export async function splitParts(raw: Buffer): Promise<Part | undefined> {
  const parts = new Map<Node | false, Part>();
  const splitter = new Splitter({ ignoreEmbedded: true });
  let unplaced: Part | undefined;
  splitter.on('data', (chunk: SplitterChunk) => {
    if (chunk.type === 'node') {
      unplaced = { node: chunk, type: typeOf(chunk), chunks: [], children: [], start: raw.length };
      parts.set(chunk, unplaced);
      parts.get(chunk.parentNode)?.children.push(unplaced);
      return;
    }
    // The splitter was given one buffer, so every chunk is a slice of it.
    const offset = chunk.value.byteOffset - raw.byteOffset;
    if (unplaced) unplaced.start = offset;
    unplaced = undefined;
    parts.get(chunk.node)?.chunks.push(chunk.value);
    for (let node: Node | false = chunk.node; node && chunk.type === 'data'; node = node.parentNode) {
      noteClosing(parts.get(node), chunk.value, offset);
    }
  });
  splitter.end(raw);
  const isAbandoned = await finished(splitter).then(
    () => false,
    () => true,
  );
  const root = parts.values().next().value;
  return root && Object.assign(root, { isAbandoned });
}

/** RFC 2046 §5.1.1. The splitter runs the closing delimiters of nested multiparts together. */
function noteClosing(part: Part | undefined, between: Buffer, offset: number): void {
  if (!part?.node._boundary || part.children.length === 0) return;
  const delimiter = `--${part.node._boundary.toString('latin1')}--`;
  const at = between.indexOf(delimiter, 0, 'latin1');
  if (at >= 0) part.closedAt ??= offset + at + delimiter.length;
}

/** The size of the body, still in its transfer encoding. */
export const sizeOf = ({ chunks }: Part): number => chunks.reduce((size, { length }) => size + length, 0);

export function endOf(part: Part): number {
  const last = part.children.at(-1);
  return part.closedAt ?? (last ? endOf(last) : part.start + sizeOf(part));
}

/** The transfer encoding in lower case, without the parameters that some software puts after it. */
export const encodingOf = ({ node }: Part): string => (node.encoding || '').replace(/\s*[;,].*/s, '');

export const hasField = ({ node }: Part, name: string): boolean => node.headers && node.headers.hasHeader(name);

export const withDescendants = (part: Part): Part[] => [part, ...part.children.flatMap(withDescendants)];

/** These are the decoders that mailparser uses. The content of an unknown encoding is left as it is. */
const CODECS = new Map<string, typeof libbase64 | typeof libqp>([
  ['base64', libbase64],
  ['quoted-printable', libqp],
]);

export const decoderFor = (encoding: string): Transform => new (CODECS.get(encoding)?.Decoder ?? PassThrough)();

/** The decoded content in slices, so that a large part is not held in memory twice. */
export function decodedChunks(part: Part): Chunks {
  if (!CODECS.has(encodingOf(part))) return part.chunks;
  const decoder = decoderFor(encodingOf(part));
  for (const chunk of part.chunks) for (const slice of slicesOf(chunk)) decoder.write(slice);
  return decoder.end();
}

/** The decoded content. It is never longer than the encoded one, which therefore bounds the buffer. */
export const bytesOf = (part: Part): Promise<Buffer> => concatChunks(decodedChunks(part), sizeOf(part));

export function firstBytesOf(part: Part): Buffer {
  const start = part.chunks[0]?.subarray(0, 100) ?? Buffer.alloc(0);
  return CODECS.get(encodingOf(part))?.decode(start.toString('latin1')) ?? start;
}

/** Programs declare these when they do not know the charset. Mail readers then go by the bytes. */
const NO_CHARSET = /^(?:(?:us-)?ascii$|ansi_x3|(?:x-)?unknown|x-user-defined|default)/i;

/** Gives undefined for charsets that are left to mailparser. That refuses UTF-7, which Exchange uses in reports. */
function decodedHere(bytes: Buffer, charset: string): string | undefined {
  if (/^utf-?8$/i.test(charset)) return bytes.toString();
  if (/utf-?7$/i.test(charset)) return iconv.decode(bytes, 'utf-7');
  return NO_CHARSET.test(charset) ? decodeText(bytes) : undefined;
}

/** Decodes text in the charset that its part declares. `flowed` has the parameters of format=flowed (RFC 3676). */
export async function decodeAs(given: Buffer, declaredCharset: string, flowed = ''): Promise<string> {
  const declared = /[\w.:-]+/.exec(declaredCharset)?.[0] ?? 'us-ascii';
  const known = decodedHere(given, declared);
  // This is all that mailparser would do with the commonest text, at many times the cost.
  if (!flowed && known !== undefined) return known.replaceAll('\r\n', '\n');
  const [bytes, charset] = known === undefined ? [given, declared] : [Buffer.from(known), 'utf-8'];
  const head = `Content-Type: text/plain; charset="${charset}"${flowed}\r\n\r\n`;
  return (await simpleParser(Buffer.concat([Buffer.from(head), bytes]), PARSER_OPTIONS)).text ?? '';
}

/** Undoes the transfer encoding, the charset and format=flowed. */
export async function textOf(part: Part): Promise<string> {
  const { flowed, delSp, charset } = part.node;
  return decodeAs(await bytesOf(part), charset || '', flowed ? `; format=flowed; delsp=${delSp ? 'yes' : 'no'}` : '');
}

/** Undoes encoded words (RFC 2047). */
export async function decodeWords(value: string): Promise<string> {
  if (!value.includes('=?')) return value;
  return (await simpleParser(`Subject: ${value}\r\n\r\n`, PARSER_OPTIONS)).subject ?? '';
}

/** The defaults are those of RFC 2046 §5.1.5 and RFC 2045 §5.2. */
function typeOf({ contentType, parentNode, headers }: Node): string {
  const inDigest = parentNode && parentNode.multipart === 'digest';
  if (inDigest && headers && !headers.hasHeader('content-type')) return 'message/rfc822';
  return /^[\w.+-]{1,127}\/[\w.+-]{1,127}/.exec(contentType || '')?.[0] ?? 'text/plain';
}

/** Whether bytes are a winmail.dat (MS-OXTNEF §2.1.3.1), whose name and declared type are often wrong. */
export const isTnef = (bytes: Buffer): boolean => bytes.toString('hex', 0, 4) === '789f3e22';
