import type { LookupAddress, LookupOptions } from 'node:dns';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { isWithin } from '../runtime/networks.ts';

/** The only part of IPv6 that is given out for the internet (RFC 4291 §2.4, RFC 3587). */
const GLOBAL_UNICAST = ['2000::/3'];
/** Azure's machines reach their host at this address, which is in no special range. */
const PLATFORM_ADDRESSES = ['168.63.129.16'];
const REMEDY = 'To allow it, name it in BUCKSLIP_WEBHOOK_NETWORKS.';

export class ForbiddenAddress extends Error {}

function isPublic(ip: string): boolean {
  const address = ipaddr.process(ip);
  if (address.range() !== 'unicast' || isWithin(ip, PLATFORM_ADDRESSES)) return false;
  return address.kind() === 'ipv4' || isWithin(ip, GLOBAL_UNICAST);
}

/** Why a call may not go to this address, if it may not. */
export function addressFault(ip: string, protocol: string, networks: string[]): string | undefined {
  if (isWithin(ip, networks)) return undefined;
  if (!isPublic(ip)) return `${ip} is not a public address. ${REMEDY}`;
  return protocol === 'https:' ? undefined : `Plain http to ${ip} is not allowed. Use https.`;
}

/** What can be said against a URL before its name is looked up. */
export function urlFault(text: string, networks: string[]): string | undefined {
  if (!URL.canParse(text)) return 'It must be a whole URL, such as https://example.com/hook.';
  const { protocol, username, password, hostname } = new URL(text);
  if (protocol !== 'https:' && protocol !== 'http:') return 'It must begin with https://.';
  if (username || password) return 'It cannot hold a name or a password. The signature shows who is calling.';
  // Node.js connects to an address without a lookup, so it is judged here.
  const host = hostname.replace(/^\[|\]$/g, '');
  if (isIP(host)) return addressFault(host, protocol, networks);
  return protocol === 'http:' && networks.length === 0 ? 'Plain http is not allowed. Use https.' : undefined;
}

export type Resolve = (host: string, options: LookupOptions & { all: true }) => Promise<LookupAddress[]>;

/** A socket gets only the addresses that pass, so a name cannot change its meaning between the check and the call. */
export function guardedLookup(resolve: Resolve, protocol: string, networks: string[]): LookupFunction {
  async function allowed(host: string, options: LookupOptions): Promise<[LookupAddress, ...LookupAddress[]]> {
    const found = await resolve(host, { ...options, all: true });
    const faults = found.map(({ address }) => addressFault(address, protocol, networks));
    const [first, ...others] = found.filter((_, index) => !faults[index]);
    if (!first) throw new ForbiddenAddress(`${host}: ${faults[0]}`);
    return [first, ...others];
  }
  return (host, options, done) => {
    allowed(host, options).then(
      (all) => (options.all ? done(null, all) : done(null, all[0].address, all[0].family)),
      (error: Error) => done(error, []),
    );
  };
}
