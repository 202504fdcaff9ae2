import { createCipheriv, createDecipheriv, hkdfSync, type Cipheriv, type Decipheriv } from 'node:crypto';
import { parse as bytesOfId, stringify as idOfBytes } from 'uuid';
import { filtered, filteredStream, slicesOf, type Chunks } from '../runtime/bytes.ts';
import { Masking } from './masking.ts';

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

/** For a process that must hold no key: it masks whatever has the form of a token, of 128 bits and no more. */
export const maskPossibleTokens = (text: string): string =>
  text.replace(TOKEN, (whole, lead: string, token: string) =>
    /^[^0-9a-v]*[0-7]/i.test(token) ? masked(lead, token) : whole,
  );

const masked = (lead: string, token: string): string => lead + token.replace(/[0-9a-v]/gi, 'x');

class Key {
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

  constructor(secret: string) {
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
    const masking = this.#masking(ids);
    for (const slice of slicesOf(bytes)) masking.push(slice);
    masking.end();
    return ids;
  }

  mask(text: string): string {
    return this.#mask(text);
  }

  /** Byte for byte the same, but for the tokens. */
  maskBytes(bytes: Buffer): Buffer {
    return Buffer.concat([...filtered(this.#masking(), [bytes])]);
  }

  /** As `maskBytes`, a slice at a time, with turns for other work in between. */
  maskStream(chunks: Chunks): AsyncIterable<Buffer> {
    return filteredStream(this.#masking(), chunks);
  }

  maskFiles(files: Buffer[]): Promise<Buffer[]> {
    return Promise.all(files.map((file) => this.maskFile(file)));
  }

  async maskFile(file: Buffer): Promise<Buffer> {
    const masked = Buffer.alloc(file.length);
    let end = 0;
    for await (const slice of this.maskStream([file])) end += slice.copy(masked, end);
    return masked;
  }

  #masking(found?: string[]): Masking {
    return new Masking((text) => this.#mask(text, found));
  }

  #mask(text: string, found?: string[]): string {
    return text.replace(TOKEN, (whole, lead: string, token: string) => {
      const key = lead.endsWith('.') ? this.#forMessageId : this.#forAddress;
      const id = key.open(token.replace(/[^0-9a-v]/gi, ''));
      if (!id) return whole;
      found?.push(id);
      return masked(lead, token);
    });
  }
}
