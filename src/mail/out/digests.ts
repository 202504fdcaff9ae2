import type { Notice } from '../../model/letter.ts';
import type { Clock } from '../../runtime/clock.ts';
import { newId } from '../../runtime/crypto.ts';
import { Writes } from '../../store/commit.ts';
import { lockWaitingNotices, putInDigest, sendAlone, type DigestNotice } from '../../store/outbox/lanes.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import type { Db } from '../../store/sql.ts';

interface DigestDeps {
  db: Db;
  clock: Clock;
  domain: string;
}

/** What does not fit goes in the next digest. Most servers take mail of this size. */
const MAX_DIGEST = { notices: 200, bytes: 10 * 2 ** 20 };

const sizeOf = ({ text = '', html = '', attachments = [] }: Notice): number =>
  attachments.reduce((sum, { size }) => sum + size, text.length + html.length);

function thoseThatFit(notices: DigestNotice[]): DigestNotice[] {
  let bytes = 0;
  return notices.filter(({ letter }, index) => (bytes += sizeOf(letter)) <= MAX_DIGEST.bytes || index === 0);
}

/** Makes one digest in one transaction, so that a crash leaves each notice either waiting or in exactly one digest. */
function gather({ db, clock, domain }: DigestDeps, person: string): Promise<boolean> {
  return db.transaction(async (trx) => {
    const now = new Date(clock());
    const notices = thoseThatFit(await lockWaitingNotices(trx, person, now, MAX_DIGEST));
    const [first] = notices;
    if (!first?.dueAt || first.dueAt > now) return false;
    if (notices.length === 1) {
      await sendAlone(trx, first, now);
      return true;
    }

    const [id, at, writes] = [newId(), now.toISOString(), new Writes()];
    const isOneFolder = notices.every(({ folder }) => folder === first.folder);
    const { folder, sender } = isOneFolder ? first : { folder: null, sender: `postmaster@${domain}` };
    // The digest's row holds none of the notices' text, so erasing an item need not touch it.
    const letter: Notice = { kind: 'notice', to: [person], subject: `Digest of ${notices.length} notices` };
    writes.add('outboxRows', { id, itemId: null, folder, sender, letter, extras: { isDigest: true }, at, dueAt: at });
    await writes.commit(trx);
    await putInDigest(trx, notices, id);
    return true;
  });
}

/** For each of these notices, which have fallen due, gathers all that wait for the same person. */
export async function gatherDigests(deps: DigestDeps, due: OutboxMessage[]): Promise<void> {
  for (const person of new Set(due.flatMap(({ letter }) => letter.to))) while (await gather(deps, person));
}
