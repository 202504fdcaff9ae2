import { recipientsOf } from '../../model/letter.ts';
import { addIncident } from '../../sinks/recorder.ts';
import type { Writes } from '../../store/commit.ts';
import { parseLane } from '../../store/outbox/lanes.ts';
import { deliveryCause } from '../../model/incident.ts';
import type { AnyOutgoing, DeliveryAttempt, DeliveryStatus } from '../../store/outbox/outbox.ts';

// What the attempts of a message say about each of its recipients, and the incidents that follow from that.

type DeliveryHistory = Pick<AnyOutgoing, 'letter' | 'attempts' | 'cycleStart' | 'freshStart'>;

const INTERRUPTED = 'The server stopped while sending it, so it may or may not have arrived.';
const FINAL: DeliveryStatus['status'][] = ['rejected', 'bounced', 'suppressed'];
const NOUNS = {
  request: 'The request',
  webhook: 'The webhook call',
  call: 'The call',
  notice: 'The mail',
  alert: 'The alert',
};

const statusesIn = (attempts: DeliveryAttempt[]): DeliveryStatus[] => attempts.flatMap(({ recipients }) => recipients);

export const latestStatuses = ({ attempts, freshStart }: DeliveryHistory): Map<string, DeliveryStatus> =>
  new Map(statusesIn(attempts.slice(freshStart)).map((status) => [status.address, status]));

export function unreached(message: DeliveryHistory): string[] {
  const statuses = latestStatuses(message);
  return recipientsOf(message.letter).filter((address) => statuses.get(address)?.status !== 'sent');
}

/** The recipients who have neither got it nor been refused in this cycle, with the attempts that each has used. */
export function recipientsLeft(message: DeliveryHistory): Map<string, number> {
  const left = new Map(unreached(message).map((address) => [address, 0]));
  for (const { address, status, untried } of statusesIn(message.attempts.slice(message.cycleStart))) {
    const used = left.get(address);
    if (FINAL.includes(status)) left.delete(address);
    else if (used !== undefined && !untried) left.set(address, used + 1);
  }
  return left;
}

/** The wait until the next attempt, if anyone has one left. */
export function nextWait(message: DeliveryHistory, retryMs: number[]): number | undefined {
  const waits = Array.from(recipientsLeft(message).values(), (used) => (used ? retryMs[used - 1] : 0));
  // All recipients are tried together, so the longest wait is taken: nobody's attempts may be used up too fast.
  return waits.filter((wait) => wait !== undefined).sort((a, b) => b - a)[0];
}

/** Fills in the attempts that a crash cut short, with the status `unknown` for every recipient who was left. */
export function withInterruptions(message: DeliveryHistory, attempts: DeliveryAttempt[]): DeliveryAttempt[] {
  return attempts.map((attempt, index) => {
    if (attempt.recipients.length > 0) return attempt;
    const left = [...recipientsLeft({ ...message, attempts: attempts.slice(0, index) }).keys()];
    return { ...attempt, recipients: left.map((address) => ({ address, status: 'unknown', reply: INTERRUPTED })) };
  });
}

/** When the message was last handed to a transport. */
export const lastTried = (attempts: DeliveryAttempt[]): string | null =>
  attempts.findLast(({ recipients }) => recipients[0]?.status !== 'bounced')?.at ?? null;

/** Says `what` happened to the message, and then what the servers said about those who did not get it. */
export function describeFailure(message: DeliveryHistory, what: string): string {
  const [statuses, { kind, subject }] = [latestStatuses(message), message.letter];
  const reasons = unreached(message).map((one) => `${one}: ${statuses.get(one)?.reply ?? 'not tried'}`);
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
export function reportFailure(writes: Writes, message: AnyOutgoing, detail: string, now: number): void {
  const { id, itemId, folder, letter, lane } = message;
  if (letter.kind === 'alert') return;
  // An endpoint that is down has one incident, however many calls fail.
  const about =
    letter.kind === 'webhook'
      ? ({ kind: 'webhook', cause: deliveryCause(parseLane(lane).home), itemId: null, folder: null } as const)
      : ({ kind: 'delivery', cause: deliveryCause(id), itemId, folder } as const);
  addIncident(writes, { ...about, detail: `${detail} (/api/outbox/${id})`, remedy: { outboxId: id } }, now);
}

/** Each sender has an incident of its own, since a relay may refuse one sender and allow the others. */
export const faultCause = (transport: string, sender: string): string => `transport ${transport} ${sender}`;

export function reportFault(writes: Writes, message: AnyOutgoing, transport: string, fault: string, now: number): void {
  const { sender, folder, letter } = message;
  if (letter.kind === 'alert') return;
  const detail = `Mail from ${sender} is waiting for the transport "${transport}", and will go once this is put right: ${fault}`;
  const cause = faultCause(transport, sender);
  addIncident(writes, { kind: 'transport', cause, itemId: null, folder, detail, remedy: { transport: true } }, now);
}
