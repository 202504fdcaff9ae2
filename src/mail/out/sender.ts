import { setTimeout as sleep } from 'node:timers/promises';
import { storableText } from '../../model/json.ts';
import { messageOf } from '../../model/problem.ts';
import type { Claimed } from '../../store/claims.ts';
import { closeIncident } from '../../store/operations/incidents.ts';
import { partsOfLane, type Tried } from '../../store/outbox/lanes.ts';
import type { Fate } from '../../store/outbox/outbox.ts';
import { AlreadyDone } from '../../store/commit/writes.ts';
import type { MailParts } from '../parts.ts';
import { Courier, type Carriers } from './courier.ts';
import { recipientsLeft, withInterruptions } from './fate.ts';
import type { Lanes } from './lanes.ts';
import { overtakenAmong } from './overtaken.ts';
import type { Place } from './pace.ts';
import { overTheCap, suppressedFates } from './screen.ts';
import { isPassing, Settler, type Begun, type RetryPolicy } from './settler.ts';
import { faultCause } from './troubles.ts';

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

  async send(messages: Claimed<Tried>[], places: Place[]): Promise<void> {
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
    const { transport, sender } = partsOfLane(lane);
    if (transport && sender) this.#mended.delete(faultCause(transport, sender));
  }

  stopWaiting(): void {
    this.#isPatient = false;
  }

  async #attempt(claimed: Claimed<Tried>, isOvertaken: boolean, putOffUntil: number | undefined): Promise<Recording> {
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

  async #handOver(message: Begun, to: string[], barred: Fate[]): Promise<Recording> {
    const [settler, lanes, start] = [this.#settler, this.#lanes, performance.now()];
    const { delivery, raw, isWithdrawn } = await this.#courier.deliver(message, to, (name) => lanes.relieve(name));
    if (isWithdrawn) return () => settler.putBack(message, { status: 'cancelled' });
    const [{ transport }, { home }, now] = [delivery, partsOfLane(message.lane), this.#parts.clock()];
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
    for (const name of new Set([transport, partsOfLane(lane).transport ?? transport])) {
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
