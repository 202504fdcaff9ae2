import { asciiDomain, domainOf } from '../../../model/address.ts';
import { storableText } from '../../../model/json.ts';
import type { Arrival, SenderEvidence } from '../../../model/message.ts';
import { Head } from '../../mime/head.ts';
import { unverified, verified, type DnsResolver, type SenderCheck, type SenderPolicy } from './policy.ts';
import { checkRelay } from './relay.ts';

interface Message {
  raw: Buffer;
  from: string | null;
}

/** A signature covers one of each, so a second could change what the message says (RFC 6376 §8.15). */
const SINGLE_FIELDS = ['from', 'subject', 'content-type', 'content-transfer-encoding'];
const MAX_DETAIL_LENGTH = 500;

/** Checks that the message comes from its From address. Bad mail or DNS leaves it unverified, and never throws. */
export async function verifySender(
  message: Message,
  arrival: Arrival,
  policy: SenderPolicy,
  resolver?: DnsResolver,
): Promise<SenderEvidence> {
  const result = await check(message, arrival, policy, resolver);
  return { mode: policy.mode, ...result, detail: storableText(result.detail.slice(0, MAX_DETAIL_LENGTH)) };
}

async function check(
  { raw, from }: Message,
  arrival: Arrival,
  policy: SenderPolicy,
  resolver: DnsResolver | undefined,
): Promise<SenderCheck> {
  // Whoever had the file could write any header, or play a signed message again.
  if (arrival.via === 'import') return unverified(`it was imported by ${arrival.by}`);
  if (from === null) return unverified('the mail does not have exactly one From address');
  if (policy.mode === 'token') return verified('senders are not checked in token mode');

  const head = new Head(raw);
  if (!head.complete) return unverified('the headers are too long to check');
  const doubled = SINGLE_FIELDS.find((name) => head.all(name).length > 1);
  if (doubled) return unverified(`the mail has more than one ${doubled} header`);
  const domain = asciiDomain(domainOf(from));
  if (!domain) return unverified('the From address has no valid domain');

  if (policy.mode === 'relay') return checkRelay(head, from, arrival, policy);
  const { checkDmarc } = await import('./dmarc.ts');
  return checkDmarc({ raw, head, domain }, arrival, resolver);
}
