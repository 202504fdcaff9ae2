import { Readable } from 'node:stream';
import type { DKIMResult } from 'mailauth';
import { dkimVerify } from 'mailauth/lib/dkim/verify.js';
import { dmarc } from 'mailauth/lib/dmarc/index.js';
import { spf } from 'mailauth/lib/spf/index.js';
import { getDomain } from 'tldts';
import { asciiDomain, domainOf, isAddress } from '../../../model/address.ts';
import type { Arrival } from '../../../model/message.ts';
import { slicesOf } from '../../../runtime/bytes.ts';
import { isWithin } from '../../../runtime/networks.ts';
import { valueOf, type Field, type Head } from '../../mime/head.ts';
import { unverified, verified, withinDnsBudget, type DnsResolver, type SenderCheck } from './policy.ts';
import { hasSpfResult } from './relay.ts';

const NOT_ALIGNED = 'is not aligned with From';

const registeredDomain = (domain: string): string => getDomain(domain, { allowPrivateDomains: true }) ?? domain;

/** Decides whether a domain that DKIM or SPF vouches for may speak for the From domain (RFC 9989 §4.10.2). */
class Alignment {
  readonly #from: string;
  readonly #resolver: DnsResolver;

  constructor(from: string, resolver: DnsResolver) {
    this.#from = from;
    this.#resolver = resolver;
  }

  /**
   * Whether the domains share a registered domain, which needs no look-up. This is stricter than the RFC, by which a
   * public suffix that publishes a DMARC record without `psd=y` would let all its customers speak for each other.
   */
  isPossible(domain: string): boolean {
    return registeredDomain(asciiDomain(domain)) === registeredDomain(this.#from);
  }

  /** Says why the domain is not aligned, if it is not. The From domain itself always is, even with no DMARC record. */
  async fault(method: 'dkim' | 'spf', domain: string): Promise<string | undefined> {
    if (asciiDomain(domain) === this.#from) return undefined;
    if (!this.isPossible(domain)) return NOT_ALIGNED;
    const passed = method === 'dkim' ? { dkimDomains: [{ domain }] } : { spfDomains: [domain] };
    const outcome = await dmarc({ headerFrom: this.#from, resolver: this.#resolver, ...passed });
    const result = outcome && outcome.status.result;
    if (result === 'pass') return undefined;
    return result === 'temperror' ? 'met a temporary DNS failure in the search for a DMARC record' : NOT_ALIGNED;
  }
}

/** Each signature costs a look-up and a pass over the body (RFC 6376 §6.1 allows a limit). */
const MAX_SIGNATURES = 4;
/** mailauth's time grows with the square of this. Real mail has a few hundred. */
const MAX_HEADER_LINES = 1000;
/** RFC 8301 §3.2. */
const MIN_KEY_BITS = 1024;
/** RFC 8301 §3.1, RFC 8463. */
const STRONG_ALGORITHM = /^(?:rsa|ed25519)-sha256$/;

async function checkDkim(raw: Buffer, head: Head, alignment: Alignment, resolver: DnsResolver): Promise<SenderCheck> {
  const signatures = head.fields.filter(({ name }) => name === 'dkim-signature');
  if (signatures.length === 0) return unverified('no DKIM signature');
  const faults = signatures.map((signature) => faultOf(signature, alignment));
  const usable = signatures.filter((_, i) => !faults[i]).slice(0, MAX_SIGNATURES);
  if (usable.length === 0) return unverified([...new Set(faults)].slice(0, MAX_SIGNATURES).join('; '));

  // mailauth is shown the fields as we read them, less the seals and signatures that could not count anyway.
  const others = head.fields.filter(({ name }) => name !== 'dkim-signature' && !name.startsWith('arc-'));
  const block = `${[...usable, ...others].map(({ line }) => line).join('\r\n')}\r\n\r\n`;
  if (block.split('\n').length > MAX_HEADER_LINES) return unverified('the headers are too long to check DKIM');
  const chunks = [Buffer.from(block, 'latin1'), ...slicesOf(raw.subarray(head.bodyStart))];
  const message = Readable.from(chunks, { objectMode: false });
  const { results } = await dkimVerify(message, { resolver, minBitLength: MIN_KEY_BITS, rejectRsaSha1: true });

  const checks = await Promise.all(results.map((result) => judge(result, head, alignment)));
  return checks.find((check) => check.verified) ?? unverified(checks.map(({ detail }) => detail).join('; '));
}

/** The tags of a signature (RFC 6376 §3.2), in lower case and without spaces. */
function parseTags(list: string): Map<string, string> {
  const tags = list.toLowerCase().replace(/\s/g, '').split(';');
  return new Map(tags.map((tag) => [tag.split('=', 1).join(''), tag.slice(tag.indexOf('=') + 1)]));
}

/** Why a signature would prove too little even if it were good. */
function faultOf(signature: Field, alignment: Alignment): string | undefined {
  const tags = parseTags(valueOf(signature));
  const domain = tags.get('d') ?? '';
  if (!alignment.isPossible(domain)) return `DKIM by ${domain} ${NOT_ALIGNED}`;
  if (tags.has('l')) return `DKIM by ${domain} signs only part of the body (l=)`; // RFC 6376 §8.2
  if (!STRONG_ALGORITHM.test(tags.get('a') ?? '')) return `DKIM by ${domain} uses a weak algorithm`;
  return undefined;
}

async function judge(result: DKIMResult, head: Head, alignment: Alignment): Promise<SenderCheck> {
  const { status, signingDomain, selector } = result;
  // mailauth passes over a signature that lacks a tag, and may have read other tags than `faultOf` did.
  if (!signingDomain || result.canonBodyLengthLimited) return unverified('DKIM is malformed');
  const name = `DKIM by ${signingDomain}`;
  if (status.result === 'temperror') return unverified(`${name} met a temporary ${status.comment}`);
  if (status.policy?.['dkim-rules'] === 'weak-key')
    return unverified(`${name} has a key shorter than ${MIN_KEY_BITS} bits`);
  if (status.result !== 'pass') return unverified(`${name} failed: ${status.comment}`);
  if (status.testing) return unverified(`${name} has a key that is only being tested (t=y)`); // RFC 6376 §3.6.1
  const signed = (result.signingHeaders?.keys ?? '').toLowerCase().split(': ');
  const unsigned = ['from', 'subject'].find((field) => head.has(field) && !signed.includes(field));
  if (unsigned) return unverified(`${name} does not sign the ${unsigned} header`);
  const fault = await alignment.fault('dkim', signingDomain);
  return fault ? unverified(`${name} ${fault}`) : verified(`${name} (selector ${selector}) passed, aligned with From`);
}

const LOCAL_NETWORKS = ['127.0.0.0/8', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '::1', 'fc00::/7', 'fe80::/10'];

async function checkSpf(head: Head, arrival: Arrival, alignment: Alignment, resolver: DnsResolver) {
  // A company's own mail host is in its SPF record, and would lend a pass to every forgery that it passed on.
  if (arrival.via !== 'smtp' || isWithin(arrival.ip, LOCAL_NETWORKS) || hasSpfResult(head)) {
    return unverified('SPF does not count for relayed mail');
  }
  const { ip, helo, envelopeFrom: sender } = arrival;
  const domain = domainOf(sender);
  const fault = isAddress(sender) ? await alignment.fault('spf', domain) : NOT_ALIGNED;
  if (fault) return unverified(`the envelope sender ${fault}`);

  const { result } = (await spf({ ip, helo, sender, resolver })).status;
  if (result === 'pass') return verified(`SPF of ${domain} passed for ${ip}, aligned with From`);
  return unverified(
    `SPF of ${domain} ${result === 'temperror' ? 'met a temporary DNS failure' : `gave ${result} for ${ip}`}`,
  );
}

/** Aligned DKIM or aligned SPF (RFC 9989), whether or not the domain publishes a policy. */
export function checkDmarc(
  message: { raw: Buffer; head: Head; domain: string },
  arrival: Arrival,
  resolver: DnsResolver | undefined,
): Promise<SenderCheck> {
  const { raw, head, domain } = message;
  return withinDnsBudget(resolver, async (resolve) => {
    const alignment = new Alignment(domain, resolve);
    // mailauth throws on some malformed signatures, and SPF may still pass.
    const dkim = await checkDkim(raw, head, alignment, resolve).catch(() => unverified('DKIM is malformed'));
    if (dkim.verified) return dkim;
    const spf = await checkSpf(head, arrival, alignment, resolve);
    return spf.verified ? spf : unverified(`${dkim.detail}; ${spf.detail}`);
  });
}
