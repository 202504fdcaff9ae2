import { actorIn, type Event } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import { nextWake, type Item } from '../model/item.ts';
import type { Problem } from '../model/problem.ts';
import { withhold } from './quiet.ts';
import { mayRead } from './rights.ts';
import type { Decision, Situation } from './turn.ts';

/** An event, and the value that is unique to it. */
export type Task = Pick<Situation, 'event' | 'seed'>;

/** Events that commit together. If `atomic`, the first that is refused undoes the others. */
export interface Job {
  tasks: Task[];
  atomic: boolean;
}

/** An event that reached an item, with the further events that its scripts queued. */
export type Decided = Decision & { seed: string; followers?: Decided[] };

/** What became of an event. One that never reached an item has only a problem, and leaves no trace. */
export type Outcome = Decided | { problem: Problem; item?: undefined; entry?: undefined };

export interface Shelf {
  item(id: string): Item | undefined;
  folder(name: string): Folder | undefined;
}

export type Case = Pick<Situation, 'event' | 'seed' | 'item' | 'folder'>;

/** Supplies the tables and scripts that a job's events need. */
export interface Judge {
  now: number;
  /** Tells which of the job's own events is being decided, from here on. */
  begin(index: number): void;
  decide(one: Case): Promise<Decision>;
  refuse(one: Case, problem: Problem): Decision;
  followersOf(seed: string): readonly Task[];
}

/** An outcome, and all that followed from it, in the order of deciding. */
export const withFollowers = (outcome: Outcome): Decided[] =>
  outcome.entry ? [outcome, ...(outcome.followers ?? []).flatMap(withFollowers)] : [];

const notFound = (detail: string): Outcome => ({ problem: { code: 'not_found', detail } });

/** An item that the caller may not read is, to them, not there. Mail is judged even so, since its sender must be told. */
function isReachable(event: Event, item: Item, folder: Folder, now: number): boolean {
  if (event.type === 'timer') return Boolean(event.again) || (nextWake(item) ?? Infinity) <= now;
  const caller = 'mail' in event ? null : actorIn(event);
  return !caller || (!item.deleted && mayRead(caller, item, folder));
}

/** A shelf on which outcomes can be laid without touching the one below. */
export class Draft implements Shelf {
  readonly #below: Shelf;
  readonly #changed = new Map<string, Item>();

  constructor(below: Shelf) {
    this.#below = below;
  }

  item(id: string): Item | undefined {
    return this.#changed.get(id) ?? this.#below.item(id);
  }

  folder(name: string): Folder | undefined {
    return this.#below.folder(name);
  }

  lay(outcome: Outcome): void {
    for (const { item } of withFollowers(outcome)) if (item) this.#changed.set(item.id, item);
  }
}

/** The followers of an event stand or fall with it: a refusal of one of them refuses it. */
async function decideTask({ event, seed }: Task, shelf: Shelf, judge: Judge): Promise<Outcome> {
  const item = event.type === 'create' ? null : shelf.item(event.itemId);
  const folder = shelf.folder(event.type === 'create' ? event.folder : (item?.folder ?? ''));
  if (event.type === 'create' && !folder) return notFound(`There is no folder "${event.folder}".`);
  if (item === undefined || !folder || (item && !isReachable(event, item, folder, judge.now))) {
    return notFound('There is no such item.');
  }

  const one = { event, seed, item, folder };
  const decided: Decided = Object.assign(await judge.decide(one), { seed });
  const queued = decided.entry.result === 'applied' ? judge.followersOf(seed) : [];
  if (queued.length === 0) return decided;

  const draft = new Draft(shelf);
  draft.lay(decided);
  decided.followers = [];
  for (const task of queued) {
    const outcome = await decideTask(task, draft, judge);
    if (!outcome.entry || outcome.problem) {
      const detail = `The ${task.event.type} that a script queued was refused. ${outcome.problem?.detail}`;
      return { ...judge.refuse(one, { code: 'script_error', detail }), seed };
    }
    draft.lay(outcome);
    decided.followers.push(outcome);
  }
  return decided;
}

/**
 * Decides a job's events in order, each seeing the items as those before it left them. It gives an outcome for
 * each event or, where an atomic job fails, for the one that failed alone.
 */
export async function decideJob(job: Job, shelf: Shelf, judge: Judge): Promise<Outcome[]> {
  const draft = new Draft(shelf);
  const outcomes: Outcome[] = [];
  for (const [index, task] of job.tasks.entries()) {
    judge.begin(index);
    const outcome = await decideTask(task, draft, judge);
    if (job.atomic && outcome.problem) return [alone(outcome, { ...outcome.problem, operation: index }, shelf)];
    if (task.event.type === 'create' && task.event.quiet) withFollowers(outcome).forEach(withhold);
    draft.lay(outcome);
    outcomes.push(outcome);
  }
  return outcomes;
}

function alone(outcome: Outcome, problem: Problem, shelf: Shelf): Outcome {
  if (!outcome.entry) return { problem };
  const item = (outcome.item && shelf.item(outcome.item.id)) ?? null;
  const state = item?.state ?? null;
  return { ...outcome, problem, item, entry: { ...outcome.entry, from: state, to: state } };
}
