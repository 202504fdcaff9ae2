import type { Arrival } from '../../../model/message.ts';
import type { Head } from '../mime/head.ts';
import { alignmentFor } from './alignment.ts';
import { checkDkim } from './dkim.ts';
import { withinDnsBudget, type DnsResolver } from './dns.ts';
import { unverified, type Verdict } from './policy.ts';
import { checkSpf } from './spf.ts';

/** Aligned DKIM or aligned SPF (RFC 7489 §4.2), whether or not the domain publishes a policy. */
export function checkDmarc(
  message: { raw: Buffer; head: Head; domain: string },
  arrival: Arrival,
  resolver: DnsResolver | undefined,
): Promise<Verdict> {
  const { raw, head, domain } = message;
  return withinDnsBudget(resolver, async (resolve) => {
    const aligned = await alignmentFor(domain, resolve).catch(() => undefined);
    if (!aligned) return unverified(`the DMARC record of ${domain} met a temporary DNS failure`);
    // mailauth throws on some malformed signatures, and SPF may still pass.
    const dkim = await checkDkim(raw, head, aligned.dkim, resolve).catch(() => unverified('DKIM is malformed'));
    if (dkim.verified) return dkim;
    const spf = await checkSpf(head, arrival, aligned.spf, resolve);
    return spf.verified ? spf : unverified(`${dkim.detail}; ${spf.detail}`);
  });
}
