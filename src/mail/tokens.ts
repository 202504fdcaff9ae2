import { createCipheriv, createDecipheriv, hkdfSync, type Cipher, type Decipher } from 'node:crypto';
import { parse as bytesOfId, stringify as idOfBytes } from 'uuid';
import { Turns } from '../runtime/turns.ts';
import { maskInThread } from './in/parser.ts';

/** 128 bits in base 32. With a folder name of 37 characters and the "+", that fills the 64 of a local part. */
const TOKEN_LENGTH = 26;
const MESSAGE_ID_PREFIX = 'ask.';

/** What comes before a token: in a Message-ID, or as the "+" of an address in text, a link, HTML or quoted-printable. */
const LEADS = [MESSAGE_ID_PREFIX, '+', '%2b', '%252b', '&#43;', '&#x2b;', '=2b'];
/** A quote or quoted-printable may wrap it anywhere. */
const LINE_BREAK = '(?:=?\\r?\\n[> ]{0,20})?';
const LEAD = LEADS.map((lead) => lead.replace(/./g, '[$&]').replaceAll('][', `]${LINE_BREAK}[`)).join('|');
/** The lookahead keeps out base64, in which every few megabytes something would pass for a token by chance. */
const TOKEN = new RegExp(`(${LEAD})((?:${LINE_BREAK}[0-9a-v]){${TOKEN_LENGTH}})(?!${LINE_BREAK}[0-9a-z+/])`, 'gi');
/** The body of a MIME part that may be in base64 (RFC 2045 §6.8). */
const BASE64_BODY = /(?<=\n\r?\n)[A-Za-z0-9+/]{36}[A-Za-z0-9+/\r\n]*/g;
/** Each level of enclosed mail may add one of base64. */
const MOST_LEVELS = 4;
/** Masking takes some 35 ms a megabyte, which no other work should have to wait for. */
const MOST_BYTES_IN_PLACE = 2 ** 20;

class Key {
  readonly #cipher: Cipher;
  readonly #decipher: Decipher;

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

  /** Nearly everything that is no token of ours fails to come out as a version 7 UUID from before the year 2109. */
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
  readonly #forAddress: Key;
  readonly #forMessageId: Key;
  readonly #secret: string;
  readonly #turns = new Turns();

  constructor(secret: string) {
    this.#secret = secret;
    this.#forAddress = new Key(secret, 'reply address');
    this.#forMessageId = new Key(secret, 'message id');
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
    this.#maskBytes(bytes, ids, MOST_LEVELS);
    return ids;
  }

  mask(text: string): string {
    return this.#mask(text, []);
  }

  /** Byte for byte the same, but for the tokens. */
  maskBytes(bytes: Buffer): Buffer {
    return this.#maskBytes(bytes, [], MOST_LEVELS);
  }

  /** `maskBytes` for the main thread: large files go to another, one call at a time. */
  async maskFiles(files: Buffer[]): Promise<Buffer[]> {
    const size = files.reduce((sum, { length }) => sum + length, 0);
    if (size <= MOST_BYTES_IN_PLACE) return files.map((file) => this.maskBytes(file));
    return this.#turns.take('thread', () => maskInThread(this.#secret, files));
  }

  async maskFile(file: Buffer): Promise<Buffer> {
    return (await this.maskFiles([file]))[0] as Buffer;
  }

  #mask(text: string, found: string[]): string {
    return text.replace(TOKEN, (whole, lead: string, token: string) => {
      const key = lead.endsWith('.') ? this.#forMessageId : this.#forAddress;
      const id = key.open(token.replace(/[^0-9a-v]/gi, ''));
      if (!id) return whole;
      found.push(id);
      return lead + token.replace(/[0-9a-v]/gi, 'x');
    });
  }

  #maskBytes(bytes: Buffer, found: string[], levels: number): Buffer {
    const text = this.#mask(bytes.toString('latin1'), found);
    const inDepth = levels ? text.replace(BASE64_BODY, (body) => this.#maskBase64(body, found, levels - 1)) : text;
    const masked = Buffer.from(inDepth, 'latin1');
    // Outlook's .msg files hold their headers in UTF-16.
    masked.write(this.#mask(masked.toString('utf16le'), found), 'utf16le');
    return masked;
  }

  /** The lines keep their lengths. */
  #maskBase64(body: string, found: string[], levels: number): string {
    const foundBefore = found.length;
    const masked = this.#maskBytes(Buffer.from(body, 'base64'), found, levels);
    if (found.length === foundBefore) return body;
    const encoded = masked.toString('base64');
    let end = 0;
    return body.replace(/[^\r\n]+/g, ({ length }) => encoded.slice(end, (end += length)).padEnd(length, '='));
  }
}
