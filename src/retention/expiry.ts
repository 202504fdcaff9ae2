import type { Clock } from '../runtime/clock.ts';
import type { Log } from '../runtime/log.ts';
import { sweepPage, sweepPieces, claimSweep } from '../store/bodies.ts';
import { isUnavailable } from '../store/database/errors.ts';
import { bouncesOfErasedMail, dismissedMail } from '../store/erasure.ts';
import {
  findRetention,
  listRetention,
  walkExpired,
  walkChangedSinceErasure,
  type RetentionRule,
} from '../store/retention.ts';
import type { Db } from '../store/sql.ts';
import { eraseBounce, eraseDismissedMail, eraseItem, type Erasure, type ErasureParts } from './erase.ts';

const HOUR_MS = 3600_000;
const DAY_MS = 24 * HOUR_MS;

/** One erasure, and the id to log if it fails. */
type Due = { about: { itemId: string } | { inboxId: string }; erase: () => Promise<void> };

/**
 * Once an hour, erases the items and the dismissed mail whose time is up, and the mail that has reached or quoted
 * erased items since.
 */
export class Expiry {
  readonly #parts: ErasureParts & { log: Log };
  readonly #dismissedMailDays: number;
  #walk: AsyncGenerator<Due | undefined> | undefined;
  #nextWalkAt = 0;

  constructor(parts: ErasureParts & { log: Log }, dismissedMailDays: number) {
    this.#parts = parts;
    this.#dismissedMailDays = dismissedMailDays;
  }

  /** Takes one short step, so that the server can stop between two, and says whether there are more. */
  async work(): Promise<boolean> {
    const { clock, log } = this.#parts;
    if (!this.#walk) {
      if (clock() < this.#nextWalkAt) return false;
      this.#nextWalkAt = clock() + HOUR_MS;
      this.#walk = this.#due();
    }
    const { done, value: due } = await this.#walk.next();
    if (done) this.#walk = undefined;
    if (done || !due) return !done;
    await due.erase().catch((error: unknown) => {
      if (isUnavailable(error)) throw error;
      log.error({ ...due.about, err: error }, 'an item could not be erased, and will be tried again');
    });
    return true;
  }

  /** It yields undefined after each batch of items, so that a step stays short even if nothing is due. */
  async *#due(): AsyncGenerator<Due | undefined> {
    const { db, clock } = this.#parts;
    for (const rule of await listRetention(db)) {
      for await (const ids of walkExpired(db, rule, new Date(this.#cutoff(rule)))) {
        yield* [...ids.map((id) => this.#item(this.#expired(id, rule))), undefined];
      }
    }
    // The hour lets the sender be told that their reply came too late.
    const reason = 'More reached the item after it was erased.';
    for await (const ids of walkChangedSinceErasure(db, new Date(clock() - HOUR_MS))) {
      yield* [...ids.map((itemId) => this.#item({ itemId, actor: null, reason })), undefined];
    }
    for (const inboxId of await bouncesOfErasedMail(db)) {
      yield { about: { inboxId }, erase: () => eraseBounce(this.#parts, inboxId) };
    }
    const days = this.#dismissedMailDays;
    const dismissed = `Its incident was dismissed more than ${days} days ago.`;
    for (const inboxId of await dismissedMail(db, new Date(clock() - days * DAY_MS))) {
      yield { about: { inboxId }, erase: () => eraseDismissedMail(this.#parts, inboxId, dismissed) };
    }
  }

  #item(erasure: Erasure): Due {
    return { about: { itemId: erasure.itemId }, erase: () => eraseItem(this.#parts, erasure) };
  }

  #cutoff({ days }: RetentionRule): number {
    return this.#parts.clock() - days * DAY_MS;
  }

  #expired(itemId: string, { folder, days }: RetentionRule): Erasure {
    return {
      itemId,
      actor: null,
      reason: `The folder keeps items for ${days} days.`,
      isStillDue: async (trx, { open, updatedAt }) => {
        const rule = await findRetention(trx, folder);
        return rule?.days === days && (rule.includeOpen || !open) && Date.parse(updatedAt) < this.#cutoff(rule);
      },
    };
  }
}

/** This is a little under the minute between two runs of the job, so that no run comes just too early. */
const SWEEP_INTERVAL_MS = 50_000;
const PAGES_PER_RUN = 10;

/** Removes bodies that nothing refers to. Each run, on whichever node, goes on from where the last one stopped. */
export class Sweep {
  readonly #parts: { db: Db; clock: Clock };

  constructor(parts: { db: Db; clock: Clock }) {
    this.#parts = parts;
  }

  /** Returns false, because the next run is never due at once. */
  async work(): Promise<false> {
    const { db, clock } = this.#parts;
    let after = await claimSweep(db, new Date(clock()), new Date(clock() + SWEEP_INTERVAL_MS));
    for (let page = 0; page < PAGES_PER_RUN && after !== undefined; page++) {
      after = await sweepPage(db, after);
      if (after) continue;
      await sweepPieces(db);
      break;
    }
    return false;
  }
}
