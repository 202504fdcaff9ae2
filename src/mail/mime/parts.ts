import { finished } from 'node:stream/promises';
import { Splitter, type SplitterChunk } from '@zone-eu/mailsplit';
import iconv from 'iconv-lite';
import { simpleParser, type SimpleParserOptions } from 'mailparser';
import { decodeText, filtered, concatChunks, type Filter } from '../../runtime/bytes.ts';

// mailparser's decoders hold a whole quoted-printable part in memory, and drop base64 that follows padding.

const NOTHING = Buffer.alloc(0);
/** RFC 5322 §2.1.1. */
const LONGEST_LINE = 998;

/** RFC 2045 §6.8. Some software pads each line, or joins pieces that it has encoded apart. */
class Base64 implements Filter {
  #held = '';

  push(chunk: Buffer): Buffer {
    const padded = (this.#held + chunk.toString('latin1').replace(/[^A-Za-z0-9+/=]+/g, '')).split(/=+/);
    const open = padded.pop() ?? '';
    const whole = open.length - (open.length % 4);
    this.#held = open.slice(whole);
    const last = Buffer.from(open.slice(0, whole), 'base64');
    return padded.length ? Buffer.concat([...padded.map((digits) => Buffer.from(digits, 'base64')), last]) : last;
  }

  end(): Buffer {
    return Buffer.from(this.#held, 'base64');
  }
}

/** An escaped byte, a soft line break, or the white space that a line may have gained on its way. */
const QUOTED = /=([0-9a-f]{2})|=[ \t]*\r?\n|(?<![ \t])[ \t]+(?=\r?\n)/gi;

function unquoted(text: string): Buffer {
  const plain = text.replace(QUOTED, (_all, hex?: string) => (hex ? String.fromCharCode(parseInt(hex, 16)) : ''));
  return Buffer.from(plain, 'latin1');
}

/** RFC 2045 §6.7. */
class QuotedPrintable implements Filter {
  #held = '';

  push(chunk: Buffer): Buffer {
    const text = this.#held + chunk.toString('latin1');
    let cut = text.lastIndexOf('\n') + 1;
    if (text.length - cut > 2 * LONGEST_LINE) {
      cut = text.length - LONGEST_LINE;
      if (text[cut - 1] === '=') cut -= 1;
      else if (text[cut - 2] === '=') cut -= 2;
    }
    this.#held = text.slice(cut);
    return unquoted(text.slice(0, cut));
  }

  end(): Buffer {
    return unquoted(this.#held.replace(/=?[ \t]*$/, ''));
  }
}

/** Undoes a Content-Transfer-Encoding, given in lower case. One that is not known is left as it is. */
export function decoderFor(encoding: string): Filter {
  if (encoding === 'base64') return new Base64();
  return encoding === 'quoted-printable' ? new QuotedPrintable() : { push: (chunk) => chunk, end: () => NOTHING };
}

type Node = Extract<SplitterChunk, { type: 'node' }>;

/** A node of the MIME tree. An enclosed message is one part, and is not opened. */
export interface Part {
  node: Node;
  /** In lower case, without parameters. */
  type: string;
  /** The body, still in its transfer encoding. */
  chunks: Buffer[];
  children: Part[];
  /** Where its body starts in the bytes that it was split from. */
  start: number;
  /** Of a multipart that has its closing delimiter: where that ends. */
  closedAt?: number;
  /** Of the root: the splitter gave up on the way, at 1,000 parts or a megabyte of headers. */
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
 * Takes a message apart with mailparser's own splitter. mailparser itself shows no tree, and runs named text files
 * together with the body.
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
    // Written all at once, the splitter gives slices of what it was given.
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

/** Still in its transfer encoding. */
export const sizeOf = ({ chunks }: Part): number => chunks.reduce((size, { length }) => size + length, 0);

export function endOf(part: Part): number {
  const last = part.children.at(-1);
  return part.closedAt ?? (last ? endOf(last) : part.start + sizeOf(part));
}

/** In lower case, without what some software puts after it. */
export const encodingOf = ({ node }: Part): string => (node.encoding || '').replace(/\s*[;,].*/s, '');

export const hasField = ({ node }: Part, name: string): boolean => node.headers && node.headers.hasHeader(name);

export const withDescendants = (part: Part): Part[] => [part, ...part.children.flatMap(withDescendants)];

/** A pile. No encoding makes content shorter. */
export const bytesOf = (part: Part): Promise<Buffer> =>
  concatChunks(filtered(decoderFor(encodingOf(part)), part.chunks), sizeOf(part));

/** What programs declare that do not know. Mail readers then go by the bytes. */
const NO_CHARSET = /^(?:(?:us-)?ascii$|ansi_x3|(?:x-)?unknown|x-user-defined|default)/i;

/** Undefined for the charsets that are left to mailparser. It knows no UTF-7, in which Exchange writes its reports. */
function decodedHere(bytes: Buffer, charset: string): string | undefined {
  if (/^utf-?8$/i.test(charset)) return bytes.toString();
  if (/utf-?7$/i.test(charset)) return iconv.decode(bytes, 'utf-7');
  return NO_CHARSET.test(charset) ? decodeText(bytes) : undefined;
}

/** Undoes the transfer encoding, the charset and format=flowed (RFC 3676). */
export async function textOf(part: Part): Promise<string> {
  const { node } = part;
  const flowed = node.flowed ? `; format=flowed; delsp=${node.delSp ? 'yes' : 'no'}` : '';
  const declared = /[\w.:-]+/.exec(node.charset || '')?.[0] ?? 'us-ascii';
  const given = await bytesOf(part);
  const known = decodedHere(given, declared);
  // This is all that mailparser would do with the commonest text, at many times the cost.
  if (!flowed && known !== undefined) return known.replaceAll('\r\n', '\n');
  const [bytes, charset] = known === undefined ? [given, declared] : [Buffer.from(known), 'utf-8'];
  const head = `Content-Type: text/plain; charset="${charset}"${flowed}\r\n\r\n`;
  return (await simpleParser(Buffer.concat([Buffer.from(head), bytes]), PARSER_OPTIONS)).text ?? '';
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
