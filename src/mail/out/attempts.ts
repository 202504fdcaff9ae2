import { setTimeout as sleep } from 'node:timers/promises';
import type { CallResult } from '../../model/connection.ts';
import { storableText } from '../../model/json.ts';
import { isHttp, type CallLetter } from '../../model/letter.ts';
import { messageOf, Refusal } from '../../model/problem.ts';
import type { Clock } from '../../runtime/clock.ts';
import type { Vault } from '../../runtime/crypto.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import type { Outcome, Submitted } from '../../sinks/submission.ts';
import { Bodies } from '../../store/bodies.ts';
import type { Claimed } from '../../store/claims.ts';
import { AlreadyDone, type Writes } from '../../store/commit.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { parseLane, type ClaimedMessage } from '../../store/outbox/lanes.ts';
import type { DeliveryAttempt } from '../../store/outbox/outbox.ts';
import {
  describeFailure,
  isNoSuchMailbox,
  lastTried,
  latestStatuses,
  nextWait,
  reportFailure,
  reportFault,
  unreached,
} from './delivery-status.ts';
import { filingOf, recordFiling, reportUnfiled, type FilingDeps } from './filing.ts';

/** Commits start at least this far apart, so that each has enough in it to be worth a flush of the disk. */
const MIN_COMMIT_INTERVAL_MS = 10;

/**
 * Lets the outbox have one commit under way at a time. Results come in one by one, and would otherwise fill the commit
 * path with tiny groups, ahead of the events that people wait for.
 */
class WriteBatcher {
  readonly #sinks: Sinks;
  readonly #waiting: (() => Promise<void>)[] = [];
  #isWriting = false;

  constructor(sinks: Sinks) {
    this.#sinks = sinks;
  }

  /** One write that fails does not fail the others in its batch. */
  write(add: (writes: Writes) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => this.#sinks.write(add).then(resolve, reject));
      if (!this.#isWriting) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isWriting = true;
    while (this.#waiting.length > 0) {
      await Promise.all([sleep(MIN_COMMIT_INTERVAL_MS), ...this.#waiting.splice(0).map((write) => write())]);
    }
    this.#isWriting = false;
  }
}

export interface RecorderDeps extends FilingDeps {
  sinks: Sinks;
  clock: Clock;
  vault: Vault;
}

export interface RetryPolicy {
  /** The waits between attempts. */
  retryMs: number[];
  /** What becomes of mail that may or may not have arrived. */
  unknownFate: 'resend' | 'hold';
}

/** A claimed message with the attempts before this one, which began `at`. */
export type AttemptedMessage = Claimed<ClaimedMessage> & { at: string };

interface RequeueOptions {
  status?: 'queued' | 'cancelled';
  /** By default the message keeps its place in the queue. */
  until?: number;
  lane?: string;
  transport?: string;
  fault?: string;
}

/** What an attempt leaves, besides the fate of each recipient. */
export interface Handover {
  /** The mail as it was sent, if it is to be filed. */
  raw?: Buffer;
  /** What a connection answered. */
  answer?: Pick<CallResult, 'status' | 'body'>;
}

/** The onResult event of a call that is over. */
function resultOf(
  vault: Vault,
  message: AttemptedMessage,
  itemId: string,
  letter: CallLetter,
  answer: Handover['answer'],
): Submitted {
  const { status = null, body = null } = answer ?? {};
  const [connection] = letter.to;
  const last = latestStatuses(message).get(connection);
  const ok = last?.status === 'sent';
  const result = { connection, path: letter.path, ok, status, body, error: ok ? null : (last?.reply ?? '') };
  const bodies = new Bodies();
  const bodyHash = bodies.add(vault.seal(JSON.stringify(body)));
  return {
    event: { type: 'result', itemId, callId: message.id, enteredAt: letter.enteredAt, result, bodyHash },
    bodies,
  };
}

export const isTransient = (error: unknown): boolean => isUnavailable(error) || error instanceof Refusal;

/** Records how attempts end. */
export class AttemptRecorder {
  readonly #deps: RecorderDeps;
  readonly #policy: RetryPolicy;
  readonly #batcher: WriteBatcher;

  constructor(deps: RecorderDeps, policy: RetryPolicy) {
    this.#deps = deps;
    this.#policy = policy;
    this.#batcher = new WriteBatcher(deps.sinks);
  }

  /** Whether its last attempt is to be followed by another. */
  willRetry(message: AttemptedMessage): boolean {
    return !this.#mustBeHeld(message) && nextWait(message, this.#policy.retryMs) !== undefined;
  }

  /** Takes back the attempt that the claim put on record, since it did not happen. */
  requeue(message: AttemptedMessage, { status = 'queued', until, lane, transport, fault }: RequeueOptions) {
    const { id, claim, attempts } = message;
    const dueAt = status === 'queued' ? new Date(until ?? message.dueAt ?? message.at).toISOString() : null;
    return this.#batcher.write((writes) => {
      writes.add('deliveries', { id, claim, status, attempts, triedAt: lastTried(attempts), dueAt, lane, transport });
      if (fault && transport) reportFault(writes, message, transport, fault, this.#deps.clock());
    });
  }

  /** Ends an attempt. Its result, any incident, and any filed item or onResult are one commit. */
  async finish(attempted: AttemptedMessage, attempt?: DeliveryAttempt, { raw, answer }: Handover = {}): Promise<void> {
    const { sinks, clock } = this.#deps;
    const attempts = attempt?.recipients.length ? [...attempted.attempts, attempt] : attempted.attempts;
    const [message, now] = [{ ...attempted, attempts }, clock()];
    const { id, claim, itemId, letter } = message;
    const isHeld = this.#mustBeHeld(message);
    const wait = isHeld ? undefined : nextWait(message, this.#policy.retryMs);
    const status = isHeld ? 'held' : wait !== undefined ? 'queued' : unreached(message).length ? 'failed' : 'sent';
    const dueAt = wait === undefined ? null : new Date(now + wait).toISOString();
    const row = { id, claim, status, attempts, triedAt: lastTried(attempts), dueAt } as const;

    const what = isHeld ? 'may or may not have arrived, and is held' : 'could not be delivered';
    const reason = isHeld || status === 'failed' ? describeFailure(message, what) : undefined;
    const record = (writes: Writes, filedAs?: string) => {
      const { home: lane } = parseLane(message.lane);
      writes.add('deliveries', { ...row, lane, transport: attempt?.transport, itemId: filedAs });
      if (attempt) updateSuppressions(writes, message, attempt);
      if (reason && needsIncident(message))
        reportFailure(writes, { ...message, itemId: filedAs ?? itemId }, reason, now);
    };
    if (letter.kind === 'call' && itemId && status !== 'queued') {
      const events = [resultOf(this.#deps.vault, message, itemId, letter, answer)];
      await sinks.submit({ events, keepsBodies: true, key: `result ${id}`, alongside: (writes) => record(writes) });
      return;
    }
    if ((status === 'sent' || status === 'failed') && (await this.#file(message, raw, record))) return;
    if (!reason || !itemId || isHttp(letter)) return this.#batcher.write((writes) => record(writes));
    const events: Submitted[] = [{ event: { type: 'undelivered', itemId, reason } }];
    await sinks.submit({ events, alongside: (writes) => record(writes) });
  }

  /** If the mail is to be filed as an item, records its result in the same commit. It says whether it did so. */
  async #file(message: AttemptedMessage, raw: Buffer | undefined, record: (writes: Writes, filedAs?: string) => void) {
    const { sinks, clock } = this.#deps;
    try {
      const filing = await filingOf(this.#deps, message, raw);
      if (!filing) return false;
      await sinks.submit({
        events: [filing],
        alongside: (writes, [outcome]) => record(writes, recordFiling(writes, message, outcome as Outcome, clock())),
      });
    } catch (error) {
      if (isTransient(error) || error instanceof AlreadyDone) throw error;
      // The result is recorded even if filing fails, or the mail would be sent twice.
      await sinks.write((writes) => {
        record(writes);
        reportUnfiled(writes, message, storableText(messageOf(error).slice(-200)), clock());
      });
    }
    return true;
  }

  /** The receiver of a call knows a repeat by its id, and an alert that is held would warn nobody. */
  #mustBeHeld({ letter, attempts }: AttemptedMessage): boolean {
    if (this.#policy.unknownFate !== 'hold' || isHttp(letter) || letter.kind === 'alert') return false;
    return attempts.at(-1)?.recipients.some(({ status }) => status === 'unknown') ?? false;
  }
}

/** A notice that skips a suppressed address needs no incident. A request does, since its item would stall. */
function needsIncident(message: AttemptedMessage): boolean {
  // Its table may deal with the failure, so that is for onResult to decide.
  if (message.letter.kind === 'call') return false;
  const statuses = latestStatuses(message);
  const isUnexpected = (address: string) => statuses.get(address)?.status !== 'suppressed';
  return message.letter.kind === 'request' || unreached(message).some(isUnexpected);
}

function updateSuppressions(writes: Writes, message: AttemptedMessage, { at, recipients }: DeliveryAttempt): void {
  if (isHttp(message.letter)) return;
  // A relay takes mail for a mailbox that is gone, so that proves little unless a person has chosen to try again.
  const retried = message.cycleStart > 0 ? message.suppressed : null;
  for (const recipient of recipients) {
    const { address, status, reply } = recipient;
    if (isNoSuchMailbox(recipient)) writes.add('suppressions', { address, reason: reply, at });
    if (status === 'sent' && retried?.some((one) => one.address === address))
      writes.add('suppressionRemovals', { address });
  }
}
