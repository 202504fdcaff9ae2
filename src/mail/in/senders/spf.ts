import { spf } from 'mailauth/lib/spf/index.js';
import type { Arrival } from '../../../model/message.ts';
import { domainOf, isAddress } from '../../../model/address.ts';
import type { Head } from '../../mime/head.ts';
import { NOT_ALIGNED, type Alignment } from './alignment.ts';
import type { DnsResolver } from './dns.ts';
import { isWithin } from '../../../runtime/networks.ts';
import { unverified, verified, type Verdict } from './policy.ts';
import { hasSpfResult } from './results.ts';

const LOCAL_NETWORKS = ['127.0.0.0/8', '10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '::1', 'fc00::/7', 'fe80::/10'];

export async function checkSpf(
  head: Head,
  arrival: Arrival,
  alignment: Alignment,
  resolver: DnsResolver,
): Promise<Verdict> {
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
