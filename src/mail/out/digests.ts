import type { Notice } from '../../model/letter.ts';
import { newId } from '../../runtime/crypto.ts';
import { lockWaitingNotices, putInDigest, sendAlone, type DigestNotice } from '../../store/outbox/lanes.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import { Writes } from '../../store/commit.ts';
import type { MailParts } from '../parts.ts';

/** What does not fit goes in the next digest. Most servers take mail of this size. */
const MOST = { notices: 200, bytes: 10 * 2 ** 20 };

const sizeOf = ({ text = '', html = '', attachments = [] }: Notice): number =>
  attachments.reduce((sum, { size }) => sum + size, text.length + html.length);

function thoseThatFit(notices: DigestNotice[]): DigestNotice[] {
  let bytes = 0;
  return notices.filter(({ letter }, index) => (bytes += sizeOf(letter)) <= MOST.bytes || index === 0);
}

/** One transaction, so a crash leaves each notice either waiting or in exactly one digest. */
function gather({ db, clock, domain }: MailParts, person: string): Promise<boolean> {
  return db.transaction(async (trx) => {
    const now = new Date(clock());
    const notices = thoseThatFit(await lockWaitingNotices(trx, person, now, MOST));
    const [first] = notices;
    if (!first?.dueAt || first.dueAt > now) return false;
    if (notices.length === 1) {
      await sendAlone(trx, first, now);
      return true;
    }

    const [id, at, writes] = [newId(), now.toISOString(), new Writes()];
    const isOneFolder = notices.every(({ folder }) => folder === first.folder);
    const { folder, sender } = isOneFolder ? first : { folder: null, sender: `postmaster@${domain}` };
    // It holds none of their words, so erasing an item need not know of it.
    const letter: Notice = { kind: 'notice', to: [person], subject: `Digest of ${notices.length} notices` };
    writes.add('letters', { id, itemId: null, folder, sender, letter, extras: { isDigest: true }, at, dueAt: at });
    await writes.commit(trx);
    await putInDigest(trx, notices, id);
    return true;
  });
}

/** For each of these notices, which have fallen due, gathers all that wait for the same person. */
export async function gatherDigests(parts: MailParts, due: OutboxMessage[]): Promise<void> {
  for (const person of new Set(due.flatMap(({ letter }) => letter.to))) while (await gather(parts, person));
}
