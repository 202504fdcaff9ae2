import { createCipheriv, createDecipheriv, hkdfSync, type Cipheriv, type Decipheriv } from 'node:crypto';
import { parse as bytesOfId, stringify as idOfBytes } from 'uuid';
import { filtered, filteredStream, slicesOf, type Chunks, type ByteFilter } from '../runtime/bytes.ts';

/** The body of a MIME part that may be in base64 (RFC 2045 §6.8). */
const BASE64_BODY = /(?<=\n\r?\n)[A-Za-z0-9+/]{36}[A-Za-z0-9+/\r\n]*/g;
const MORE_BASE64 = /^[A-Za-z0-9+/\r\n]*/;
/** Each level of enclosed mail may add one of base64. */
const MAX_LEVELS = 4;
/** Twice the most that a token takes up: wrapped after each character, in UTF-16, under every level of base64. */
const OVERLAP_BYTES = 12_000;
/** Eight digits are six bytes, so a cut between such groups splits neither a byte nor a UTF-16 unit. */
const GROUP_DIGITS = 8;

/** For each level of base64 that continues into the next window, the offset at which it does so. */
type Resumption = number[];

interface Run {
  start: number;
  text: string;
}

function base64In(text: string, resumesAt: number | undefined): Run[] {
  const resumed =
    resumesAt === undefined ? [] : [{ start: resumesAt, text: MORE_BASE64.exec(text.slice(resumesAt))?.[0] ?? '' }];
  const end = resumed[0] ? resumed[0].start + resumed[0].text.length : 0;
  const found = Array.from(text.matchAll(BASE64_BODY), (match) => ({ start: match.index, text: match[0] }));
  return [...resumed, ...found.filter(({ start }) => start >= end)];
}

/** Finds the next offset that follows whole groups of digits, and how many bytes those decode to. */
function cutIn(base64: string, offset: number): { offset: number; bytes: number } | undefined {
  let digits = base64.slice(0, offset).replace(/[\r\n]/g, '').length;
  for (; offset < base64.length; offset++) {
    if (digits % GROUP_DIGITS === 0) return { offset, bytes: (digits / 4) * 3 };
    if (base64[offset] !== '\r' && base64[offset] !== '\n') digits++;
  }
  return undefined;
}

/** Masks tokens in a stream of any length, through overlapping windows. All other bytes stay exactly as they are. */
class MaskingFilter implements ByteFilter {
  readonly #mask: (text: string) => string;
  #held: Buffer = Buffer.alloc(0);
  #resumption: Resumption = [];
  #changes = 0;

  /** `mask` must keep the length of its text. */
  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  push(chunk: Buffer): Buffer {
    const window = Buffer.concat([this.#held, chunk]);
    const next = window.length < 2 * OVERLAP_BYTES ? 0 : window.length - OVERLAP_BYTES - (window.length % 2);
    if (next) this.#resumption = this.#maskWindow(window, this.#resumption, next, MAX_LEVELS);
    this.#held = window.subarray(next);
    return window.subarray(0, next);
  }

  end(): Buffer {
    this.#maskWindow(this.#held, this.#resumption, Infinity, MAX_LEVELS);
    return this.#held;
  }

  /** Masks in place. `next` is the offset at which the next window starts. */
  #maskWindow(bytes: Buffer, [resumesAt, ...deeper]: Resumption, next: number, levels: number): Resumption {
    // Outlook's .msg files hold their headers in UTF-16.
    if (bytes.includes(0)) this.#maskAs('utf16le', bytes);
    const text = this.#maskAs('latin1', bytes);
    let resumption: Resumption | undefined;
    for (const { start, text: base64 } of levels ? base64In(text, resumesAt) : []) {
      const cut = resumption ? undefined : cutIn(base64, Math.max(0, next - start));
      // The added digits keep every bit of a last group that the window has cut short.
      const decoded = Buffer.from(`${base64}AAA`, 'base64');
      const changes = this.#changes;
      const inner = this.#maskWindow(decoded, start === resumesAt ? deeper : [], cut?.bytes ?? Infinity, levels - 1);
      if (cut) resumption = [start + cut.offset - next, ...inner];
      if (this.#changes === changes) continue;
      const digits = decoded.toString('base64');
      let end = 0;
      const inSameLines = base64.replace(/[^\r\n]+/g, ({ length }) => digits.slice(end, (end += length)));
      bytes.write(inSameLines, start, 'latin1');
    }
    return resumption ?? [];
  }

  #maskAs(encoding: 'latin1' | 'utf16le', bytes: Buffer): string {
    const text = bytes.toString(encoding);
    const masked = this.#mask(text);
    if (masked === text) return text;
    this.#changes++;
    bytes.write(masked, encoding);
    return masked;
  }
}

/** A token is 128 bits in base 32. With a "+" and a folder name of 37 characters, that fills the 64 of a local part. */
const TOKEN_LENGTH = 26;
const MESSAGE_ID_PREFIX = 'ask.';

/** What comes before a token: in a Message-ID, or as the "+" of an address in text, a link, HTML or quoted-printable. */
const PREFIXES = [MESSAGE_ID_PREFIX, '+', '%2b', '%252b', '&#43;', '&#x2b;', '=2b'];
/** A quote or quoted-printable may wrap it anywhere. */
const LINE_BREAK = '(?:=?\\r?\\n[> ]{0,20})?';
const PREFIX = PREFIXES.map((prefix) => prefix.replace(/./g, '[$&]').replaceAll('][', `]${LINE_BREAK}[`)).join('|');
/** The lookahead keeps out base64, in which every few megabytes something would pass for a token by chance. */
const TOKEN = new RegExp(`(${PREFIX})((?:${LINE_BREAK}[0-9a-v]){${TOKEN_LENGTH}})(?!${LINE_BREAK}[0-9a-z+/])`, 'gi');

/** Masks whatever has the form of a 128-bit token. It is for processes that must not hold the key. */
export const maskPossibleTokens = (text: string): string =>
  text.replace(TOKEN, (whole, prefix: string, token: string) =>
    /^[^0-9a-v]*[0-7]/i.test(token) ? masked(prefix, token) : whole,
  );

const masked = (prefix: string, token: string): string => prefix + token.replace(/[0-9a-v]/gi, 'x');

class TokenKey {
  readonly #cipher: Cipheriv;
  readonly #decipher: Decipheriv;

  constructor(secret: string, purpose: string) {
    const key = Buffer.from(hkdfSync('sha256', secret, '', `buckslip ${purpose}`, 32));
    // On single blocks that never repeat, ECB is the bare permutation, and keeps no state between calls.
    this.#cipher = createCipheriv('aes-256-ecb', key, null).setAutoPadding(false);
    this.#decipher = createDecipheriv('aes-256-ecb', key, null).setAutoPadding(false);
  }

  seal(id: string): string {
    const block = this.#cipher.update(bytesOfId(id));
    return BigInt(`0x${block.toString('hex')}`)
      .toString(32)
      .padStart(TOKEN_LENGTH, '0');
  }

  /** Gives undefined unless the token deciphers to a version 7 UUID from before 2109, which random text seldom does. */
  open(token: string): string | undefined {
    // Ten digits are 50 bits, which a number holds exactly.
    const digits = (start: number, end: number) => BigInt(parseInt(token.slice(start, end), 32));
    const value = (digits(0, 6) << 100n) | (digits(6, 16) << 50n) | digits(16, 26);
    if (value >> 128n) return undefined;
    const bytes = this.#decipher.update(Buffer.from(value.toString(16).padStart(32, '0'), 'hex'));
    const isId = bytes.readUInt8(0) < 0x04 && bytes.readUInt8(6) >> 4 === 7 && bytes.readUInt8(8) >> 6 === 2;
    return isId ? idOfBytes(bytes) : undefined;
  }
}

/**
 * A reply token is the id of one outgoing mail, enciphered with the server's secret. So it is random to everyone
 * else, and the database, which holds only ids, gives nobody a token.
 */
export class ReplyTokens {
  readonly #forAddress: TokenKey;
  readonly #forMessageId: TokenKey;

  constructor(secret: string) {
    this.#forAddress = new TokenKey(secret, 'reply address');
    this.#forMessageId = new TokenKey(secret, 'message id');
  }

  replyAddress(id: string, folder: string, domain: string): string {
    return `${folder}+${this.#forAddress.seal(id)}@${domain}`;
  }

  messageId(id: string, domain: string): string {
    return `<${MESSAGE_ID_PREFIX}${this.#forMessageId.seal(id)}@${domain}>`;
  }

  /** The ids of the outgoing mail whose tokens may be in this text. */
  idsIn(text: string): string[] {
    const ids: string[] = [];
    this.#mask(text, ids);
    return ids;
  }

  idsInBytes(bytes: Buffer): string[] {
    const ids: string[] = [];
    const masking = this.#masking(ids);
    for (const slice of slicesOf(bytes)) masking.push(slice);
    masking.end();
    return ids;
  }

  mask(text: string): string {
    return this.#mask(text);
  }

  /** Gives the same bytes with only the tokens changed. */
  maskBytes(bytes: Buffer): Buffer {
    return Buffer.concat([...filtered(this.#masking(), [bytes])]);
  }

  /** Like `maskBytes`, but a slice at a time, so that other work gets a turn in between. */
  maskStream(chunks: Chunks): AsyncIterable<Buffer> {
    return filteredStream(this.#masking(), chunks);
  }

  async maskFile(file: Buffer): Promise<Buffer> {
    const masked = Buffer.alloc(file.length);
    let end = 0;
    for await (const slice of this.maskStream([file])) end += slice.copy(masked, end);
    return masked;
  }

  #masking(found?: string[]): MaskingFilter {
    return new MaskingFilter((text) => this.#mask(text, found));
  }

  #mask(text: string, found?: string[]): string {
    return text.replace(TOKEN, (whole, prefix: string, token: string) => {
      const key = prefix.endsWith('.') ? this.#forMessageId : this.#forAddress;
      const id = key.open(token.replace(/[^0-9a-v]/gi, ''));
      if (!id) return whole;
      found?.push(id);
      return masked(prefix, token);
    });
  }
}
