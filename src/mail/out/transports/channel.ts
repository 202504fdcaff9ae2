import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../../runtime/clock.ts';
import { PERIOD_MS, type TransportDoc } from './configuration.ts';
import { Signer } from './dkim.ts';
import type { Carrier, Delivery, Fault, Parcel, Transport } from './transport.ts';

/** The pause between probes doubles from the first to the second, since accounts are locked for wrong passwords. */
const PAUSE_MS = { first: 1000, longest: 10_000 };
/** A host that has gone silent takes a probe 20 s. Mail does not wait that long for another transport. */
const PROBE_PATIENCE_MS = 2000;

/** Whether a carrier can take mail, as far as is known. */
export class Health {
  lastFault: { at: string; message: string } | null = null;
  readonly #carrier: Carrier;
  readonly #clock: Clock;
  #outage: { fault: string; pauseMs: number; probeAt: number } | undefined;
  #probing: { done: Promise<string | undefined>; briefly: Promise<unknown> } | undefined;

  constructor(carrier: Carrier, clock: Clock) {
    this.#carrier = carrier;
    this.#clock = clock;
  }

  /** What keeps it offline. */
  get fault(): string | undefined {
    return this.#outage?.fault;
  }

  /** Probes, if it is offline and the time for that has come. */
  async recheck(): Promise<void> {
    if (!this.#outage || this.#clock() < this.#outage.probeAt) return;
    void this.probe();
    await this.#probing?.briefly;
  }

  probe(): Promise<string | undefined> {
    if (this.#probing) return this.#probing.done;
    const done = this.#carrier.probe().then((fault) => {
      const pauseMs = Math.min(2 * (this.#outage?.pauseMs ?? 0), PAUSE_MS.longest);
      this.#outage = this.#probing = undefined;
      if (fault !== undefined) this.note({ fault, offline: true }, pauseMs || PAUSE_MS.first);
      return fault;
    });
    this.#probing = { done, briefly: Promise.race([done, sleep(PROBE_PATIENCE_MS, undefined, { ref: false })]) };
    return done;
  }

  note({ fault, offline }: Fault, pauseMs = PAUSE_MS.first): void {
    const now = this.#clock();
    this.lastFault = { at: new Date(now).toISOString(), message: fault };
    if (offline) this.#outage ??= { fault, pauseMs, probeAt: now + pauseMs };
  }
}

/** The part of a limit that bulk mail may use, so that a large set leaves room for requests. */
const FOR_BULK = 0.9;

/** Keeps to a limit over any period, as providers count it: a bucket of tokens would allow twice that after a pause. */
export class Rate {
  limit: TransportDoc['rate'];
  /** When the latest messages went, oldest first. */
  #times: number[] = [];

  /** How long a message has to wait: 0 if it may go. */
  waitMs(now: number, urgent: boolean): number {
    if (!this.limit) return 0;
    const { messages, per } = this.limit;
    const oldest = this.#times.at(-(urgent ? messages : Math.max(1, Math.floor(messages * FOR_BULK))));
    return oldest === undefined ? 0 : Math.max(0, oldest + PERIOD_MS[per] - now);
  }

  count(now: number): void {
    if (!this.limit) return;
    if (this.#times.push(now) > 2 * this.limit.messages) this.#times = this.#times.slice(-this.limit.messages);
  }

  /** For a message that was counted, and then did not go. */
  uncount(then: number): void {
    const index = this.#times.lastIndexOf(then);
    if (index >= 0) this.#times.splice(index, 1);
  }
}

type Lane = 'urgent' | 'bulk';

/** Real time, since it is the caller's own slots that are being held up. */
const PATIENCE_MS = 1000;

/** Lets only so many messages go at once. Urgent ones go first, and one slot is kept for them unless it is the only one. */
export class Slots {
  readonly #all: number;
  readonly #waiting = { urgent: new Set<() => void>(), bulk: new Set<() => void>() };
  readonly #taken = { urgent: 0, bulk: 0 };
  /** In these, a message has run out of patience since a slot was last given out, so others need not wait to. */
  readonly #slow = new Set<Lane>();

  constructor(all: number) {
    this.#all = all;
  }

  /** It says whether there is a slot, which must then be given back. */
  async take(lane: Lane, isPatient: boolean): Promise<boolean> {
    if (this.#tryTake(lane)) return true;
    if (this.#slow.has(lane) && !isPatient) return false;
    return new Promise((settle) => {
      const giveUp = () => {
        this.#waiting[lane].delete(go);
        this.#slow.add(lane);
        settle(false);
      };
      const timer = isPatient ? undefined : setTimeout(giveUp, PATIENCE_MS);
      const go = () => {
        clearTimeout(timer);
        settle(true);
      };
      this.#waiting[lane].add(go);
    });
  }

  giveBack(from: Lane): void {
    this.#taken[from]--;
    for (const lane of ['urgent', 'bulk'] as const) {
      for (const go of this.#waiting[lane]) {
        if (!this.#tryTake(lane)) break;
        this.#waiting[lane].delete(go);
        go();
      }
    }
  }

  #tryTake(lane: Lane): boolean {
    const { urgent, bulk } = this.#taken;
    if (urgent + bulk >= this.#all || (lane === 'bulk' && bulk >= Math.max(1, this.#all - 1))) return false;
    this.#taken[lane]++;
    this.#slow.delete(lane);
    return true;
  }
}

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
