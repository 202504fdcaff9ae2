import { domainToUnicode } from 'node:url';
import { domainOf } from '../model/address.ts';

/** An address in normal form and, where its domain is international, also as people write it. */
export function spellingsOf(address: string): string[] {
  const domain = domainOf(address);
  const unicode = domain.includes('xn--') && domainToUnicode(domain);
  return unicode ? [address, address.slice(0, -domain.length) + unicode] : [address];
}
