import type { Changes, Details } from '../../model/audit.ts';
import { changeOfList, changeOfValue } from '../../model/changes.ts';
import { inTimeSlices } from '../../runtime/clock.ts';
import { pagesOfChain, type StoredLink } from '../../store/audit/entries.ts';
import { messagesOfItems, type History, type LongHistory } from '../../store/audit/histories.ts';
import type { Db } from '../../store/sql.ts';
import type { Job } from './protocol.ts';
import { omitted } from './report.ts';

/** A history is replayed in memory. */
const MAX_HISTORY_BYTES = 64 * 2 ** 20;

/** Version 0.1 recorded every value whole, however large it was and however little of it changed. */
function byPath({ fields, attachments, ...parts }: Changes): Changes {
  const changes: Changes = { ...parts, attachments, fields: fields && { ...fields } };
  if (attachments && 'from' in attachments) {
    changes.attachments = changeOfList(attachments.from as unknown[], attachments.to as unknown[]);
  }
  for (const [name, change] of Object.entries(fields ?? {})) {
    if (changes.fields && 'from' in change) changes.fields[name] = changeOfValue(change.from, change.to) ?? change;
  }
  return changes;
}

/** The result no longer has the hash of the entry, which a replay does not check. */
function compacted(link: StoredLink): StoredLink {
  if (link.details === null) return link;
  const { changes, ownChanges, ...details } = JSON.parse(link.details) as Details;
  const compact = { ...details, changes: changes && byPath(changes), ownChanges: ownChanges && byPath(ownChanges) };
  return { ...link, details: JSON.stringify(compact) };
}

/** Reads a history that is too large for one statement, a page at a time, and keeps only what a replay needs. */
export async function jobForLongHistory(db: Db, { item, text, length, mailBytes }: LongHistory): Promise<Job> {
  const why = `Its audit trail and mail are larger than ${MAX_HISTORY_BYTES / 2 ** 20} MB.`;
  const skipped = { verdict: omitted({ type: 'skipped', item: item.id, subject: item.subject, why }) };
  const links: History['links'] = [];
  let bytes = mailBytes;
  for await (const page of pagesOfChain(db, item.id, length)) {
    for await (const stored of inTimeSlices(page)) {
      const link = compacted(stored);
      if ((bytes += link.details?.length ?? 0) > MAX_HISTORY_BYTES) return skipped;
      links.push(link);
    }
  }
  return { history: { item, text, links, messages: await messagesOfItems(db, [item.id]) } };
}
