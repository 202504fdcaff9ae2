import type { Clock } from '../runtime/clock.ts';
import { withClaimed } from '../store/claims.ts';
import type { Db } from '../store/sql.ts';
import { TIMERS } from '../store/timers.ts';
import type { Sinks } from './sinks.ts';

/** A backlog comes in portions, and live events join the line between them. */
const TIMERS_AT_ONCE = 200;

/** Wakes the items whose time has come, and says whether there were any. */
export function fireDueTimers(parts: { db: Db; clock: Clock; sinks: Sinks }): Promise<boolean> {
  return withClaimed(parts, TIMERS, TIMERS_AT_ONCE, (due) =>
    Promise.all(due.map(({ id }) => parts.sinks.submit({ events: [{ event: { type: 'timer', itemId: id } }] }))),
  );
}
