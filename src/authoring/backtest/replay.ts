import { refuse } from '../../engine/decide.ts';
import type { ScriptRunner } from '../../engine/scripts.ts';
import type { Table } from '../../engine/table/compile.ts';
import type { Entry } from '../../model/audit.ts';
import type { Event } from '../../model/event.ts';
import type { Remedy } from '../../model/incident.ts';
import { nextDueAt, type Item } from '../../model/item.ts';
import { sameJson } from '../../model/json.ts';
import type { Limits } from '../../model/limits.ts';
import type { Answer } from '../../model/request.ts';
import type { Directory } from '../../model/user.ts';
import { decideAlone } from '../decide-alone.ts';
import type { Instant, Past } from './past.ts';
import type { Difference, Ending, Misfit } from './report.ts';
import { endingOf, partingOf, Timeline } from './timeline.ts';

const MAX_TIMERS = 20_000;

/** The replay of an item had to be stopped. */
export class Runaway extends Error {}

/** Something that happened to an item, whatever its table. */
export interface Step extends Instant {
  seed: string;
  /** The event, tied to the item as it stands. Nothing where it has no place any more. */
  eventFor(people: Directory, replay: Replay): Event | undefined;
  /** The answer that it was counted as. */
  answer?: Answer;
}

export interface Stage {
  past: Past;
  scripts: ScriptRunner;
  limits: Limits;
  now: number;
  /** Called before each event. It may throw a `Runaway`. */
  pace(): void;
}

/** How timers really ran, by the time that they were due: a server is a little late, or down. */
export interface Delays {
  fired: Map<number, (Instant & { seed: string })[]>;
  /** The last step that came while it was still waiting. The end of the replay counts as a step. */
  overtaken: Map<number, number>;
}

export const noDelays = (): Delays => ({ fired: new Map(), overtaken: new Map() });

/** One item under one table, on a clock of its own. Letters go nowhere. */
export class Replay {
  readonly timeline = new Timeline();
  readonly misfits: Misfit[] = [];
  item: Item | undefined;
  /** What an administrator could retry, if an outcome found no row. */
  stalled: Remedy | undefined;
  events = 0;
  readonly #stage: Stage;
  readonly #table: Table | null;
  #clock = -Infinity;
  #timers = 0;

  constructor(stage: Stage, table: Table | null) {
    this.#stage = stage;
    this.#table = table;
  }

  /** Plays the steps, with the table's own timers between them and up to now. */
  async play(steps: Step[], delays = noDelays()): Promise<this> {
    const waiting = { ...delays, fired: structuredClone(delays.fired) };
    for (const [index, step] of steps.entries()) {
      await this.#fireTimers(step, index, waiting);
      await this.take(step, index);
      if (!this.item) return this;
    }
    await this.#fireTimers({ at: this.#stage.now, seq: Infinity }, steps.length, waiting);
    return this;
  }

  async take(step: Step, index: number): Promise<void> {
    const event = step.eventFor(this.#stage.past.people(step), this);
    if (!event) return;
    const entry = await this.#put(event, step, index);
    if (!step.answer || entry.details.answer) return;
    const { from, choice } = step.answer;
    const why = this.item?.request || this.item?.deleted ? entry.details.reason : undefined;
    this.misfits.push({ at: entry.at, from, choice, why: why ?? 'Nobody has been asked about this item.' });
  }

  async wake(when: Instant & { seed: string }): Promise<void> {
    if (++this.#timers > MAX_TIMERS) throw new Runaway(`Its timers fire more than ${MAX_TIMERS} times.`);
    if (this.item) await this.#put({ type: 'timer', itemId: this.item.id }, when, undefined);
  }

  async #fireTimers(until: Instant, index: number, { fired, overtaken }: Delays): Promise<void> {
    for (let due; (due = nextDueAt(this.item)) !== null && due <= until.at;) {
      if ((overtaken.get(due) ?? -1) >= index) return;
      const onTime = { at: due, seq: until.seq, seed: `${this.item?.id} timer ${this.#timers}` };
      const when = fired.get(due)?.shift() ?? onTime;
      await this.wake({ ...when, at: Math.min(when.at, until.at) });
    }
  }

  async #put(event: Event, when: Instant & { seed: string }, step: number | undefined): Promise<Entry> {
    const { past, scripts, limits } = this.#stage;
    this.#stage.pace();
    this.events += 1;
    // A date in the past is due at once, and the clocks of two nodes may disagree.
    const now = (this.#clock = Math.max(this.#clock, when.at));
    const instant = { at: now, seq: when.seq };
    const table = this.#table;
    const folder = { ...past.folder(instant), workflow: table && { name: 'backtest', version: 0 } };
    const people = past.people(instant);
    const setting = { folder, now, table, people, scripts, limits, privilegedAuthors: [] };
    const situation = { ...setting, event, seed: when.seed, item: this.item ?? null };
    const outcome = await decideAlone(situation);

    let entry: Entry;
    if (outcome.entry) {
      entry = outcome.entry;
      this.item = outcome.item ?? undefined;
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

export const endsAs = (replay: Replay, ending: Ending | null): boolean => sameJson(endingOf(replay.item), ending);

/** The line for an item, unless it ends the same and all its answers fit. */
export function compare(
  named: Pick<Difference, 'item' | 'subject'>,
  before: { ending: Ending | null; timeline: Timeline },
  drafted: Replay,
): Difference | undefined {
  const { misfits, timeline } = drafted;
  const isSame = endsAs(drafted, before.ending);
  if (isSame && misfits.length === 0) return undefined;
  const endings = { was: before.ending, would: endingOf(drafted.item) };
  const parting = partingOf(before.timeline, timeline);
  return { type: isSame ? 'same' : 'different', ...named, ...endings, parting, misfits };
}
