import type { Clock } from '../runtime/clock.ts';
import type { Db } from '../store/sql.ts';
import { sweepPage, sweepPieces, takeSweepTurn } from '../store/retention/sweep.ts';

/** Under the duty's minute, so that no round comes just too early. */
const REST_MS = 50_000;
const PAGES_A_TURN = 10;

/** Removes bodies that nothing holds. It goes round the table, a stretch at each turn, whichever node takes it. */
export class Sweep {
  readonly #parts: { db: Db; clock: Clock };

  constructor(parts: { db: Db; clock: Clock }) {
    this.#parts = parts;
  }

  /** It never asks for another round at once. */
  async work(): Promise<false> {
    const { db, clock } = this.#parts;
    let after = await takeSweepTurn(db, new Date(clock()), new Date(clock() + REST_MS));
    for (let page = 0; page < PAGES_A_TURN && after !== undefined; page++) {
      after = await sweepPage(db, after);
      if (after) continue;
      await sweepPieces(db);
      break;
    }
    return false;
  }
}
