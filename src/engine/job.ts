import { actorIn, mailIn, type Event } from '../model/event.ts';
import type { Folder } from '../model/folder.ts';
import { asRelative, firstTold, isStillAs, nextDueAt, parentOf, type Item, type ItemSummary } from '../model/item.ts';
import { keyText, type KeyQuery } from '../model/keys.ts';
import { recipientsOf } from '../model/letter.ts';
import { CHILD_LIMITS, SCRIPT_LIMITS } from '../model/limits.ts';
import type { Problem } from '../model/problem.ts';
import type { Decision, DecisionInput, OtherItems } from './context.ts';
import { mayRead } from './rights.ts';
import { routedCreateEvent } from './routing.ts';

/** An event with its seed, a random value that identifies it. */
export type SeededEvent = Pick<DecisionInput, 'event' | 'seed'>;

/** Events that commit together. If `atomic`, the first that is refused undoes the others. */
export interface Job {
  events: SeededEvent[];
  atomic: boolean;
}

/** An event that reached an item, with the further events that its scripts queued or routed. */
export type DecidedEvent = Decision & { seed: string; followers?: DecidedEvent[] };

/** The result of an event. One that never reached an item has only a problem, and gets no audit entry. */
export type Outcome = DecidedEvent | { problem: Problem; item?: undefined; entry?: undefined };

export interface ItemSource extends OtherItems {
  item(id: string): Item | undefined;
  folder(name: string): Folder | undefined;
}

export type EventInput = Pick<DecisionInput, 'event' | 'seed' | 'item' | 'folder' | 'others'>;

/** Decides single events for `decideJob`, supplying the table and the script runner that each needs. */
export interface Decider {
  now: number;
  /** Tells which of the job's own events is being decided, from here on. */
  begin(index: number): void;
  decide(one: EventInput): Promise<Decision>;
  refuse(one: EventInput, problem: Problem): Decision;
  followersOf(seed: string): readonly SeededEvent[];
  /** Names a routed item and its onCreate. The same key gives the same names whenever the job is decided again. */
  identify(key: string): { seed: string; itemId: string };
  hashOf(this: void, text: string): string;
}

/** An outcome, and all that followed from it, in the order of deciding. */
export function withFollowers(outcome: Outcome): DecidedEvent[] {
  if (!outcome.entry) return [];
  return outcome.followers ? [outcome, ...outcome.followers.flatMap(withFollowers)] : [outcome];
}

/** The item as an event leaves it or, if it was moved, where that ended. */
export function finalItemOf(outcome: Outcome): Item | null | undefined {
  const moved = outcome.item?.movedTo;
  const arrival = moved && outcome.entry && outcome.followers?.find(({ item }) => item?.id === moved.itemId);
  return arrival ? finalItemOf(arrival) : outcome.item;
}

const notFound = (detail: string): Outcome => ({ problem: { code: 'not_found', detail } });

/**
 * An item that the caller may not read is reported as missing. Mail reaches it even so, since its sender must be told.
 */
function isReachable(event: Event, item: Item, folder: Folder, now: number): boolean {
  if (event.type === 'timer') return Boolean(event.again) || (nextDueAt(item) ?? Infinity) <= now;
  if (event.type === 'child' || event.type === 'parent') return !item.deleted && (item.open || event.type === 'child');
  const caller = 'mail' in event ? null : actorIn(event);
  return !caller || (!item.deleted && mayRead(caller, item, folder));
}

/** Shows items as outcomes have left them, without changing the source below. */
export class ItemOverlay implements ItemSource {
  readonly #below: ItemSource;
  readonly #changed = new Map<string, Item>();

  constructor(below: ItemSource) {
    this.#below = below;
  }

  item(id: string): Item | undefined {
    return this.#changed.get(id) ?? this.#below.item(id);
  }

  folder(name: string): Folder | undefined {
    return this.#below.folder(name);
  }

  withKey(query: KeyQuery): ItemSummary[] {
    const { folder, names, text } = query;
    const fits = (item: Item) => item.folder === folder && !item.deleted && keyText(names, item.fields) === text;
    const unchanged = this.#below.withKey(query).filter(({ id }) => !this.#changed.has(id));
    return [...unchanged, ...this.#changed.values().filter(fits)].sort((a, b) => (a.id < b.id ? -1 : 1));
  }

  relatives(wanted: Parameters<OtherItems['relatives']>[0]): ItemSummary[] {
    const here = wanted.map((one) => {
      const item = this.#changed.get(one.id);
      return item && isStillAs(item, one) ? item : undefined;
    });
    const rest = wanted.filter((_, index) => !here[index]);
    const below = (rest.length ? this.#below.relatives(rest) : []).values();
    return here.map((item) => item ?? below.next().value!);
  }

  apply(outcome: Outcome): void {
    for (const { item } of withFollowers(outcome)) if (item) this.#changed.set(item.id, item);
  }
}

/** What one of a job's own events has used up, together with all that follows from it. */
interface Spent {
  effects: number;
  hops: number;
  children: number;
}

function overspent({ effects, hops, children }: Spent, event: Event): string | undefined {
  const max = { hops: SCRIPT_LIMITS.hops, effects: SCRIPT_LIMITS.effects + children * CHILD_LIMITS.effectsEach };
  const depth = (event.type === 'create' && event.routed?.start?.path.match(/\//g)?.length) || 0;
  if (Math.max(hops, depth) > max.hops) return `An event can have at most ${max.hops} routing hops. Is there a cycle?`;
  if (children > CHILD_LIMITS.inEvent) return `An event can make at most ${CHILD_LIMITS.inEvent} children.`;
  return effects > max.effects ? `An event can have at most ${max.effects} effects in all.` : undefined;
}

/** Makes the onCreate events for a decision's `moveTo`, `copyTo` and `spawn`, and notes in the decision where they lead. */
function routesOf(
  { event, seed, item: before }: EventInput,
  { item, entry, routes }: Decision,
  decider: Decider,
): SeededEvent[] {
  if (!item || routes.length === 0) return [];
  const earlier = event.type === 'create' ? event.routed?.start : undefined;
  const start = earlier ?? { seed, version: before?.version ?? 0, mail: mailIn(event), path: '' };
  return routes.map((route, index) => {
    const { folder, how } = route;
    const path = `${start.path}/${index}:${folder}`;
    const named = decider.identify(start.seed + path);
    const hop = { itemId: named.itemId, folder, how };
    (entry.details.routedTo ??= []).push(hop);
    if (how === 'move') item.movedTo = hop;
    return {
      seed: named.seed,
      event: routedCreateEvent(item, route, named.itemId, { ...start, path }, decider.hashOf),
    };
  });
}

/** Turns a follower's problem into that of the event that led to it. A folder's refusal keeps its code. */
function refusalOfParent({ event }: SeededEvent, { code, detail, problems }: Problem): Problem {
  if (event.type !== 'create' || !event.routed) {
    return { code: 'script_error', detail: `The ${event.type} that a script queued was refused. ${detail}` };
  }
  if (code === 'script_limit') return { code, detail };
  const { how } = event.routed.from;
  const told = `The ${how === 'spawn' ? 'child in' : `${how} to`} "${event.folder.slice(0, 100)}" was refused. ${detail}`;
  return { code: code === 'not_found' ? 'script_error' : code, detail: told, problems };
}

function adoptChildren({ item, followers = [] }: DecidedEvent): void {
  const born = followers.flatMap(({ item: child }) =>
    child?.version === 1 && parentOf(child) === item?.id ? child : [],
  );
  if (!item || born.length === 0) return;
  item.children = [...(item.children ?? []), ...born.map(asRelative).map(firstTold)];
}

/** Decides an event, and then its followers. If one of those is refused, so is the event. */
async function decideEvent(
  { event, seed }: SeededEvent,
  source: ItemSource,
  decider: Decider,
  spent: Spent,
): Promise<Outcome> {
  const item = event.type === 'create' ? null : source.item(event.itemId);
  const folder = event.type === 'create' ? source.folder(event.folder) : item && source.folder(item.folder);
  if (event.type === 'create' && !folder) return notFound(`There is no folder "${event.folder.slice(0, 100)}".`);
  if (item === undefined || !folder || (item && !isReachable(event, item, folder, decider.now))) {
    return notFound('There is no such item.');
  }

  const one = { event, seed, item, folder, others: source };
  const decided: DecidedEvent = Object.assign(await decider.decide(one), { seed });
  if (decided.entry.result !== 'applied') return decided;
  const refused = (problem: Problem): DecidedEvent => {
    const refusal = decider.refuse(one, problem);
    refusal.entry.row = decided.entry.row;
    return { ...refusal, seed };
  };
  spent.effects += decided.effects;
  for (const { child } of decided.routes) spent[child ? 'children' : 'hops']++;
  const excess = overspent(spent, event);
  if (excess) return refused({ code: 'script_limit', detail: excess });
  const queued = [...routesOf(one, decided, decider), ...decider.followersOf(seed)];
  if (queued.length === 0) return decided;

  const overlay = new ItemOverlay(source);
  overlay.apply(decided);
  decided.followers = [];
  for (const seeded of queued) {
    const outcome = await decideEvent(seeded, overlay, decider, spent);
    if (outcome.problem) return refused(refusalOfParent(seeded, outcome.problem));
    overlay.apply(outcome);
    decided.followers.push(outcome as DecidedEvent);
  }
  adoptChildren(decided);
  return decided;
}

/**
 * Decides a job's events in order, each seeing the items as those before it left them. It gives an outcome for
 * each event or, where an atomic job fails, for the one that failed alone.
 */
export async function decideJob(job: Job, source: ItemSource, decider: Decider): Promise<Outcome[]> {
  const overlay = new ItemOverlay(source);
  const outcomes: Outcome[] = [];
  for (const [index, seeded] of job.events.entries()) {
    decider.begin(index);
    const outcome = await decideEvent(seeded, overlay, decider, { effects: 0, hops: 0, children: 0 });
    if (job.atomic && outcome.problem) return [failedAlone(outcome, { ...outcome.problem, operation: index }, source)];
    if (seeded.event.type === 'create' && seeded.event.quiet) withFollowers(outcome).forEach(withhold);
    overlay.apply(outcome);
    outcomes.push(outcome);
  }
  return outcomes;
}

function failedAlone(outcome: Outcome, problem: Problem, source: ItemSource): Outcome {
  if (!outcome.entry) return { problem };
  const item = (outcome.item && source.item(outcome.item.id)) ?? null;
  const state = item?.state ?? null;
  return { ...outcome, problem, item, entry: { ...outcome.entry, from: state, to: state } };
}

/**
 * Removes all mail and calls from the decision of a quiet event, and lists them in its audit entry. A request
 * stays open, so its people can answer through the API. They have no reply token until `remind()` mails them one.
 */
export function withhold(decision: Decision): void {
  const { item, entry } = decision;
  const unsent = [...decision.letters.map(({ letter }) => letter), ...decision.calls];
  if (unsent.length === 0) return;
  entry.details.withheld = unsent.map((one) => ({ kind: one.kind, to: recipientsOf(one), subject: one.subject }));
  entry.details.asked = entry.details.webhooks = entry.details.calls = undefined;
  decision.letters = [];
  decision.calls = [];

  const asked = unsent.flatMap((letter) => (letter.kind === 'request' ? letter.to : []));
  if (item?.request && asked.length) item.request.unmailed = [...new Set([...(item.request.unmailed ?? []), ...asked])];
}
