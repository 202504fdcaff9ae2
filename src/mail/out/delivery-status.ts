import { recipientsOf } from '../../model/letter.ts';
import { addIncident } from '../../sinks/recorder.ts';
import type { Writes } from '../../store/commit.ts';
import { parseLane } from '../../store/outbox/lanes.ts';
import {
  type AnyOutgoing,
  type DeliveryAttempt,
  type DeliveryStatus,
  deliveryCause,
} from '../../store/outbox/outbox.ts';

// What the attempts of a message say about each of its recipients.

export type History = Pick<AnyOutgoing, 'letter' | 'attempts' | 'cycleStart' | 'freshStart'>;

const INTERRUPTED = 'The server stopped while sending it, so it may or may not have arrived.';
const FINAL: DeliveryStatus['status'][] = ['rejected', 'bounced', 'suppressed'];
const NOUNS = { request: 'The request', webhook: 'The webhook call', notice: 'The mail', alert: 'The alert' };

const fatesIn = (attempts: DeliveryAttempt[]): DeliveryStatus[] => attempts.flatMap(({ recipients }) => recipients);

export const latestFates = ({ attempts, freshStart }: History): Map<string, DeliveryStatus> =>
  new Map(fatesIn(attempts.slice(freshStart)).map((fate) => [fate.address, fate]));

export function unreached(message: History): string[] {
  const fates = latestFates(message);
  return recipientsOf(message.letter).filter((address) => fates.get(address)?.status !== 'sent');
}

/** Those who have yet to get it and have not been refused in this cycle, with the attempts that each has used. */
export function recipientsLeft(message: History): Map<string, number> {
  const left = new Map(unreached(message).map((address) => [address, 0]));
  for (const { address, status, untried } of fatesIn(message.attempts.slice(message.cycleStart))) {
    const used = left.get(address);
    if (FINAL.includes(status)) left.delete(address);
    else if (used !== undefined && !untried) left.set(address, used + 1);
  }
  return left;
}

/** The wait until the next attempt, if anyone has one left. */
export function nextWait(message: History, retryMs: number[]): number | undefined {
  const waits = Array.from(recipientsLeft(message).values(), (used) => (used ? retryMs[used - 1] : 0));
  // All go together, and nobody's attempts may be used up faster than the schedule says.
  return waits.filter((wait) => wait !== undefined).sort((a, b) => b - a)[0];
}

/** Attempts that a crash cut short are given their fate: unknown, for everyone who was left. */
export function withInterruptions(message: History, attempts: DeliveryAttempt[]): DeliveryAttempt[] {
  return attempts.map((attempt, index) => {
    if (attempt.recipients.length > 0) return attempt;
    const left = [...recipientsLeft({ ...message, attempts: attempts.slice(0, index) }).keys()];
    return { ...attempt, recipients: left.map((address) => ({ address, status: 'unknown', reply: INTERRUPTED })) };
  });
}

/** When it was last handed over. */
export const lastTried = (attempts: DeliveryAttempt[]): string | null =>
  attempts.findLast(({ recipients }) => recipients[0]?.status !== 'bounced')?.at ?? null;

/** Says `what` of the message, and then what the servers said of those who did not get it. */
export function describeTrouble(message: History, what: string): string {
  const [fates, { kind, subject }] = [latestFates(message), message.letter];
  const reasons = unreached(message).map((one) => `${one}: ${fates.get(one)?.reply ?? 'not tried'}`);
  const more = reasons.length > 20 ? `; and ${reasons.length - 20} more` : '';
  return `${NOUNS[kind]} "${subject}" ${what}. ${reasons.slice(0, 20).join('; ')}${more}`;
}

/** RFC 3463 §3.2 (bad or moved mailbox), RFC 7505 §4.1 and Exchange (5.1.10), and the words of servers without codes. */
const NO_MAILBOX =
  /(?<![\d.])5\.1\.(1|6|10)(?![\d.])|no such (user|mailbox|recipient)|(user|recipient) unknown|unknown (user|recipient)|(user|mailbox|recipient|account) (does not exist|not found)/i;

export function isNoSuchMailbox({ status, reply }: DeliveryStatus): boolean {
  if (status !== 'rejected' && status !== 'bounced') return false;
  const words = reply.split(' ').filter((word) => !word.includes('@'));
  return NO_MAILBOX.test(words.join(' ')) && !words.some((word) => /^sender\b/i.test(word));
}

/** An alert that fails is only listed in the outbox: an alert about it would fail too. */
export function reportFailure(writes: Writes, message: AnyOutgoing, words: string, now: number): void {
  const { id, itemId, folder, letter, lane } = message;
  if (letter.kind === 'alert') return;
  // An endpoint that is down is one trouble, however many calls fail.
  const about =
    letter.kind === 'webhook'
      ? ({ kind: 'webhook', cause: deliveryCause(parseLane(lane).home), itemId: null, folder: null } as const)
      : ({ kind: 'delivery', cause: deliveryCause(id), itemId, folder } as const);
  addIncident(writes, { ...about, detail: `${words} (/api/outbox/${id})`, remedy: { outboxId: id } }, now);
}

/** A fault may be that of one sender alone, whom the relay does not allow. */
export const faultCause = (transport: string, sender: string): string => `transport ${transport} ${sender}`;

export function reportFault(writes: Writes, message: AnyOutgoing, transport: string, fault: string, now: number): void {
  const { sender, folder, letter } = message;
  if (letter.kind === 'alert') return;
  const detail = `Mail from ${sender} is waiting for the transport "${transport}", and will go once this is put right: ${fault}`;
  const cause = faultCause(transport, sender);
  addIncident(writes, { kind: 'transport', cause, itemId: null, folder, detail, remedy: { transport: true } }, now);
}
