import { Refusal } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { withClaimed } from '../store/claims.ts';
import { AlreadyDone } from '../store/commit.ts';
import { FAMILY_EVENTS, oldestFamilyEvents, type QueuedFamilyEvent } from '../store/items/family-events.ts';
import type { Db } from '../store/sql.ts';
import type { Sinks } from './sinks.ts';

const AT_ONCE = { items: 200, eventsOfEach: 50 };

/** The events leave the queue in the commit that records them, so each is raised once. */
async function raise(sinks: Sinks, queued: QueuedFamilyEvent[]): Promise<void> {
  try {
    await sinks.submit({
      events: queued.map(({ event }) => ({ event })),
      key: `family ${queued[0]?.id}`,
      alongside: (writes) => queued.forEach(({ id }) => writes.add('familyEventRemovals', { id })),
    });
  } catch (error) {
    const isTooLarge = error instanceof Refusal && error.problem.code === 'too_large';
    if (isTooLarge && queued.length > 1) return raise(sinks, queued.slice(0, 1));
    if (!(error instanceof AlreadyDone)) throw error;
  }
}

/** Raises the onChild and onParent events that are waiting, and says whether there were any. */
export function raiseFamilyEvents(
  parts: { db: Db; clock: Clock; sinks: Sinks },
  allowNext: () => void,
): Promise<boolean> {
  return withClaimed(parts, FAMILY_EVENTS, AT_ONCE.items, async (claimed) => {
    allowNext();
    const queued = await oldestFamilyEvents(
      parts.db,
      claimed.map(({ itemId }) => itemId),
      AT_ONCE.eventsOfEach,
    );
    const byItem = Map.groupBy(queued, ({ event }) => event.itemId);
    await Promise.all(Array.from(byItem.values(), (events) => raise(parts.sinks, events)));
  });
}
