import type { Arrival } from '../../../model/message.ts';
import { asciiDomain, domainOf, normalAddress } from '../../../model/address.ts';
import type { Head } from '../../mime/head.ts';
import { isWithin } from '../../../runtime/networks.ts';
import { unverified, verified, type RelayPolicy, type Verdict } from './policy.ts';
import { hasSpfResult, parseResults, type MethodResult } from './results.ts';

/** Takes the word of the mail host in front of us, which checked the sender. */
export function checkRelay(head: Head, from: string, arrival: Arrival, policy: RelayPolicy): Verdict {
  if (arrival.via === 'smtp' && !isWithin(arrival.ip, policy.trustedRelays)) {
    return unverified(`${arrival.ip} is not a trusted relay`);
  }
  // IMAP lets whoever uses a mailbox put a message there that no host has seen, with any headers.
  if (arrival.via === 'imap' && !arrival.trusted) return unverified(`the source ${arrival.source} is not trusted`);
  const tenant = policy.microsoftTenant?.toLowerCase();
  if (tenant) {
    // Every tenant sends from the same addresses, so those alone prove nothing.
    if (exchangeStamp(head, 'id') !== tenant)
      return unverified('the mail did not come through our Microsoft 365 tenant');
    if (isFromHostedMailbox(head)) return verified(`sent from a mailbox of Microsoft 365 tenant ${tenant}`);
  }

  // Any header further down may be the sender's own (RFC 8601 §7.1).
  const [header] = head.all('authentication-results');
  if (header === undefined) return unverified('the relay added no Authentication-Results header');
  const parsed = parseResults(header);
  if (!parsed) return unverified('the first Authentication-Results header is malformed');
  const { authservId, results } = parsed;
  const names = [policy.authservId?.toLowerCase(), ...(tenant ? [null, 'mx.microsoft.com'] : [])];
  if (!names.includes(authservId)) {
    return unverified(
      `the first Authentication-Results header is from ${authservId ?? 'an unnamed server'}, not our relay`,
    );
  }
  return judgeDmarc(results, from, authservId ?? 'Microsoft 365');
}

const exchangeStamp = (head: Head, name: string): string | undefined =>
  head.only(`x-ms-exchange-crosstenant-${name}`)?.toLowerCase();

/** Left by a rule or a forwarding address, which send from a hosted mailbox what somebody else wrote. */
const FORWARDING_FIELDS = ['resent-from', 'x-ms-exchange-inbox-rules-loop', 'x-ms-exchange-forwardingloop'];

/** Mail from a signed-in user of the tenant, which Microsoft 365 puts to no DMARC check. */
const isFromHostedMailbox = (head: Head): boolean =>
  exchangeStamp(head, 'authas') === 'internal' &&
  exchangeStamp(head, 'fromentityheader') === 'hosted' &&
  !FORWARDING_FIELDS.some((name) => head.has(name)) &&
  !hasSpfResult(head);

function judgeDmarc(results: MethodResult[], from: string, relay: string): Verdict {
  // A relay that fails to quote a sender's text can be made to write a second result, but not to drop its own.
  const [dmarc, ...others] = results.filter(({ method }) => method === 'dmarc');
  if (!dmarc || others.length > 0) return unverified(`${relay} gave ${dmarc ? 'more than one' : 'no'} DMARC result`);
  if (dmarc.result !== 'pass') return unverified(`${relay} reported dmarc=${dmarc.result}`);

  const domain = asciiDomain(domainOf(from));
  const checked = dmarc.properties.filter(([name]) => name === 'header.from').map(([, value]) => value);
  return checked.length > 0 && checked.every((value) => normalAddress(value) === from || asciiDomain(value) === domain)
    ? verified(`${relay} reported dmarc=pass for ${domain}`)
    : unverified(`${relay} reported dmarc=pass, but not for ${domain}`);
}
