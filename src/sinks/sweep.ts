import type { Clock } from '../runtime/clock.ts';
import type { Db } from '../store/sql.ts';

/** Removes bodies that nothing holds. */
export class Sweep {
  constructor(_parts: { db: Db; clock: Clock }) {}

  async work(): Promise<boolean> {
    return false;
  }
}
