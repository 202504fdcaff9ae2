import { Refusal } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { withClaimed } from '../store/claims.ts';
import { isUnavailable, reasonOf } from '../store/database/errors.ts';
import type { Db } from '../store/sql.ts';
import { TIMERS } from '../store/items/items.ts';
import { addIncident } from './recorder.ts';
import type { Sinks } from './sinks.ts';

/** A backlog of timers is fired in batches of this size, so that live events are queued between them. */
const TIMERS_AT_ONCE = 400;

interface Parts {
  db: Db;
  clock: Clock;
  sinks: Sinks;
}

/** A timer that cannot be committed comes round again when its lease ends. If the fault is ours, someone is told. */
async function fire({ sinks, clock }: Parts, itemId: string, folder: string): Promise<void> {
  const event = { type: 'timer', itemId } as const;
  try {
    await sinks.submit({ events: [{ event }] });
  } catch (error) {
    if (isUnavailable(error) || error instanceof Refusal) throw error;
    const detail = `A timer cannot be fired, and is tried again meanwhile: ${reasonOf(error).slice(0, 300).toWellFormed()}`;
    const incident = { kind: 'timer', cause: `timer ${itemId}`, itemId, folder, detail, remedy: { event } } as const;
    await sinks.write((writes) => addIncident(writes, incident, clock()));
  }
}

/** Fires the timers that are due, and says whether there were any. */
export function fireDueTimers(parts: Parts, allowNext: () => void): Promise<boolean> {
  return withClaimed(parts, TIMERS, TIMERS_AT_ONCE, (due) => {
    allowNext();
    return Promise.all(due.map(({ id, folder }) => fire(parts, id, folder)));
  });
}
