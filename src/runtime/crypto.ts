// Hashes, ids, and the enciphering of stored secrets.
import { createCipheriv, createDecipheriv, hash, hkdfSync, randomBytes, randomUUID } from 'node:crypto';

export const sha256 = (data: string | Buffer): string => hash('sha256', data);

let lastMs = 0;
let counter = 0;
let start = '';

/**
 * A version 7 UUID with a counter (RFC 9562 §6.2), so that ids sort in order of making. The rest comes from
 * `randomUUID`, whose pool of entropy makes this several times quicker than a call to the system for each.
 */
export function newId(): string {
  const now = Date.now();
  if (now > lastMs || counter === 0xfff) {
    [lastMs, counter] = [Math.max(now, lastMs + 1), 0];
    const time = lastMs.toString(16).padStart(12, '0');
    start = `${time.slice(0, 8)}-${time.slice(8)}-`;
  } else counter++;
  return `${start}${(0x7000 + counter).toString(16)}${randomUUID().slice(18)}`;
}

const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];

/** The database stores this, so that a start with another secret is noticed. */
export const fingerprintOf = (secret: string): string => sha256(`buckslip fingerprint ${secret}`);

/** Enciphers what must be stored and read again, such as a mailbox's password. The key is not in the database. */
export class Vault {
  readonly #key: Buffer;

  constructor(secret: string) {
    this.#key = Buffer.from(hkdfSync('sha256', secret, '', 'buckslip stored secrets', 32));
  }

  seal(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#key, nonce);
    return Buffer.concat([nonce, cipher.update(text), cipher.final(), cipher.getAuthTag()]).toString('base64url');
  }

  open(sealed: string): string {
    const bytes = Buffer.from(sealed, 'base64url');
    const cipher = createDecipheriv(CIPHER, this.#key, bytes.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
    cipher.setAuthTag(bytes.subarray(-TAG_BYTES));
    return Buffer.concat([cipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), cipher.final()]).toString();
  }
}
