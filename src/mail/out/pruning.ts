import { pruneOutbox } from '../../store/outbox-pruning.ts';
import type { MailParts } from '../parts.ts';

const DAY_MS = 24 * 3600_000;

/** Once a day, clears the outbox of what has been kept long enough. */
export class Pruning {
  readonly #parts: MailParts;
  /** Undefined: all is kept. */
  readonly #days: number | undefined;
  #walk: AsyncGenerator<void> | undefined;
  #nextWalkAt = 0;

  constructor(parts: MailParts, days: number | undefined) {
    this.#parts = parts;
    this.#days = days;
  }

  /** Takes one short step, and says whether there are more. */
  async work(): Promise<boolean> {
    const now = this.#parts.clock();
    if (!this.#walk) {
      if (this.#days === undefined || now < this.#nextWalkAt) return false;
      this.#nextWalkAt = now + DAY_MS;
      this.#walk = pruneOutbox(this.#parts.db, new Date(now - this.#days * DAY_MS));
    }
    if ((await this.#walk.next()).done) this.#walk = undefined;
    return this.#walk !== undefined;
  }
}
