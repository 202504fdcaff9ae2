import type { OtherItems, ScriptData } from '../../engine/context.ts';
import { refuse } from '../../engine/decide.ts';
import type { ScriptRunner } from '../../engine/scripts.ts';
import type { Table } from '../../engine/table/compile.ts';
import type { Entry } from '../../model/audit.ts';
import type { Event } from '../../model/event.ts';
import type { Relative } from '../../model/folder.ts';
import type { Remedy } from '../../model/incident.ts';
import { asRelative, firstTold, nextDueAt, parentOf, type Item, type ItemSummary } from '../../model/item.ts';
import { sameJson } from '../../model/json.ts';
import type { CallLetter } from '../../model/letter.ts';
import type { Limits } from '../../model/limits.ts';
import type { Answer } from '../../model/request.ts';
import type { Directory } from '../../model/user.ts';
import type { DataCache } from '../../sandbox/data-cache.ts';
import { decideAlone } from '../decide-alone.ts';
import type { RecordedMoment, SiteHistory, TrailPosition } from './past.ts';
import type { ItemDifference, FinalState, UncountedAnswer } from './report.ts';
import { finalStateOf, firstDivergence, Timeline } from './timeline.ts';

const MAX_TIMERS = 20_000;

/** The replay of an item took too long, or fired too many timers. */
export class ReplayLimitError extends Error {}

/** Something that was done to an item from outside, and so would have happened under any table. */
export interface ReplayStep extends RecordedMoment {
  /** Builds the event for the item as it now is in the replay. Undefined if the step no longer applies. */
  eventFor(people: Directory, replay: ItemReplay): Event | undefined;
  /** The answer that the step counted as when it really happened. */
  answer?: Answer;
}

export interface ReplayContext {
  siteHistory: SiteHistory;
  dataAt(when: RecordedMoment): DataCache;
  /** The children that the item really had. */
  children?: Relative[];
  scripts: ScriptRunner;
  limits: Limits;
  now: number;
  /** Called before each event. It throws a `ReplayLimitError` when time is up. */
  beforeEvent(): void;
}

/** When timers really fired, keyed by when they were due. A server is always a little late, and is sometimes down. */
export interface TimerDelays {
  fired: Map<number, RecordedMoment[]>;
  /** The last step that arrived while the timer was overdue. The end of the replay counts as a step. */
  overtaken: Map<number, number>;
}

export const noDelays = (): TimerDelays => ({ fired: new Map(), overtaken: new Map() });

/** Replays one item under one table, on a virtual clock. No mail is sent. */
export class ItemReplay {
  readonly timeline = new Timeline();
  readonly misfits: UncountedAnswer[] = [];
  item: Item | undefined;
  /** What an administrator could retry, if no row handled a request's outcome. */
  stalled: Remedy | undefined;
  /** The calls that the table has made. */
  readonly calls: CallLetter[] = [];
  events = 0;
  readonly #context: ReplayContext;
  readonly #table: Table | null;
  /** The children that the table has made, and that the real item never had. */
  readonly #imagined = new Map<string, ItemSummary>();
  #clock = -Infinity;
  #timers = 0;

  constructor(context: ReplayContext, table: Table | null) {
    this.#context = context;
    this.#table = table;
  }

  /** Plays the steps, and fires the table's timers between them and up to the present. */
  async play(steps: ReplayStep[], delays = noDelays()): Promise<this> {
    const waiting = { ...delays, fired: structuredClone(delays.fired) };
    for (const [index, step] of steps.entries()) {
      await this.#fireTimers(step, index, waiting);
      await this.applyStep(step, index);
      if (!this.item) return this;
    }
    await this.#fireTimers({ at: this.#context.now, seq: Infinity }, steps.length, waiting);
    return this;
  }

  async applyStep(step: ReplayStep, index: number): Promise<void> {
    const event = step.eventFor(this.#context.siteHistory.people(step), this);
    if (!event) return;
    const entry = await this.#decide(event, step, index);
    if (!step.answer || entry.details.answer) return;
    const { from, choice } = step.answer;
    const why = this.item?.request || this.item?.deleted ? entry.details.reason : undefined;
    this.misfits.push({ at: entry.at, from, choice, why: why ?? 'Nobody has been asked about this item.' });
  }

  async fireTimer(when: RecordedMoment): Promise<void> {
    if (++this.#timers > MAX_TIMERS) throw new ReplayLimitError(`Its timers fire more than ${MAX_TIMERS} times.`);
    if (this.item) await this.#decide({ type: 'timer', itemId: this.item.id }, when, undefined);
  }

  async #fireTimers(until: TrailPosition, index: number, { fired, overtaken }: TimerDelays): Promise<void> {
    for (let due; (due = nextDueAt(this.item)) !== null && due <= until.at;) {
      if ((overtaken.get(due) ?? -1) >= index) return;
      const onTime = { at: due, seq: until.seq, seed: `${this.item?.id} timer ${this.#timers}` };
      const when = fired.get(due)?.shift() ?? onTime;
      await this.fireTimer({ ...when, at: Math.min(when.at, until.at) });
    }
  }

  /** A new child takes the place of the next real one in its folder, so that the real one's changes are told to it. */
  #adopt(child: Item, past: DataCache): void {
    const children = this.item?.children ?? [];
    const taken = new Set(children.map(({ id }) => id));
    const real = this.#context.children?.find(({ id, folder }) => folder === child.folder && !taken.has(id));
    if (!real) return void this.#imagined.set(child.id, child);
    const born = asRelative(past.relatives([{ id: real.id }])[0]!);
    children[children.findIndex(({ id }) => id === child.id)] = firstTold(born);
  }

  async #decide(event: Event, when: RecordedMoment, step: number | undefined): Promise<Entry> {
    const { siteHistory, scripts, limits } = this.#context;
    this.#context.beforeEvent();
    this.events += 1;
    // Time never goes back, although a timer may be set for a past date and two nodes' clocks may disagree.
    const now = (this.#clock = Math.max(this.#clock, when.at));
    const position = { at: now, seq: when.seq };
    const table = this.#table;
    const folder = { ...siteHistory.folder(position), workflow: table && { name: 'backtest', version: 0 } };
    const people = siteHistory.people(position);
    const past = this.#context.dataAt({
      at: now,
      seq: when.seq,
      seed: when.seed,
      lists: when.lists,
      found: when.found,
    });
    const data: ScriptData = { rows: (query) => past.rows(query), reading: (ref) => past.stored(ref)?.value ?? null };
    const others: OtherItems = {
      withKey: (query) => past.withKey(query),
      relatives: (wanted) => wanted.map((one) => this.#imagined.get(one.id) ?? past.relatives([one])[0]!),
    };
    const setting = { folder, now, table, people, data, others, scripts, limits, privilegedAuthors: [] };
    const situation = { ...setting, event, seed: when.seed, item: this.item ?? null };
    const outcome = await decideAlone(situation);

    let entry: Entry;
    if (outcome.entry) {
      entry = outcome.entry;
      this.item = outcome.item ?? undefined;
      this.calls.push(...outcome.calls.filter((call) => call.kind === 'call'));
      for (const { item } of outcome.followers ?? []) if (item && parentOf(item)) this.#adopt(item, past);
      this.stalled = outcome.incidents.find(({ kind }) => kind === 'outcome')?.remedy ?? this.stalled;
    } else {
      const detail = this.item?.deleted ? 'The item has been deleted.' : 'They may not read the item.';
      entry = refuse(situation, { ...outcome.problem, detail }).entry;
    }
    const { state = null, fields = {}, deleted } = this.item ?? {};
    this.timeline.add({ step, entry, state: deleted ? null : state, fields });
    return entry;
  }
}

export const endsAs = (replay: ItemReplay, ending: FinalState | null): boolean =>
  sameJson(finalStateOf(replay.item), ending);

/** Returns the report's line for an item, or nothing if it ends the same and all its answers still count. */
export function compare(
  named: Pick<ItemDifference, 'item' | 'subject'>,
  before: { ending: FinalState | null; timeline: Timeline },
  drafted: ItemReplay,
): ItemDifference | undefined {
  const { misfits, timeline } = drafted;
  const isSame = endsAs(drafted, before.ending);
  if (isSame && misfits.length === 0) return undefined;
  const endings = { was: before.ending, would: finalStateOf(drafted.item) };
  const parting = firstDivergence(before.timeline, timeline);
  return { type: isSame ? 'same' : 'different', ...named, ...endings, parting, misfits };
}
