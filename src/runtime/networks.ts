import { BlockList, isIP } from 'node:net';
import { domainToUnicode } from 'node:url';
import { domainOf } from '../model/address.ts';

const familyOf = (ip: string) => (isIP(ip) === 6 ? 'ipv6' : 'ipv4');

function parseNetwork(network: string): { address: string; prefix: number } | undefined {
  const [, address = '', prefix] = /^([^/%]+)(?:\/(\d{1,3}))?$/.exec(network) ?? [];
  const bits = isIP(address) === 6 ? 128 : 32;
  return isIP(address) && Number(prefix ?? bits) <= bits ? { address, prefix: Number(prefix ?? bits) } : undefined;
}

/** Says what is wrong with a list of trusted relays, if anything is. */
export function trustedRelaysFault(networks: string[]): string | undefined {
  for (const network of networks) {
    const parsed = parseNetwork(network);
    if (!parsed) return `"${network}" is neither an IP address nor a range such as 192.0.2.0/24`;
    if (parsed.prefix === 0)
      return `"${network}" would let anyone vouch for any sender; name the relay's own addresses`;
  }
  return undefined;
}

/** An IPv4 address matches in its mapped form too (`::ffff:192.0.2.1`), as a dual-stack listener reports it. */
export function isWithin(ip: string, networks: string[]): boolean {
  const list = new BlockList();
  for (const { address, prefix } of networks.flatMap((network) => parseNetwork(network) ?? [])) {
    list.addSubnet(address, prefix, familyOf(address));
  }
  return list.check(ip, familyOf(ip));
}

/** An address in normal form and, where its domain is international, also as people write it. */
export function spellingsOf(address: string): string[] {
  const domain = domainOf(address);
  const unicode = domain.includes('xn--') && domainToUnicode(domain);
  return unicode ? [address, address.slice(0, -domain.length) + unicode] : [address];
}
