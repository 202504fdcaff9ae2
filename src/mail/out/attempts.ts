import { setTimeout as sleep } from 'node:timers/promises';
import { storableText } from '../../model/json.ts';
import { messageOf, Refusal } from '../../model/problem.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import type { Outcome, Submitted } from '../../sinks/submission.ts';
import type { Claimed } from '../../store/claims.ts';
import { AlreadyDone, type Writes } from '../../store/commit.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { parseLane, type ClaimedMessage } from '../../store/outbox/lanes.ts';
import type { DeliveryAttempt } from '../../store/outbox/outbox.ts';
import type { MailParts } from '../parts.ts';
import {
  describeTrouble,
  isNoSuchMailbox,
  lastTried,
  latestFates,
  nextWait,
  reportFailure,
  reportFault,
  unreached,
} from './delivery-status.ts';
import { filingOf, recordFiling, reportUnfiled } from './filing.ts';

/** From the start of one commit to the next, so that the next is worth its flush of the disk. */
const GATHER_MS = 10;

/**
 * Lets the outbox have one commit under way at a time. Fates trickle in one by one, and would otherwise fill every
 * place on the commit path with tiny groups, ahead of the events that people wait for.
 */
export class Together {
  readonly #sinks: Sinks;
  readonly #waiting: (() => Promise<void>)[] = [];
  #isWriting = false;

  constructor(sinks: Sinks) {
    this.#sinks = sinks;
  }

  /** Each still fails alone. */
  write(add: (writes: Writes) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => this.#sinks.write(add).then(resolve, reject));
      if (!this.#isWriting) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isWriting = true;
    while (this.#waiting.length > 0) {
      await Promise.all([sleep(GATHER_MS), ...this.#waiting.splice(0).map((write) => write())]);
    }
    this.#isWriting = false;
  }
}

export interface RetryPolicy {
  /** The waits between attempts. */
  retryMs: number[];
  /** What becomes of mail that may or may not have arrived. */
  unknownFate: 'resend' | 'hold';
}

/** A claimed message with the attempts before this one, which began `at`. */
export type Begun = Claimed<ClaimedMessage> & { at: string };

interface PutBack {
  status?: 'queued' | 'cancelled';
  /** Default: it keeps its place in line. */
  until?: number;
  lane?: string;
  transport?: string;
  fault?: string;
}

export const isPassing = (error: unknown): boolean => isUnavailable(error) || error instanceof Refusal;

/** Records how attempts end. */
export class Settler {
  readonly #parts: MailParts;
  readonly #policy: RetryPolicy;
  readonly #together: Together;

  constructor(parts: MailParts, policy: RetryPolicy) {
    this.#parts = parts;
    this.#policy = policy;
    this.#together = new Together(parts.sinks);
  }

  /** Whether its last attempt is to be followed by another. */
  goesOn(message: Begun): boolean {
    return !this.#needsPerson(message) && nextWait(message, this.#policy.retryMs) !== undefined;
  }

  /** Takes back the attempt that the claim put on record, since it did not happen. */
  putBack(message: Begun, { status = 'queued', until, lane, transport, fault }: PutBack): Promise<void> {
    const { id, claim, attempts } = message;
    const dueAt = status === 'queued' ? new Date(until ?? message.dueAt ?? message.at).toISOString() : null;
    return this.#together.write((writes) => {
      writes.add('deliveries', { id, claim, status, attempts, triedAt: lastTried(attempts), dueAt, lane, transport });
      if (fault && transport) reportFault(writes, message, transport, fault, this.#parts.clock());
    });
  }

  /** The fate, the move out of the queue, the incident and the filed item are one commit. `raw`: the mail as sent. */
  async settle(begun: Begun, attempt?: DeliveryAttempt, raw?: Buffer): Promise<void> {
    const { sinks, clock } = this.#parts;
    const attempts = attempt?.recipients.length ? [...begun.attempts, attempt] : begun.attempts;
    const [message, now] = [{ ...begun, attempts }, clock()];
    const { id, claim, itemId } = message;
    const isHeld = this.#needsPerson(message);
    const wait = isHeld ? undefined : nextWait(message, this.#policy.retryMs);
    const status = isHeld ? 'held' : wait !== undefined ? 'queued' : unreached(message).length ? 'failed' : 'sent';
    const dueAt = wait === undefined ? null : new Date(now + wait).toISOString();
    const row = { id, claim, status, attempts, triedAt: lastTried(attempts), dueAt } as const;

    const what = isHeld ? 'may or may not have arrived, and is held' : 'could not be delivered';
    const reason = isHeld || status === 'failed' ? describeTrouble(message, what) : undefined;
    const record = (writes: Writes, filedAs?: string) => {
      const { home: lane } = parseLane(message.lane);
      writes.add('deliveries', { ...row, lane, transport: attempt?.transport, itemId: filedAs });
      if (attempt) updateSuppressions(writes, message, attempt);
      if (reason && isNews(message)) reportFailure(writes, { ...message, itemId: filedAs ?? itemId }, reason, now);
    };
    if ((status === 'sent' || status === 'failed') && (await this.#file(message, raw, record))) return;
    if (!reason || !itemId || message.letter.kind === 'webhook')
      return this.#together.write((writes) => record(writes));
    const events: Submitted[] = [{ event: { type: 'undelivered', itemId, reason } }];
    await sinks.submit({ events, alongside: (writes) => record(writes) });
  }

  /** Records the fate with the filing of the mail, and says whether there was any to do. */
  async #file(message: Begun, raw: Buffer | undefined, record: (writes: Writes, filedAs?: string) => void) {
    const { sinks, clock } = this.#parts;
    try {
      const filing = await filingOf(this.#parts, message, raw);
      if (!filing) return false;
      await sinks.submit({
        events: [filing],
        alongside: (writes, [outcome]) => record(writes, recordFiling(writes, message, outcome as Outcome, clock())),
      });
    } catch (error) {
      if (isPassing(error) || error instanceof AlreadyDone) throw error;
      // A folder that cannot take it must not get it sent twice.
      await sinks.write((writes) => {
        record(writes);
        reportUnfiled(writes, message, storableText(messageOf(error).slice(-200)), clock());
      });
    }
    return true;
  }

  /** The receiver of a webhook call knows a repeat by its id, and an alert that is held would warn nobody. */
  #needsPerson({ letter, attempts }: Begun): boolean {
    if (this.#policy.unknownFate !== 'hold' || letter.kind === 'webhook' || letter.kind === 'alert') return false;
    return attempts.at(-1)?.recipients.some(({ status }) => status === 'unknown') ?? false;
  }
}

/** That a notice did not go to a suppressed address is what the list is for. A request would stall. */
function isNews(message: Begun): boolean {
  const fates = latestFates(message);
  return message.letter.kind === 'request' || unreached(message).some((one) => fates.get(one)?.status !== 'suppressed');
}

function updateSuppressions(writes: Writes, message: Begun, { at, recipients }: DeliveryAttempt): void {
  if (message.letter.kind === 'webhook') return;
  // A relay takes mail for a mailbox that is gone, so that proves little unless a person has chosen to try again.
  const retried = message.cycleStart > 0 ? message.suppressed : null;
  for (const fate of recipients) {
    const { address, status, reply } = fate;
    if (isNoSuchMailbox(fate)) writes.add('suppressions', { address, reason: reply, at });
    if (status === 'sent' && retried?.some((one) => one.address === address))
      writes.add('suppressionRemovals', { address });
  }
}
