import { createPrivateKey, createPublicKey, generateKeyPair, type KeyObject } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import DKIM from 'nodemailer/lib/dkim';
import { domainOf, normalAddress } from '../../../model/address.ts';
import { own } from '../../../model/json.ts';
import type { Finding } from '../../../model/problem.ts';
import { pointerStep } from '../../../model/schema.ts';
import type { Composed } from '../compose/compose.ts';
import { DNS_NAME, type DkimKeys } from './configuration.ts';

/** RFC 8301 §3.2: at least 1024 bits, and better 2048. Verifiers need not take more than 4096. */
const BITS = { least: 1024, made: 2048, most: 4096 };
/** A name that is listed twice also signs that there is no further such field (RFC 6376 §8.15). */
const ONCE_ONLY = 'From:To:Cc:Reply-To:Subject:Date:Message-ID:Content-Type';
const SIGNED = `${ONCE_ONLY}:${ONCE_ONLY}:MIME-Version:Content-Transfer-Encoding:In-Reply-To:References:Auto-Submitted`;
const IS_DOMAIN = new RegExp(`^${DNS_NAME}$`);

function isUsable(pem: string): boolean {
  try {
    const { asymmetricKeyType, asymmetricKeyDetails } = createPrivateKey(pem);
    const bits = asymmetricKeyDetails?.modulusLength ?? 0;
    return asymmetricKeyType === 'rsa' && bits >= BITS.least && bits <= BITS.most;
  } catch {
    return false;
  }
}

export function* dkimFindings(keys: DkimKeys): Generator<Finding> {
  for (const [domain, { privateKey }] of Object.entries(keys)) {
    const path = `/dkim${pointerStep(domain.slice(0, 254))}`;
    if (domain.length > 253 || !IS_DOMAIN.test(domain)) yield { path, message: 'must be a domain in lower-case ASCII' };
    if (privateKey === undefined || isUsable(privateKey)) continue;
    const message = `must be an RSA key of ${BITS.least} to ${BITS.most} bits, as PEM with no passphrase`;
    yield { path: `${path}/privateKey`, message };
  }
}

/** Fills in the keys that were left out. A selector keeps its key, which may be in the DNS already. */
export async function withPrivateKeys(keys: DkimKeys, inUse: DkimKeys[]): Promise<DkimKeys> {
  const filled = Object.entries(keys).map(async ([domain, { selector, privateKey }]) => {
    const known = inUse.map((other) => own(other, domain)).find((key) => key?.selector === selector);
    return [domain, { selector, privateKey: privateKey ?? known?.privateKey ?? (await newKey()) }] as const;
  });
  return Object.fromEntries(await Promise.all(filled));
}

async function newKey(): Promise<string> {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: BITS.made });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

/** Signs mail with the key of its sender's domain, or of the nearest domain above that. */
export class Signer {
  readonly #keys: { domainName: string; keySelector: string; privateKey: KeyObject }[];

  constructor(keys: DkimKeys) {
    this.#keys = Object.entries(keys)
      .map(([domainName, { selector, privateKey = '' }]) => ({
        domainName,
        keySelector: selector,
        privateKey: createPrivateKey(privateKey),
      }))
      .sort((a, b) => b.domainName.length - a.domainName.length);
  }

  /** The TXT records to publish (RFC 6376 §3.6.1). */
  records(): { name: string; value: string }[] {
    return this.#keys.map(({ domainName, keySelector, privateKey }) => {
      const publicKey = createPublicKey(privateKey).export({ type: 'spki', format: 'der' }).toString('base64');
      return { name: `${keySelector}._domainkey.${domainName}`, value: `v=DKIM1; k=rsa; p=${publicKey}` };
    });
  }

  async sign({ from, raw }: Composed): Promise<Buffer> {
    const key = this.#keys.find(({ domainName }) => `.${domainOf(normalAddress(from))}`.endsWith(`.${domainName}`));
    return key ? buffer(new DKIM({ ...key, headerFieldNames: SIGNED }).sign(raw)) : raw;
  }
}
