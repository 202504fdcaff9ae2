import { dmarc } from 'mailauth/lib/dmarc/index.js';
import { getDomain } from 'tldts';
import { asciiDomain } from '../../../model/address.ts';
import type { DnsResolver } from './dns.ts';

export const NOT_ALIGNED = 'is not aligned with From';

const registeredDomain = (domain: string): string => getDomain(domain, { allowPrivateDomains: true }) ?? domain;

/** Decides whether a domain that DKIM or SPF vouches for may speak for the From domain (RFC 9989 §4.10.2). */
export class Alignment {
  readonly #from: string;
  readonly #resolver: DnsResolver;

  constructor(from: string, resolver: DnsResolver) {
    this.#from = from;
    this.#resolver = resolver;
  }

  /**
   * Needs no look-up, and is stricter than the RFC: a public suffix that publishes a DMARC record without `psd=y`
   * would otherwise let all its customers speak for each other.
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
