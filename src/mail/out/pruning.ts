import { pruneIncidents } from '../../store/operations/incidents.ts';
import { pruneOutbox } from '../../store/outbox/pruning.ts';
import type { MailParts } from '../parts.ts';

const DAY_MS = 24 * 3600_000;
const CLOSED_INCIDENT_DAYS = 90;

/** Once a day, removes what is over and is no evidence: finished mail of no item, mail events and closed incidents. */
export class Pruning {
  readonly #parts: MailParts;
  /** How long finished mail and its events are kept. */
  readonly #days: number;
  #walk: AsyncGenerator<void> | undefined;
  #nextWalkAt = 0;

  constructor(parts: MailParts, days: number) {
    this.#parts = parts;
    this.#days = days;
  }

  /** Takes one short step, and says whether there are more. */
  async work(): Promise<boolean> {
    const now = this.#parts.clock();
    if (!this.#walk) {
      if (now < this.#nextWalkAt) return false;
      this.#nextWalkAt = now + DAY_MS;
      this.#walk = this.#prune(now);
    }
    if ((await this.#walk.next()).done) this.#walk = undefined;
    return this.#walk !== undefined;
  }

  async *#prune(now: number): AsyncGenerator<void> {
    const { db } = this.#parts;
    yield* pruneOutbox(db, new Date(now - this.#days * DAY_MS));
    yield* pruneIncidents(db, new Date(now), new Date(now - CLOSED_INCIDENT_DAYS * DAY_MS));
  }
}
