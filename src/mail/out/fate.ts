import { recipientsOf } from '../../model/letter.ts';
import { addTrouble } from '../../sinks/recorder.ts';
import type { Attempt, OutboxMessage } from '../../store/outbox.ts';
import type { Writes } from '../../store/writes.ts';

type Fate = Attempt['recipients'][number];

function latestFates(attempts: readonly Attempt[]): Map<string, Fate> {
  return new Map(attempts.flatMap(({ recipients }) => recipients.map((fate) => [fate.address, fate])));
}

const unreached = ({ letter, attempts }: OutboxMessage): string[] => {
  const fates = latestFates(attempts);
  return recipientsOf(letter).filter((address) => fates.get(address)?.status !== 'sent');
};

/** Those who have yet to get the message, and whom this cycle of attempts has not given up on. */
export function recipientsLeft(message: OutboxMessage): string[] {
  const fates = latestFates(message.attempts.slice(message.cycleStart));
  return unreached(message).filter((address) => !['rejected', 'bounced'].includes(fates.get(address)?.status ?? ''));
}

/** Who did not get the message, in the words of their servers. Nothing, if everyone did. */
export function whyFailed(message: OutboxMessage): string | undefined {
  const fates = latestFates(message.attempts);
  const reasons = unreached(message).map((one) => `${one}: ${fates.get(one)?.reply ?? 'sending was interrupted'}`);
  if (reasons.length === 0) return undefined;
  const what = message.letter.kind === 'request' ? 'The request' : 'The mail';
  return `${what} "${message.letter.subject}" could not be delivered. ${reasons.slice(0, 20).join('; ')}`;
}

/** An alert that fails is only listed in the outbox: an alert about it would fail too. */
export function reportFailure(writes: Writes, message: OutboxMessage, detail: string, now: number): void {
  const { id, itemId, folder, letter } = message;
  if (letter.kind === 'alert') return;
  addTrouble(
    writes,
    { kind: 'delivery', cause: `delivery ${id}`, itemId, folder, detail, remedy: { outboxId: id } },
    now,
  );
}

/** A report may name the address that the mail was forwarded to. It then stands for the only recipient, or for all. */
export function recordBounce(
  writes: Writes,
  sent: OutboxMessage,
  failures: { recipient: string | null; reason: string }[],
  now: number,
): void {
  const all = recipientsOf(sent.letter);
  const recipients = failures.flatMap(({ recipient, reason }) =>
    (recipient && all.includes(recipient) ? [recipient] : all).map((address): Fate => ({
      address,
      status: 'bounced',
      reply: reason,
    })),
  );
  const message = { ...sent, attempts: [...sent.attempts, { at: new Date(now).toISOString(), recipients }] };
  // Other recipients may still be waiting for their next attempt.
  const dueAt = recipientsLeft(message).length && sent.status === 'queued' ? (sent.dueAt?.toISOString() ?? null) : null;
  const status = dueAt ? 'queued' : 'failed';
  writes.add('deliveries', { id: sent.id, claim: null, status, attempts: message.attempts, triedAt: null, dueAt });
  reportFailure(writes, message, whyFailed(message) ?? 'The mail bounced.', now);
}
