import type { Arrival } from '../../../model/message.ts';
import type { Head } from '../../mime/head.ts';
import { Alignment } from './alignment.ts';
import { checkDkim } from './dkim.ts';
import { withinDnsBudget, type DnsResolver } from './dns.ts';
import { unverified, type Verdict } from './policy.ts';
import { checkSpf } from './spf.ts';

/** Aligned DKIM or aligned SPF (RFC 9989), whether or not the domain publishes a policy. */
export function checkDmarc(
  message: { raw: Buffer; head: Head; domain: string },
  arrival: Arrival,
  resolver: DnsResolver | undefined,
): Promise<Verdict> {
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
