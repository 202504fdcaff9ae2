import { randomUUID } from 'node:crypto';
import { recipientsOf } from '../../model/letter.ts';
import { newId } from '../../runtime/crypto.ts';
import { Writes } from '../../store/commit.ts';
import { takeBounces, type Bounce, type Bounced } from '../../store/outbox/bounces.ts';
import type { DeliveryStatus, OutboxMessage } from '../../store/outbox/outbox.ts';
import type { MailParts } from '../parts.ts';
import {
  describeTrouble,
  isNoSuchMailbox,
  lastTried,
  latestFates,
  recipientsLeft,
  reportFailure,
} from './delivery-status.ts';

/** Keeps a report for `enterBounces`, since its message may be in the hands of a sender just now. */
export function recordBounce(writes: Writes, { id }: OutboxMessage, failures: Bounce['failures'], now: number): void {
  writes.add('bounces', { id: newId(), outboxId: id, failures, at: new Date(now).toISOString() });
}

/**
 * Only mail that went can come back. A report may name the address that the mail was forwarded to, and then stands
 * for the only recipient. Among several, it stands for none.
 */
function bouncedAmong(message: OutboxMessage, failures: Bounce['failures']): DeliveryStatus[] {
  const [all, fates] = [recipientsOf(message.letter), latestFates(message)];
  return all.flatMap((address): DeliveryStatus[] => {
    const failure = failures.find(({ recipient }) => recipient === address) ?? (all.length === 1 && failures[0]);
    const hasGone = ['sent', 'unknown'].includes(fates.get(address)?.status ?? '');
    return failure && hasGone ? [{ address, status: 'bounced', reply: failure.reason }] : [];
  });
}

/** Only its sender and its one recipient can cite it. Other mail is known to more people, or to an item's readers. */
const isPrivate = ({ letter, itemId, extras }: OutboxMessage): boolean =>
  letter.kind === 'request' ||
  (letter.kind === 'notice' && !itemId && !extras?.isDigest && recipientsOf(letter).length === 1);

function enter(writes: Writes, { bounces, claim, ...sent }: Bounced, now: number): void {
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
  if (hasBounced) reportFailure(writes, message, describeTrouble(message, 'bounced'), now);
}

/** Enters waiting reports among the attempts of their messages, and says whether there were any. */
export async function enterBounces({ db, clock }: MailParts): Promise<boolean> {
  const writes = new Writes();
  await db.transaction(async (trx) => {
    for (const bounced of await takeBounces(trx, randomUUID())) enter(writes, bounced, clock());
    await writes.commit(trx);
  });
  return writes.rows('deliveries').length > 0;
}
