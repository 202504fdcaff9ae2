import { sha256 } from '../runtime/hash.ts';
import { chainsCutShort, linksByChain, type StoredLink } from '../store/audit.ts';
import type { Db } from '../store/sql.ts';
import { hashOf } from './chain.ts';

const MOST_PROBLEMS = 100;

export interface AuditProblem {
  chain: string;
  position: number;
  seq?: number;
  message: string;
}

function faultIn(link: StoredLink, before: StoredLink | undefined): string | undefined {
  if (link.position !== (before?.position ?? 0) + 1) return 'The entry before this one is missing.';
  if (link.hash !== hashOf(link, before?.hash ?? null)) return 'This entry was changed.';
  if (link.details === null || sha256(link.details) !== link.detailsHash) return 'Its details were changed.';
  return before && link.seq < before.seq ? 'This entry is out of order.' : undefined;
}

/** Works out every hash again, in flat memory, and checks that each chain ends where its item says. */
export async function verifyAudit(db: Db): Promise<{ ok: boolean; entries: number; problems: AuditProblem[] }> {
  const problems: AuditProblem[] = [];
  let entries = 0;
  let last: StoredLink | undefined;
  for await (const links of linksByChain(db)) {
    for (const link of links) {
      const { chain, position, seq } = link;
      const message = faultIn(link, last?.chain === chain ? last : undefined);
      if (message && problems.length < MOST_PROBLEMS) problems.push({ chain, position, seq, message });
      last = link;
    }
    entries += links.length;
  }
  for (const { chain, length } of await chainsCutShort(db, MOST_PROBLEMS - problems.length)) {
    problems.push({ chain, position: length, message: 'The chain should end with this entry, and does not.' });
  }
  return { ok: problems.length === 0, entries, problems };
}
