import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../../runtime/clock.ts';
import { PERIOD_MS, type TransportDoc } from './configuration.ts';
import { Signer } from './dkim.ts';
import type { MailToSend, SendResult, Transport, TransportDriver, TransportFault } from './transport.ts';

/** The pause between probes doubles up to the longest, since servers lock an account after many wrong passwords. */
const PAUSE_MS = { first: 1000, longest: 10_000 };
/** A probe of a silent host takes 20 s. Mail waits only this long for it, so that it can fail over. */
const PROBE_WAIT_MS = 2000;

/** Tracks whether a driver can send mail. */
class Health {
  lastFault: { at: string; message: string } | null = null;
  readonly #driver: TransportDriver;
  readonly #clock: Clock;
  #outage: { fault: string; pauseMs: number; probeAt: number } | undefined;
  #probing: { done: Promise<string | undefined>; doneOrLate: Promise<unknown> } | undefined;

  constructor(driver: TransportDriver, clock: Clock) {
    this.#driver = driver;
    this.#clock = clock;
  }

  /** The fault that keeps it offline, if it is offline. */
  get fault(): string | undefined {
    return this.#outage?.fault;
  }

  /** Probes, if it is offline and the time for that has come. */
  async recheck(): Promise<void> {
    if (!this.#outage || this.#clock() < this.#outage.probeAt) return;
    void this.probe();
    await this.#probing?.doneOrLate;
  }

  probe(): Promise<string | undefined> {
    if (this.#probing) return this.#probing.done;
    const done = this.#driver.probe().then((fault) => {
      const pauseMs = Math.min(2 * (this.#outage?.pauseMs ?? 0), PAUSE_MS.longest);
      this.#outage = this.#probing = undefined;
      if (fault !== undefined) this.note({ fault, offline: true }, pauseMs || PAUSE_MS.first);
      return fault;
    });
    this.#probing = { done, doneOrLate: Promise.race([done, sleep(PROBE_WAIT_MS, undefined, { ref: false })]) };
    return done;
  }

  note({ fault, offline }: TransportFault, pauseMs = PAUSE_MS.first): void {
    const now = this.#clock();
    this.lastFault = { at: new Date(now).toISOString(), message: fault };
    if (offline) this.#outage ??= { fault, pauseMs, probeAt: now + pauseMs };
  }
}

/** The part of a limit that bulk mail may use, so that a large set leaves room for requests. */
const BULK_FRACTION = 0.9;

/** Keeps to a limit over any sliding period, as providers count it. A token bucket would allow up to twice that. */
class RateLimiter {
  limit: TransportDoc['rate'];
  /** When the latest messages went, oldest first. */
  #times: number[] = [];

  /** How long a message has to wait: 0 if it may go. */
  waitMs(now: number, urgent: boolean): number {
    if (!this.limit) return 0;
    const { messages, per } = this.limit;
    const oldest = this.#times.at(-(urgent ? messages : Math.max(1, Math.floor(messages * BULK_FRACTION))));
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

type Priority = 'urgent' | 'bulk';

/** This is real time and not the site's clock, since the caller's own slots are held up meanwhile. */
const MAX_WAIT_MS = 1000;

/** Limits how many messages go at once. Urgent ones go first, and one of several connections is kept for them. */
class ConnectionLimiter {
  readonly #max: number;
  readonly #waiting = { urgent: new Set<() => void>(), bulk: new Set<() => void>() };
  readonly #taken = { urgent: 0, bulk: 0 };
  /** The priorities at which a wait has timed out since a connection was last given out. Others there fail at once. */
  readonly #slow = new Set<Priority>();

  constructor(max: number) {
    this.#max = max;
  }

  /** Says whether a connection was acquired, which must then be released. */
  async acquire(priority: Priority, waitsForEver: boolean): Promise<boolean> {
    if (this.#tryAcquire(priority)) return true;
    if (this.#slow.has(priority) && !waitsForEver) return false;
    return new Promise((resolve) => {
      const giveUp = () => {
        this.#waiting[priority].delete(go);
        this.#slow.add(priority);
        resolve(false);
      };
      const timer = waitsForEver ? undefined : setTimeout(giveUp, MAX_WAIT_MS);
      const go = () => {
        clearTimeout(timer);
        resolve(true);
      };
      this.#waiting[priority].add(go);
    });
  }

  release(from: Priority): void {
    this.#taken[from]--;
    for (const priority of ['urgent', 'bulk'] as const) {
      for (const go of this.#waiting[priority]) {
        if (!this.#tryAcquire(priority)) break;
        this.#waiting[priority].delete(go);
        go();
      }
    }
  }

  #tryAcquire(priority: Priority): boolean {
    const { urgent, bulk } = this.#taken;
    if (urgent + bulk >= this.#max || (priority === 'bulk' && bulk >= Math.max(1, this.#max - 1))) return false;
    this.#taken[priority]++;
    this.#slow.delete(priority);
    return true;
  }
}

const CONNECTIONS = 8;
/** Mail that found no free connection is tried again after this long. */
const BUSY_MS = 500;

/** These are kept when a transport's settings change. */
class ChannelStats {
  /** `faults` counts messages, and the others count recipients. */
  readonly counts = { sent: 0, deferred: 0, rejected: 0, unknown: 0, faults: 0 };
  readonly rate = new RateLimiter();
}

/** A named driver, with what all drivers need: limits on connections and rate, DKIM signing, and a health check. */
export class Channel implements Transport {
  readonly health: Health;
  readonly signer: Signer;
  readonly stats: ChannelStats;
  readonly name: string;
  readonly #driver: TransportDriver;
  readonly #clock: Clock;
  readonly #connections: ConnectionLimiter;
  readonly #underWay = new Set<Promise<unknown>>();
  #closed = false;

  constructor(
    name: string,
    driver: TransportDriver,
    doc: Partial<TransportDoc>,
    clock: Clock,
    stats = new ChannelStats(),
  ) {
    this.name = name;
    this.#driver = driver;
    this.#clock = clock;
    this.#connections = new ConnectionLimiter(doc.connections ?? CONNECTIONS);
    this.health = new Health(driver, clock);
    this.signer = new Signer(doc.dkim ?? {});
    this.stats = stats;
    stats.rate.limit = doc.rate;
  }

  async send(mail: MailToSend): Promise<SendResult> {
    if (this.#closed) return { fault: 'The transport is closed', transport: this.name };
    const sending = this.#sendWhenFree(mail);
    this.#underWay.add(sending);
    return { ...(await sending.finally(() => this.#underWay.delete(sending))), transport: this.name };
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.allSettled(this.#underWay);
    await this.#driver.close();
  }

  async #sendWhenFree(mail: MailToSend): Promise<SendResult> {
    const { urgent = false, unqueued = false } = mail;
    const priority = urgent ? 'urgent' : 'bulk';
    await this.health.recheck();
    const obstacle = this.#obstacle(urgent);
    if (obstacle) return obstacle;
    if (!(await this.#connections.acquire(priority, unqueued))) return { busyMs: BUSY_MS };
    try {
      return this.#obstacle(urgent) ?? (await this.#signAndSend(mail));
    } finally {
      this.#connections.release(priority);
    }
  }

  #obstacle(urgent: boolean): SendResult | undefined {
    const { fault } = this.health;
    if (fault !== undefined) return { fault, offline: true };
    const busyMs = this.stats.rate.waitMs(this.#clock(), urgent);
    return busyMs ? { busyMs } : undefined;
  }

  async #signAndSend(mail: MailToSend): Promise<SendResult> {
    const [{ counts, rate }, now] = [this.stats, this.#clock()];
    rate.count(now);
    const delivery = await this.#driver.send({ ...mail, raw: await this.signer.sign(mail) });
    if ('recipients' in delivery) for (const { status } of delivery.recipients) counts[status]++;
    if ('fault' in delivery) {
      counts.faults++;
      rate.uncount(now);
      this.health.note(delivery);
    }
    return delivery;
  }
}
