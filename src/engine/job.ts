import { actorIn, type Event } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import { nextWake, type Item } from '../model/item.ts';
import type { Problem } from '../model/problem.ts';
import { mayRead } from './rights.ts';
import type { Decision } from './turn.ts';

/** Events that commit together. If `atomic`, the first that is refused undoes the others. */
export interface Job {
  events: Event[];
  seeds: string[];
  atomic: boolean;
}

/** What became of an event. One that never reached an item has only a problem, and leaves no trace. */
export type Outcome = Decision | { problem: Problem; item?: undefined; entry?: undefined };

export interface Shelf {
  item(id: string): Item | undefined;
  folder(name: string): Folder | undefined;
}

const notFound = (detail: string): Outcome => ({ problem: { code: 'not_found', detail } });

/** An item that the caller may not read is, to them, not there. Mail is judged even so, since its sender must be told. */
function isReachable(event: Event, item: Item, folder: Folder, now: number): boolean {
  if (event.type === 'timer') return Boolean(event.again) || (nextWake(item) ?? Infinity) <= now;
  const caller = 'mail' in event ? null : actorIn(event);
  return !caller || (!item.deleted && mayRead(caller, item, folder));
}

/**
 * Decides a job's events in order, each seeing the items as those before it left them. It gives an outcome for
 * each event or, where an atomic job fails, for the one that failed alone.
 */
export async function decideJob(
  job: Job,
  shelf: Shelf,
  now: number,
  decideOne: (index: number, item: Item | null, folder: Folder) => Promise<Decision>,
): Promise<Outcome[]> {
  const changed = new Map<string, Item>();
  const outcomes: Outcome[] = [];
  for (const [index, event] of job.events.entries()) {
    const item = changed.get(event.itemId) ?? shelf.item(event.itemId);
    const folder = shelf.folder(event.type === 'create' ? event.folder : (item?.folder ?? ''));
    let outcome: Outcome;
    if (event.type === 'create') {
      outcome = folder ? await decideOne(index, null, folder) : notFound(`There is no folder "${event.folder}".`);
    } else if (item && folder && isReachable(event, item, folder, now)) {
      outcome = await decideOne(index, item, folder);
    } else {
      outcome = notFound('There is no such item.');
    }
    if (job.atomic && outcome.problem) return [alone(outcome, outcome.problem, index, shelf)];
    if (outcome.item) changed.set(event.itemId, outcome.item);
    outcomes.push(outcome);
  }
  return outcomes;
}

function alone(outcome: Outcome, cause: Problem, index: number, shelf: Shelf): Outcome {
  const problem = { ...cause, operation: index };
  if (!outcome.entry) return { problem };
  return { ...outcome, problem, item: (outcome.item && shelf.item(outcome.item.id)) ?? null };
}
