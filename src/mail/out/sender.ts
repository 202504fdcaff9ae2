import { setTimeout as sleep } from 'node:timers/promises';
import { storableText } from '../../model/json.ts';
import { messageOf } from '../../model/problem.ts';
import { awaits } from '../../model/request.ts';
import type { Claimed } from '../../store/claims.ts';
import { AlreadyDone } from '../../store/commit.ts';
import { isUnavailable } from '../../store/database/errors.ts';
import { closeIncident } from '../../store/incidents.ts';
import { requestsOf } from '../../store/items/items.ts';
import { parseLane, RESPONSES_PER_HOUR, type ClaimedMessage } from '../../store/outbox/lanes.ts';
import type { AnyOutgoing, DeliveryStatus } from '../../store/outbox/outbox.ts';
import type { MailParts } from '../parts.ts';
import { isPassing, Settler, type Begun, type RetryPolicy } from './attempts.ts';
import { attachmentsOf, composeStored, contentOf } from './compose/stored.ts';
import { faultCause, recipientsLeft, withInterruptions } from './delivery-status.ts';
import type { Lanes, Place } from './lanes.ts';
import type { Delivery, Transport } from './transports/transport.ts';

/** Mail that goes this soon is not checked, which spares the usual case a query. */
const PROMPT_MS = 60_000;

/** The ids of the request mail that has waited, and meanwhile lost its point: no answer to it could count. */
export async function overtakenAmong({ db, clock }: MailParts, messages: AnyOutgoing[]): Promise<Set<string>> {
  const hasWaited = ({ createdAt, dueAt, attempts }: AnyOutgoing) =>
    attempts.length > 1 || Number(dueAt) > Number(createdAt) || clock() - Number(createdAt) > PROMPT_MS;
  const late = messages
    .filter(hasWaited)
    .flatMap(({ id, itemId, letter }) => (itemId && letter.kind === 'request' ? { id, itemId, letter } : []));
  const requests = await requestsOf(db, [...new Set(late.map(({ itemId }) => itemId))]);
  const overtaken = late.filter(({ itemId, letter }) => {
    const request = requests.get(itemId);
    return request?.id !== letter.requestId || !awaits(request, letter.to[0]);
  });
  return new Set(overtaken.map(({ id }) => id));
}

const HOUR_MS = 3600_000;

/**
 * Until when to put off responses to anyone who has had their fill for the hour, as a robot that answers everything
 * would have. By id, for those that must wait.
 */
export function overTheCap(messages: Claimed<ClaimedMessage>[], now: number): Map<string, number> {
  const sent = new Map<string, number[]>();
  const putOff = new Map<string, number>();
  for (const { id, letter, responded } of messages) {
    if (letter.kind === 'webhook' || !letter.respondsTo) continue;
    const times = sent.get(letter.respondsTo) ?? (responded ?? []).map(Number);
    const oldest = times.at(-RESPONSES_PER_HOUR);
    if (oldest === undefined) sent.set(letter.respondsTo, [...times, now]);
    else putOff.set(id, oldest + HOUR_MS);
  }
  return putOff;
}

/**
 * An automatic entry may be stale, or come of a report that anyone who knew a Message-ID could write. So it holds back
 * only the mail of sets, and not once that is sent again by a person who knows of the failure.
 */
export function suppressedFates(
  { letter, suppressed, cycleStart, queuedBy }: ClaimedMessage,
  left: string[],
): DeliveryStatus[] {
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

export interface Carriers {
  transport: Transport;
  webhooks: { deliver(message: AnyOutgoing): Promise<Delivery> };
}

interface Carried {
  delivery: Delivery;
  /** The mail as it was handed over. */
  raw?: Buffer;
  /** It is a digest of notices that have all been erased. */
  isWithdrawn?: boolean;
}

/** Mail is in memory whole while it is sent, so only a few large ones go at once. Request mail has a share of its own. */
const LARGE = { bytes: 2 ** 20, atOnce: 4 };
/** Large mail waits for memory as it would for a transport of this name, which no real one can have. */
const MEMORY = '(memory)';

/** Composes a message and hands it over. It never throws. */
export class Courier {
  readonly #parts: MailParts;
  readonly #carriers: Carriers;
  readonly #large = { urgent: 0, other: 0 };

  constructor(parts: MailParts, carriers: Carriers) {
    this.#parts = parts;
    this.#carriers = carriers;
  }

  async deliver(message: Begun, to: string[], onRoom: (name: string) => void): Promise<Carried> {
    const { letter: stored, folder, lane } = message;
    const urgent = parseLane(lane).home === 'urgent';
    const share = urgent ? 'urgent' : 'other';
    let isLarge = false;
    try {
      if (stored.kind === 'webhook') return { delivery: await this.#carriers.webhooks.deliver(message) };
      const mail = { ...message, letter: stored };
      const letter = await contentOf(this.#parts.db, mail, message.sheet);
      if (!letter) return { delivery: { recipients: [] }, isWithdrawn: true };
      if (attachmentsOf(letter).reduce((sum, { size }) => sum + size, 0) > LARGE.bytes) {
        if (this.#large[share] >= LARGE.atOnce) return { delivery: { busyMs: 1000, transport: MEMORY } };
        this.#large[share]++;
        isLarge = true;
      }
      const { from, raw } = await composeStored(this.#parts, mail, letter);
      const delivery = await this.#carriers.transport.send({ from, to, raw, folder, urgent });
      // Only filing needs the bytes, and a fate may wait a while to be recorded.
      return { delivery, raw: message.extras?.fileIn ? raw : undefined };
    } catch (error) {
      if (isUnavailable(error)) return { delivery: { busyMs: 1000, transport: MEMORY } };
      const reply = `The message could not be put together: ${messageOf(error).slice(-200)}`;
      return { delivery: { recipients: to.map((address) => ({ address, status: 'deferred', reply })) } };
    } finally {
      if (isLarge) {
        this.#large[share]--;
        onRoom(MEMORY);
      }
    }
  }
}

export type OutboxSetup = Carriers & RetryPolicy;

/** Stores what became of a message. */
type Recording = () => Promise<void>;

const RECORDING_TRIES = 30;
const MAX_WORDS = 2000;

/** Takes claimed messages through one attempt. */
export class Sender {
  readonly #parts: MailParts;
  readonly #policy: RetryPolicy;
  readonly #lanes: Lanes;
  readonly #courier: Courier;
  readonly #settler: Settler;
  /** The causes for which mail has gone since the last sign of a fault, so that no incident of theirs can be open. */
  readonly #mended = new Set<string>();
  #isPatient = true;

  constructor(parts: MailParts, setup: OutboxSetup, lanes: Lanes) {
    this.#parts = parts;
    this.#policy = setup;
    this.#lanes = lanes;
    this.#courier = new Courier(parts, setup);
    this.#settler = new Settler(parts, setup);
  }

  async send(messages: Claimed<ClaimedMessage>[], places: Place[]): Promise<void> {
    const overtaken = await overtakenAmong(this.#parts, messages);
    const wanted = messages.filter(({ id }) => !overtaken.has(id));
    const putOff = overTheCap(wanted, this.#parts.clock());
    await Promise.all(
      messages.map(async (claimed, index) => {
        const record = await this.#attempt(claimed, overtaken.has(claimed.id), putOff.get(claimed.id));
        places[index]?.vacate();
        await this.#persist(claimed.id, record);
        places[index]?.end();
      }),
    );
  }

  /** Another node may have parked mail there, and raised an incident. */
  noteWaiting(lane: string): void {
    const { transport, sender } = parseLane(lane);
    if (transport && sender) this.#mended.delete(faultCause(transport, sender));
  }

  stopWaiting(): void {
    this.#isPatient = false;
  }

  async #attempt(
    claimed: Claimed<ClaimedMessage>,
    isOvertaken: boolean,
    putOffUntil: number | undefined,
  ): Promise<Recording> {
    const [settler, { retryMs }] = [this.#settler, this.#policy];
    const earlier = claimed.attempts.slice(0, -1);
    const at = claimed.attempts.at(-1)?.at ?? claimed.createdAt.toISOString();
    const message: Begun = { ...claimed, attempts: withInterruptions(claimed, earlier), at };
    if (isOvertaken) return () => settler.putBack(message, { status: 'cancelled' });
    // Settling it holds it or gives it up, where that is due. Else a message that ends the process would do so for ever.
    const wasCutShort = earlier.at(-1)?.recipients.length === 0;
    if (wasCutShort && !settler.goesOn(message)) return () => settler.settle(message);
    if (claimed.wanted || putOffUntil) return () => settler.putBack(message, { until: putOffUntil });

    const left = [...recipientsLeft(message)].filter(([, used]) => used <= retryMs.length).map(([address]) => address);
    // One that was held in doubt at its last attempt has been released for one more.
    const all = left.length > 0 ? left : [...recipientsLeft(message).keys()];
    const barred = suppressedFates(claimed, all);
    const to = all.filter((address) => !barred.some((fate) => fate.address === address));
    if (to.length === 0) return () => settler.settle(message, { at, recipients: barred });
    return this.#handOver(message, to, barred);
  }

  async #handOver(message: Begun, to: string[], barred: DeliveryStatus[]): Promise<Recording> {
    const [settler, lanes, start] = [this.#settler, this.#lanes, performance.now()];
    const { delivery, raw, isWithdrawn } = await this.#courier.deliver(message, to, (name) => lanes.relieve(name));
    if (isWithdrawn) return () => settler.putBack(message, { status: 'cancelled' });
    const [{ transport }, { home }, now] = [delivery, parseLane(message.lane), this.#parts.clock()];
    const name = transport ?? (message.letter.kind === 'webhook' ? home : 'default');

    if ('fault' in delivery) {
      const lane = `${home} ${name} ${message.sender}`;
      const until = lanes.paceOf(lane).fault(now);
      this.noteWaiting(lane);
      return () => settler.putBack(message, { lane, until, transport: name, fault: this.#words(delivery.fault) });
    }
    if ('busyMs' in delivery) {
      const lane = `${home} ${name}`;
      lanes.paceOf(lane).busy(now, delivery.busyMs);
      return () => settler.putBack(message, { lane });
    }
    lanes.paceOf(message.lane).taken(performance.now() - start);
    lanes.relieve(name);
    const recipients = [...delivery.recipients, ...barred].map((fate) => ({ ...fate, reply: this.#words(fate.reply) }));
    return async () => {
      await settler.settle(message, { at: message.at, transport, recipients }, raw);
      await this.#closeFaults(message, name);
    };
  }

  /** It may have gone through another transport than the one that it waited for. */
  async #closeFaults({ lane, sender }: Begun, transport: string): Promise<void> {
    for (const name of new Set([transport, parseLane(lane).transport ?? transport])) {
      const cause = faultCause(name, sender);
      if (this.#mended.has(cause)) continue;
      this.#mended.add(cause);
      await closeIncident(this.#parts.db, { cause }, 'retried');
    }
  }

  /** Mail whose fate is not stored goes again, so a passing overload or outage of the database is waited out. */
  async #persist(outboxId: string, record: Recording): Promise<void> {
    for (let tries = 1; ; tries++) {
      try {
        return await record();
      } catch (error) {
        // It was erased, or another node has taken it over.
        if (error instanceof AlreadyDone) return;
        if (!isPassing(error) || !this.#isPatient || tries === RECORDING_TRIES) {
          const reason = messageOf(error).slice(-200);
          return this.#parts.log.warn({ outboxId, reason }, 'the fate of a message was not stored, so it is unknown');
        }
        await sleep(500);
      }
    }
  }

  /** A server's reply may repeat the Message-ID or the Reply-To. */
  #words(reply: string): string {
    return storableText(this.#parts.tokens.mask(reply).slice(0, MAX_WORDS));
  }
}
