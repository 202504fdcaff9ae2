import { setTimeout as sleep } from 'node:timers/promises';
import { storableText } from '../../model/json.ts';
import { isHttp } from '../../model/letter.ts';
import { messageOf } from '../../model/problem.ts';
import { awaits } from '../../model/request.ts';
import type { Log } from '../../runtime/log.ts';
import type { Claimed } from '../../store/claims.ts';
import { AlreadyDone } from '../../store/commit.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { closeIncident } from '../../store/incidents.ts';
import { requestsOf } from '../../store/items/items.ts';
import { parseLane, RESPONSES_PER_HOUR, type ClaimedMessage } from '../../store/outbox/lanes.ts';
import type { AnyOutgoing, DeliveryStatus } from '../../store/outbox/outbox.ts';
import {
  AttemptRecorder,
  isTransient,
  type AttemptedMessage,
  type Handover,
  type RecorderDeps,
  type RetryPolicy,
} from './attempts.ts';
import { attachmentsOf, composeStored, contentOf } from './compose/stored.ts';
import { faultCause, recipientsLeft, withInterruptions } from './delivery-status.ts';
import type { Lanes, Slot } from './lanes.ts';
import type { SendResult, Transport } from './transports/transport.ts';

export interface SenderDeps extends RecorderDeps {
  log: Log;
}

/** Mail that goes this soon is not checked, which spares the usual case a query. */
const PROMPT_MS = 60_000;

/** The ids of request mail that has waited so long that no answer to it could count any more. */
async function obsoleteAmong({ db, clock }: SenderDeps, messages: AnyOutgoing[]): Promise<Set<string>> {
  const hasWaited = ({ createdAt, dueAt, attempts }: AnyOutgoing) =>
    attempts.length > 1 || Number(dueAt) > Number(createdAt) || clock() - Number(createdAt) > PROMPT_MS;
  const late = messages
    .filter(hasWaited)
    .flatMap(({ id, itemId, letter }) => (itemId && letter.kind === 'request' ? { id, itemId, letter } : []));
  const requests = await requestsOf(db, [...new Set(late.map(({ itemId }) => itemId))]);
  const obsolete = late.filter(({ itemId, letter }) => {
    const request = requests.get(itemId);
    return request?.id !== letter.requestId || !awaits(request, letter.to[0]);
  });
  return new Set(obsolete.map(({ id }) => id));
}

const HOUR_MS = 3600_000;

/**
 * Limits the responses that one address gets in an hour, in case it is a robot that answers everything. For each
 * message that must wait, it gives the time at which it may go.
 */
function rateLimitedAmong(messages: Claimed<ClaimedMessage>[], now: number): Map<string, number> {
  const sent = new Map<string, number[]>();
  const postponed = new Map<string, number>();
  for (const { id, letter, responded } of messages) {
    if (isHttp(letter) || !letter.respondsTo) continue;
    const times = sent.get(letter.respondsTo) ?? (responded ?? []).map(Number);
    const oldest = times.at(-RESPONSES_PER_HOUR);
    if (oldest === undefined) sent.set(letter.respondsTo, [...times, now]);
    else postponed.set(id, oldest + HOUR_MS);
  }
  return postponed;
}

/**
 * The recipients who are on the suppression list. An automatic entry may be stale, or come from a forged bounce. So it
 * holds back only the mail of sets, and not when a person who knows of the failure sends that again.
 */
function suppressedAmong(message: ClaimedMessage, left: string[]): DeliveryStatus[] {
  const { letter, suppressed, cycleStart, queuedBy } = message;
  if (!suppressed || letter.kind === 'alert') return [];
  const heedsAutomatic = queuedBy !== null && cycleStart === 0;
  return suppressed
    .filter(({ address, isAutomatic }) => left.includes(address) && (heedsAutomatic || !isAutomatic))
    .map(({ address, reason }) => ({
      address,
      status: 'suppressed',
      reply: `The address is on the suppression list${reason && `: ${reason}`}`,
    }));
}

export interface OutboxSetup extends RetryPolicy {
  transport: Transport;
  webhooks: { deliver(message: AnyOutgoing): Promise<SendResult> };
  calls: { deliver(message: AnyOutgoing): Promise<SendResult & Pick<Handover, 'answer'>> };
}

interface Dispatched extends Handover {
  delivery: SendResult;
  /** It is a digest of notices that have all been erased. */
  isWithdrawn?: boolean;
}

/** Mail is in memory whole while it is sent, so only a few large ones go at once. Request mail has a share of its own. */
const LARGE = { bytes: 2 ** 20, atOnce: 4 };
/** Large mail waits for memory as it would for a transport of this name, which no real one can have. */
const MEMORY = '(memory)';

/** Stores the result of an attempt. */
type Recording = () => Promise<void>;

const RECORDING_TRIES = 30;
const MAX_REPLY_LENGTH = 2000;

/** Takes claimed messages through one attempt. */
export class OutboxSender {
  readonly #deps: SenderDeps;
  readonly #setup: OutboxSetup;
  readonly #lanes: Lanes;
  readonly #large = { urgent: 0, other: 0 };
  readonly #recorder: AttemptRecorder;
  /** The causes of transport incidents that are known to be closed, which saves a query on each send. */
  readonly #resolvedCauses = new Set<string>();
  #retriesRecording = true;

  constructor(deps: SenderDeps, setup: OutboxSetup, lanes: Lanes) {
    this.#deps = deps;
    this.#setup = setup;
    this.#lanes = lanes;
    this.#recorder = new AttemptRecorder(deps, setup);
  }

  async send(messages: Claimed<ClaimedMessage>[], slots: Slot[]): Promise<void> {
    const obsolete = await obsoleteAmong(this.#deps, messages);
    const wanted = messages.filter(({ id }) => !obsolete.has(id));
    const postponed = rateLimitedAmong(wanted, this.#deps.clock());
    await Promise.all(
      messages.map(async (claimed, index) => {
        const record = await this.#attempt(claimed, obsolete.has(claimed.id), postponed.get(claimed.id));
        slots[index]?.vacate();
        await this.#persist(claimed.id, record);
        slots[index]?.end();
      }),
    );
  }

  /** Mail that waits for a transport may have been put there by another node, which then raised an incident. */
  noteWaiting(lane: string): void {
    const { transport, sender } = parseLane(lane);
    if (transport && sender) this.#resolvedCauses.delete(faultCause(transport, sender));
  }

  stopWaiting(): void {
    this.#retriesRecording = false;
  }

  async #attempt(claimed: Claimed<ClaimedMessage>, isObsolete: boolean, until: number | undefined): Promise<Recording> {
    const [recorder, { retryMs }] = [this.#recorder, this.#setup];
    const earlier = claimed.attempts.slice(0, -1);
    const at = claimed.attempts.at(-1)?.at ?? claimed.createdAt.toISOString();
    const message: AttemptedMessage = { ...claimed, attempts: withInterruptions(claimed, earlier), at };
    if (isObsolete) return () => recorder.requeue(message, { status: 'cancelled' });
    // An interrupted attempt counts, or else a message that crashes the process would be tried for ever.
    const wasInterrupted = earlier.at(-1)?.recipients.length === 0;
    if (wasInterrupted && !recorder.willRetry(message)) return () => recorder.finish(message);
    if (claimed.wanted || until) return () => recorder.requeue(message, { until });

    const left = [...recipientsLeft(message)].filter(([, used]) => used <= retryMs.length).map(([address]) => address);
    // A message that was held after its last attempt, and then released, gets one more.
    const all = left.length > 0 ? left : [...recipientsLeft(message).keys()];
    const suppressed = suppressedAmong(claimed, all);
    const to = all.filter((address) => !suppressed.some((one) => one.address === address));
    if (to.length === 0) return () => recorder.finish(message, { at, recipients: suppressed });
    return this.#handOver(message, to, suppressed);
  }

  async #handOver(message: AttemptedMessage, to: string[], suppressed: DeliveryStatus[]): Promise<Recording> {
    const [recorder, lanes, start] = [this.#recorder, this.#lanes, performance.now()];
    const { delivery, isWithdrawn, ...handover } = await this.#dispatch(message, to);
    if (isWithdrawn) return () => recorder.requeue(message, { status: 'cancelled' });
    const [{ transport }, { home }, now] = [delivery, parseLane(message.lane), this.#deps.clock()];
    const name = transport ?? (isHttp(message.letter) ? home : 'default');

    if ('fault' in delivery) {
      const lane = `${home} ${name} ${message.sender}`;
      const until = lanes.throttleOf(lane).fault(now);
      this.noteWaiting(lane);
      const fault = this.#storableReply(delivery.fault);
      return () => recorder.requeue(message, { lane, until, transport: name, fault });
    }
    if ('busyMs' in delivery) {
      const lane = `${home} ${name}`;
      lanes.throttleOf(lane).busy(now, delivery.busyMs);
      return () => recorder.requeue(message, { lane });
    }
    lanes.throttleOf(message.lane).taken(performance.now() - start);
    lanes.onCapacity(name);
    const results = [...delivery.recipients, ...suppressed];
    const recipients = results.map((one) => ({ ...one, reply: this.#storableReply(one.reply) }));
    return async () => {
      await recorder.finish(message, { at: message.at, transport, recipients }, handover);
      await this.#closeFaults(message, name);
    };
  }

  /** Composes a message and hands it to its transport. It never throws. */
  async #dispatch(message: AttemptedMessage, to: string[]): Promise<Dispatched> {
    const { letter: stored, folder, lane } = message;
    const urgent = parseLane(lane).home === 'urgent';
    const share = urgent ? 'urgent' : 'other';
    let isLarge = false;
    try {
      if (stored.kind === 'webhook') return { delivery: await this.#setup.webhooks.deliver(message) };
      if (stored.kind === 'call') {
        const delivery = await this.#setup.calls.deliver(message);
        return { delivery, answer: delivery.answer };
      }
      const mail = { ...message, letter: stored };
      const letter = await contentOf(this.#deps.db, mail, message.sheet);
      if (!letter) return { delivery: { recipients: [] }, isWithdrawn: true };
      if (attachmentsOf(letter).reduce((sum, { size }) => sum + size, 0) > LARGE.bytes) {
        if (this.#large[share] >= LARGE.atOnce) return { delivery: { busyMs: 1000, transport: MEMORY } };
        this.#large[share]++;
        isLarge = true;
      }
      const { from, raw } = await composeStored(this.#deps, mail, letter);
      const delivery = await this.#setup.transport.send({ from, to, raw, folder, urgent });
      // The bytes are kept only for filing, since the result may wait a while to be recorded.
      return { delivery, raw: message.extras?.fileIn ? raw : undefined };
    } catch (error) {
      if (isUnavailable(error)) return { delivery: { busyMs: 1000, transport: MEMORY } };
      const reply = `The message could not be put together: ${messageOf(error).slice(-200)}`;
      return { delivery: { recipients: to.map((address) => ({ address, status: 'deferred', reply })) } };
    } finally {
      if (isLarge) {
        this.#large[share]--;
        this.#lanes.onCapacity(MEMORY);
      }
    }
  }

  /** Closes the incidents of the transport that the message went through, and of the one that it waited for. */
  async #closeFaults({ lane, sender }: AttemptedMessage, transport: string): Promise<void> {
    for (const name of new Set([transport, parseLane(lane).transport ?? transport])) {
      const cause = faultCause(name, sender);
      if (this.#resolvedCauses.has(cause)) continue;
      this.#resolvedCauses.add(cause);
      await closeIncident(this.#deps.db, { cause }, 'retried');
    }
  }

  /** Mail whose result is not stored is sent again, so this waits out a short overload or outage of the database. */
  async #persist(outboxId: string, record: Recording): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        return await record();
      } catch (error) {
        // It was erased, or another node has taken it over.
        if (error instanceof AlreadyDone) return;
        if (!isTransient(error) || !this.#retriesRecording || tries === RECORDING_TRIES) {
          const reason = messageOf(error).slice(-200);
          return this.#deps.log.warn({ outboxId, reason }, 'the result of a send was not stored, so it is unknown');
        }
        await sleep(500);
      }
    }
  }

  /** A server's reply may repeat the Message-ID or the Reply-To. */
  #storableReply(reply: string): string {
    return storableText(this.#deps.tokens.mask(reply).slice(0, MAX_REPLY_LENGTH));
  }
}
