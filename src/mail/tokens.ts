import { createCipheriv, createDecipheriv, hkdfSync, type Cipher, type Decipher } from 'node:crypto';
import { parse as bytesOfId, stringify as idOfBytes } from 'uuid';

/** 128 bits in base 32. With a folder name of 37 characters and the "+", that fills the 64 of a local part. */
const TOKEN_LENGTH = 26;
const MESSAGE_ID_PREFIX = 'ask.';

/** As it stands in an address, a Message-ID or a mailto: link, even where a quote or quoted-printable has wrapped it. */
const LINE_BREAK = '(?:=?\\r?\\n[> ]{0,20})?';
const TOKEN = new RegExp(`(\\+|%2b|ask\\.)((?:${LINE_BREAK}[0-9a-v]){${TOKEN_LENGTH}})`, 'gi');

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

  /** Nearly everything that is no token of ours fails to come out as a version 7 UUID of this millennium. */
  open(token: string): string | undefined {
    const value = token.split('').reduce((sum, digit) => sum * 32n + BigInt(parseInt(digit, 32)), 0n);
    if (value >> 128n) return undefined;
    const bytes = this.#decipher.update(Buffer.from(value.toString(16).padStart(32, '0'), 'hex'));
    const isId = bytes.readUInt8(0) < 0x20 && bytes.readUInt8(6) >> 4 === 7 && bytes.readUInt8(8) >> 6 === 2;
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
    return Array.from(text.matchAll(TOKEN), ([, lead = '', token = '']) => this.#open(lead, token) ?? []).flat();
  }

  mask(text: string): string {
    return text.replace(TOKEN, (whole, lead: string, token: string) =>
      this.#open(lead, token) ? lead + token.replace(/[0-9a-v]/gi, 'x') : whole,
    );
  }

  /** Byte for byte the same, but for the tokens. */
  maskBytes(bytes: Buffer): Buffer {
    return Buffer.from(this.mask(bytes.toString('latin1')), 'latin1');
  }

  #open(lead: string, token: string): string | undefined {
    const key = lead.toLowerCase() === MESSAGE_ID_PREFIX ? this.#forMessageId : this.#forAddress;
    return key.open(token.replace(/[^0-9a-v]/gi, ''));
  }
}
