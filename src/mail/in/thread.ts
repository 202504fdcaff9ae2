import { mailIn, type Event } from '../../model/event.ts';
import type { Outcome } from '../../sinks/submission.ts';
import type { Writes } from '../../store/commit/writes.ts';

/** Files a message with the item that it reached, whatever became of it. */
export function addToThread(writes: Writes, id: string, event: Event, { item, entry }: Outcome): void {
  const mail = mailIn(event);
  if (!mail || !item || !entry) return;
  const { origin, subject, words, attachments, evidence } = mail;
  const { from, to, cc, date, messageId, flaws } = origin;
  const { at, result } = entry;
  // Mail that was ignored gives nobody a part in the thread.
  const counts = result === 'applied' || result === 'recorded';
  const said = event.type === 'create' ? { text: '', textHash: event.content.textHash } : { text: words.text };
  writes.add('messages', {
    id,
    itemId: item.id,
    messageId,
    participants: counts ? [...(from ? [from] : []), ...mail.others] : [],
    doc: { at, date, from, to, cc, subject, ...said, attachments, verified: evidence.verified, result, flaws },
  });
}
