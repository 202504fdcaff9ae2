import { getDomain } from 'tldts';
import { isMissingRecord, type DnsResolver } from './dns.ts';
import { asciiDomain } from './domains.ts';
import { parseTags } from './tags.ts';

/** Whether a domain that DKIM or SPF vouches for may speak for the From domain (RFC 7489 §3.1). */
export type Aligned = (domain: string) => boolean;

/** Private suffixes count, since two customers of one hosting service are strangers. */
const organisationOf = (domain: string): string => getDomain(domain, { allowPrivateDomains: true }) ?? domain;

/** Relaxed, unless the domain's DMARC record says strict. mailauth's own check ignores that. */
export async function alignmentFor(from: string, resolve: DnsResolver): Promise<{ dkim: Aligned; spf: Aligned }> {
  const organisation = organisationOf(from);
  let records = await dmarcRecords(from, resolve);
  if (records.length === 0 && organisation !== from) records = await dmarcRecords(organisation, resolve); // §6.6.3

  const aligned = (tag: string): Aligned =>
    records.some((record) => parseTags(record).get(tag) === 's')
      ? (domain) => asciiDomain(domain) === from
      : (domain) => organisationOf(asciiDomain(domain)) === organisation;
  return { dkim: aligned('adkim'), spf: aligned('aspf') };
}

async function dmarcRecords(domain: string, resolve: DnsResolver): Promise<string[]> {
  try {
    const records = await resolve(`_dmarc.${domain}`, 'TXT');
    return records.map((pieces) => [pieces].flat().join('')).filter((record) => /^v\s*=\s*DMARC1\b/i.test(record));
  } catch (error) {
    if (isMissingRecord(error)) return [];
    throw error;
  }
}
