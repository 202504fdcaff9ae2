import type { Clock } from '../../../runtime/clock.ts';
import type { TransportDoc } from './configuration.ts';
import { Signer } from './dkim.ts';
import { Health } from './health.ts';
import { Rate } from './rate.ts';
import { Slots } from './slots.ts';
import type { Carrier, Delivery, Parcel, Transport } from './transport.ts';

const CONNECTIONS = 8;
/** When mail that found no free connection is to come again. */
const BUSY_MS = 500;

/** What outlasts a change of a transport's settings. */
export class History {
  /** Of recipients, but for `faults`, which is of messages. */
  readonly counts = { sent: 0, deferred: 0, rejected: 0, unknown: 0, faults: 0 };
  readonly rate = new Rate();
}

/** A carrier with a name, and all that carriers have in common: turns, a rate limit, signatures, and being offline. */
export class Channel implements Transport {
  readonly health: Health;
  readonly signer: Signer;
  readonly history: History;
  readonly name: string;
  readonly #carrier: Carrier;
  readonly #clock: Clock;
  readonly #slots: Slots;
  readonly #underWay = new Set<Promise<unknown>>();
  #closed = false;

  constructor(name: string, carrier: Carrier, doc: Partial<TransportDoc>, clock: Clock, history = new History()) {
    this.name = name;
    this.#carrier = carrier;
    this.#clock = clock;
    this.#slots = new Slots(doc.connections ?? CONNECTIONS);
    this.health = new Health(carrier, clock);
    this.signer = new Signer(doc.dkim ?? {});
    this.history = history;
    history.rate.limit = doc.rate;
  }

  async send(mail: Parcel): Promise<Delivery> {
    if (this.#closed) return { fault: 'The transport is closed', transport: this.name };
    const sending = this.#inTurn(mail);
    this.#underWay.add(sending);
    return { ...(await sending.finally(() => this.#underWay.delete(sending))), transport: this.name };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#underWay);
    await this.#carrier.close();
  }

  async #inTurn(mail: Parcel): Promise<Delivery> {
    const { urgent = false, unqueued = false } = mail;
    const lane = urgent ? 'urgent' : 'bulk';
    await this.health.recheck();
    const hindrance = this.#hindrance(urgent);
    if (hindrance) return hindrance;
    if (!(await this.#slots.take(lane, unqueued))) return { busyMs: BUSY_MS };
    try {
      return this.#hindrance(urgent) ?? (await this.#carry(mail));
    } finally {
      this.#slots.giveBack(lane);
    }
  }

  #hindrance(urgent: boolean): Delivery | undefined {
    const { fault } = this.health;
    if (fault !== undefined) return { fault, offline: true };
    const busyMs = this.history.rate.waitMs(this.#clock(), urgent);
    return busyMs ? { busyMs } : undefined;
  }

  async #carry(mail: Parcel): Promise<Delivery> {
    const [{ counts, rate }, now] = [this.history, this.#clock()];
    rate.count(now);
    const delivery = await this.#carrier.send({ ...mail, raw: await this.signer.sign(mail) });
    if ('recipients' in delivery) for (const { status } of delivery.recipients) counts[status]++;
    if ('fault' in delivery) {
      counts.faults++;
      rate.uncount(now);
      this.health.note(delivery);
    }
    return delivery;
  }
}
