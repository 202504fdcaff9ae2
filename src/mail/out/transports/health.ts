import { setTimeout as sleep } from 'node:timers/promises';
import type { Clock } from '../../../runtime/clock.ts';
import type { Carrier, Fault } from './transport.ts';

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
