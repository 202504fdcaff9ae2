// Works out what a table would ask now, by running the scripts that asked once more. Nothing else that they do is kept.
import type { Item } from '../../model/item.ts';
import { sameJson, type JsonObject } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import type { RecordedEvent, Request, Terms } from '../../model/request.ts';
import { MOVING_EVENTS } from '../../model/row.ts';
import type { Row } from '../../model/table.ts';
import { escalatedBy, termsAsked } from '../effects.ts';
import { actorFor } from '../people.ts';
import { whyNotNamed } from '../rights.ts';
import { itemView, scopeOf } from '../scope.ts';
import type { Scope } from '../scripts.ts';
import type { Table } from '../table/compile.ts';
import { ANY_STATE, areAlternatives } from '../table/rows.ts';
import type { EventContext } from '../context.ts';
import type { Escalation } from '../requests/mailing.ts';
import { namesIn, NO_VALUES, restored, valuesReplaced, viewWithText } from './recorded-event.ts';
import { requestView } from '../requests/tally.ts';

type LocatedEvent = RecordedEvent & Required<Pick<RecordedEvent, 'scripts'>>;

/** One run of the scripts behind a request. */
interface Replay {
  ctx: EventContext;
  table: Table;
  item: Item;
  recorded: LocatedEvent;
}

interface Replayed {
  /** Undefined if the scripts asked nobody. */
  asked?: { terms: Terms; row: Row };
  escalatedTo: string[];
  /** The names in which they left the item different from what it really is. */
  differs: string[];
}

const RESTART = 'Have the item enter its state again, or submit a new one.';

const cannotAsk = (why: string) => new Refusal('conflict', `This change means asking afresh, but ${why}`);

function unknown(name: string): never {
  throw cannotAsk(`the script that asked reads ${name}, which is not on record for this request. ${RESTART}`);
}

/**
 * Shows scripts the present item in the recorded event. What they wrote then is undone, so that nothing counts twice.
 */
function scopeFor({ ctx, item, recorded }: Replay, state: string | null, kept: string[]): Scope {
  const { seed, previous, reply, request, edited, scripts } = recorded;
  const present = scopeOf(ctx, { about: recorded.about });
  const event: JsonObject = { ...recorded.event, at: ctx.at };
  for (const key of Object.keys(present.event).filter((one) => !(one in event))) {
    Object.defineProperty(event, key, { enumerable: true, get: () => unknown(`event.${key}`) });
  }
  const view = { ...restored(itemView(item), scripts.overwritten, [...edited, ...kept]), state };
  return {
    ...present,
    seed,
    event,
    item: view,
    kept,
    text: () => item.text,
    previous: () =>
      previous === undefined
        ? unknown('previous')
        : previous && { ...restored(viewWithText(item), previous), state: event.from ?? null },
    reply: () => (reply === undefined ? unknown('reply') : reply),
    request: () => (request === undefined ? unknown('request') : request),
  };
}

/**
 * Chooses among `rows` and fires the first that holds, or with no rows only enters the state. The scripts cannot
 * change what is `kept`. It gives nothing if the rows no longer lead to the item's state.
 */
async function run(replay: Replay, rows: readonly Row[], kept: string[]): Promise<Replayed | undefined> {
  const { ctx, table, item } = replay;
  const from = rows.length ? ((replay.recorded.event.from as string | null | undefined) ?? null) : item.state;
  const session = await ctx.input.scripts.open(table, scopeFor(replay, from, kept));
  async function actOnAll(event: 'onExit' | 'onEnter', state: string): Promise<void> {
    for (const row of table.rowsFor(event, state)) {
      if (await session.condition(row, item.state)) await session.action(row, item.state);
    }
  }

  let fired: Row | undefined;
  for (const row of rows) if (!fired && (await session.condition(row, row.newState ?? from))) fired = row;
  if (rows.length && (!fired || (fired.newState ?? from) !== item.state)) return undefined;
  if (fired?.newState !== undefined && from !== null) await actOnAll('onExit', from);
  if (fired) await session.action(fired, item.state);
  if (item.state !== null && (!fired || fired.newState !== undefined)) {
    session.enter(item.state);
    await actOnAll('onEnter', item.state);
  }

  const results = await session.results();
  const [ask, second] = results.effects.filter(({ name }) => name === 'ask');
  if (second) throw cannotAsk('the table would now ask twice, and one event can ask once.');
  return {
    asked: ask && { terms: termsAsked(ctx, table, ask), row: table.rows[ask.row] as Row },
    escalatedTo: results.effects.filter(({ name }) => name === 'escalate').flatMap(escalatedBy),
    differs: results.item ? namesIn(valuesReplaced(itemView(item), results.item)) : [],
  };
}

/** Gives `fallback` where a script fails or refuses. A limit that is passed ends the event all the same. */
async function attempt<T, F>(work: Promise<T>, fallback: F): Promise<T | F> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof Refusal && error.problem.code !== 'script_limit') return fallback;
    throw error;
  }
}

/**
 * Where an entry row asked, the row that led to the state is run too, since it may work out whom to ask. An edit moves
 * no item, though. So if that row would lead elsewhere now, or fails though it had set nothing, the entry rows run alone.
 */
async function runRecorded(replay: Replay, kept: string[]): Promise<Replayed | undefined> {
  const { rows, onEntry, setBeforeEntry } = replay.recorded.scripts;
  const whole = run(replay, rowsAt(replay.table, rows), kept);
  if (!onEntry || rows.length === 0) return whole;
  const replayed = await (setBeforeEntry.length ? whole : attempt(whole, undefined));
  return replayed ?? run(replay, [], [...kept, ...setBeforeEntry]);
}

const rowsAt = (table: Table, indexes: readonly number[]): Row[] => indexes.flatMap((index) => table.rows[index] ?? []);

/** What the item itself tells of the event that put it in its state. */
function entryContext({ enteredAt, agent, createdBy, advancedBy, state }: Item, table: Table): Partial<RecordedEvent> {
  const by = (actor: string | null) => ({ actor, verified: actor !== null });
  if (enteredAt === 1) {
    const event = { type: 'onCreate', from: null, comment: null, ...by(agent ?? createdBy) };
    return { event, previous: null, reply: null, request: null };
  }
  const byTimer = table.rows.some(({ event, newState }) => event === 'onTimer' && newState === state);
  return byTimer || advancedBy === undefined ? {} : { event: by(advancedBy) };
}

/** Ties a recorded event to these rows, where it is not known what its scripts wrote. */
const located = (recorded: RecordedEvent, rows: readonly Row[]): LocatedEvent => ({
  ...recorded,
  scripts: { rows: rows.map(({ index }) => index), onEntry: false, overwritten: NO_VALUES, setBeforeEntry: [] },
});

const mayCall = (name: string, { action }: Row, { script }: Table): boolean =>
  action !== undefined && new RegExp(`\\b${name}\\b`).test(`${action} ${script}`);

/** Every way in which this table could have opened the request of an item in this state. */
function* possibleEvents(ctx: EventContext, table: Table, item: Item, request: Request): Generator<LocatedEvent> {
  const blank: RecordedEvent = { seed: request.id, event: {}, edited: [] };
  const entry = request.occasion ?? { ...blank, ...entryContext(item, table) };

  if (entry.event.type === 'onCreate') {
    const actor = typeof entry.event.actor === 'string' ? actorFor(ctx.input.people, entry.event.actor) : null;
    const open = table.rowsFor('onCreate', null).filter((row) => !whyNotNamed(row, actor, item));
    yield located(entry, open);
  }
  yield located(entry, []);
  for (const row of table.rows.filter((one) => mayCall('ask', one, table))) {
    const stays = row.newState === undefined;
    const isHere = stays ? table.rowsFor(row.event, item.state).includes(row) : row.newState === item.state;
    const isOwnEvent = MOVING_EVENTS.includes(row.event);
    const known = request.occasion ?? (stays ? blank : entry);
    if (!isHere || !isOwnEvent || (known.event.type ?? row.event) !== row.event) continue;
    const [only, other] = stays ? [item.state] : row.states;
    const from = other === undefined && only !== ANY_STATE ? { from: only ?? null } : undefined;
    const alternatives = table.rows.filter((one) => areAlternatives(one, row));
    yield located({ ...known, event: { ...known.event, type: row.event, ...from } }, alternatives);
  }
}

/**
 * Finds the rows behind a request that does not name them: one from release 0.1, or one whose item has been migrated.
 * They are those that ask the same people about the item as it was before this edit, or else the only ones that ask.
 */
async function locate(ctx: EventContext, table: Table, item: Item, request: Request): Promise<LocatedEvent> {
  const found = new Map<Row, { recorded: LocatedEvent; asksSame: boolean }>();
  let isSure = true;
  for (const recorded of possibleEvents(ctx, table, item, request)) {
    const rows = rowsAt(table, recorded.scripts.rows);
    const replay = { ctx, table, item, recorded };
    const first = await attempt(run(replay, rows, []), null);
    // What a second run changes again, such as a counter, is in the item already and must stay as it is.
    const kept = first?.differs ?? [];
    const replayed = kept.length ? await attempt(run(replay, rows, kept), null) : first;
    if (replayed === null && rows[0]?.event !== 'onCreate') isSure = false;
    if (!replayed?.asked || found.has(replayed.asked.row)) continue;
    const { row, terms } = replayed.asked;
    const scripts = { ...recorded.scripts, onEntry: row.event === 'onEnter', setBeforeEntry: kept };
    found.set(row, {
      recorded: { ...recorded, edited: [...recorded.edited, ...kept], scripts },
      asksSame: sameJson(terms.groups, request.terms.groups),
    });
  }
  const alike = [...found.values()].filter(({ asksSame }) => asksSame);
  const [only, other] = alike.length || !isSure ? alike : [...found.values()];
  if (only && !other) return only.recorded;
  throw cannotAsk(`it cannot be told which row of the table made the request, or what that row saw. ${RESTART}`);
}

const whoDecides = ({ groups, except, self }: Terms) => [groups, except, self];

/** The terms that the table would give now, with the recorded event to keep for the next edit. */
export async function askedNow(ctx: EventContext, table: Table, request: Request, changed: string[]) {
  if (table.privileged) {
    const why = 'a privileged script made the request, and cannot be run again to see what it would ask';
    throw cannotAsk(`${why}. ${RESTART}`);
  }
  ctx.offered = request.terms.attachments ?? [];
  const scripts = request.occasion?.scripts;
  const known =
    request.occasion && scripts
      ? { ...request.occasion, scripts }
      : await locate(ctx, table, ctx.input.item as Item, request);
  const edited = [...new Set([...known.edited, ...changed])];
  const replay = { ctx, table, item: ctx.item, recorded: { ...known, edited } };
  async function termsKeeping(kept: string[]) {
    const replayed = await runRecorded(replay, kept);
    if (!replayed) throw cannotAsk(`the row that asked would no longer lead to ${ctx.item.state}. ${RESTART}`);
    if (!replayed.asked) throw cannotAsk(`the table would now ask nobody in ${ctx.item.state}. ${RESTART}`);
    return { terms: replayed.asked.terms, undone: replayed.differs.filter((name) => edited.includes(name)) };
  }

  const free = await termsKeeping(known.scripts.setBeforeEntry.filter((name) => edited.includes(name)));
  if (free.undone.length === 0) return { terms: free.terms, recorded: replay.recorded };
  // The script that asks overwrites something that was edited. The request must be about the edited value, yet an
  // editor must not get to pick the approver by editing a field that the script works out.
  const bound = await termsKeeping(edited);
  if (bound.undone.length === 0 && sameJson(whoDecides(free.terms), whoDecides(bound.terms))) {
    return { terms: bound.terms, recorded: replay.recorded };
  }
  throw cannotAsk(
    `the script that asks sets ${free.undone.join(', ')} itself, so it is unclear whom to ask. ${RESTART}`,
  );
}

/** The timers of the item's state that may escalate, each as it would fire now. */
function escalatingTimers({ item }: EventContext, table: Table, request: Request): LocatedEvent[] {
  const event = { type: 'onTimer', actor: null, verified: false, from: item.state, changed: [], comment: null };
  const seen = { event, reply: null, request: requestView(request), previous: NO_VALUES };
  const timers = table.rowsFor('onTimer', item.state).filter((row) => mayCall('escalate', row, table));
  return timers.map((row) => located({ ...seen, seed: request.id, edited: [] }, [row]));
}

/**
 * Whom the rows that escalated a request would name now. One that fails names nobody. Where those rows are not on
 * record, the state's timers can only confirm a deputy, since it is not known which of them have fired.
 */
export async function escalatedNow(ctx: EventContext, table: Table, request: Request): Promise<Escalation> {
  const named = async (recordedEvents: readonly LocatedEvent[]) => {
    const all: string[] = [];
    for (const recorded of recordedEvents) {
      const replayed = await attempt(runRecorded({ ctx, table, item: ctx.item, recorded }, []), undefined);
      all.push(...(replayed?.escalatedTo ?? []));
    }
    return [...new Set(all)];
  };
  if (request.seats.every(({ deputies }) => deputies.length === 0)) return { to: [], isSure: true };
  const known = request.escalations?.filter((one): one is LocatedEvent => one.scripts !== undefined);
  return { to: await named(known ?? escalatingTimers(ctx, table, request)), isSure: known !== undefined };
}
