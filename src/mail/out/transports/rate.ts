import { PERIOD_MS, type TransportDoc } from './configuration.ts';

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
