import { randomUUID } from 'node:crypto';
import { recipientsOf } from '../../model/letter.ts';
import type { Clock } from '../../runtime/clock.ts';
import { Writes } from '../../store/commit.ts';
import { takeBounces, type Bounce, type Bounced } from '../../store/outbox/bounces.ts';
import type { DeliveryStatus, OutboxMessage } from '../../store/outbox/outbox.ts';
import type { Db } from '../../store/sql.ts';
import {
  describeFailure,
  isNoSuchMailbox,
  lastTried,
  latestStatuses,
  recipientsLeft,
  reportFailure,
} from './delivery-status.ts';

/**
 * The recipients whom a report is about. Only mail that was sent can bounce. A report may name an address that the mail
 * was forwarded to, which stands for the recipient only if there was just one.
 */
function bouncedAmong(message: OutboxMessage, failures: Bounce['failures']): DeliveryStatus[] {
  const [all, statuses] = [recipientsOf(message.letter), latestStatuses(message)];
  return all.flatMap((address): DeliveryStatus[] => {
    const failure = failures.find(({ recipient }) => recipient === address) ?? (all.length === 1 && failures[0]);
    const hasGone = ['sent', 'unknown'].includes(statuses.get(address)?.status ?? '');
    return failure && hasGone ? [{ address, status: 'bounced', reply: failure.reason }] : [];
  });
}

/** Whether only the sender and one recipient can cite this mail. Others could forge a bounce to suppress an address. */
const isPrivate = ({ letter, itemId, extras }: OutboxMessage): boolean =>
  letter.kind === 'request' ||
  (letter.kind === 'notice' && !itemId && !extras?.isDigest && recipientsOf(letter).length === 1);

function applyReports(writes: Writes, { bounces, claim, ...sent }: Bounced, now: number): void {
  const message = { ...sent, attempts: [...sent.attempts] };
  for (const { failures, at: arrived } of bounces) {
    const [recipients, at] = [bouncedAmong(message, failures), new Date(arrived).toISOString()];
    if (recipients.length > 0) message.attempts.push({ at, recipients });
    for (const { address, reply } of isPrivate(message) ? recipients.filter(isNoSuchMailbox) : []) {
      if (failures.some(({ recipient }) => recipient === address))
        writes.add('suppressions', { address, reason: reply, at });
    }
  }
  const { id, attempts } = message;
  const hasBounced = attempts.length > sent.attempts.length && sent.status !== 'cancelled';
  // Other recipients may still be waiting for their next attempt.
  const isOver = hasBounced && (sent.status === 'sent' || recipientsLeft(message).size === 0);
  const [status, dueAt] = isOver ? (['failed', null] as const) : [sent.status, sent.dueAt?.toISOString() ?? null];
  writes.add('deliveries', { id, claim, status, attempts, triedAt: lastTried(attempts), dueAt });
  if (hasBounced) reportFailure(writes, message, describeFailure(message, 'bounced'), now);
}

/** Adds the reports that the inbox has stored to the attempts of their messages, and says whether there were any. */
export async function applyBounces({ db, clock }: { db: Db; clock: Clock }): Promise<boolean> {
  const writes = new Writes();
  await db.transaction(async (trx) => {
    for (const bounced of await takeBounces(trx, randomUUID())) applyReports(writes, bounced, clock());
    await writes.commit(trx);
  });
  return writes.rows('deliveries').length > 0;
}
