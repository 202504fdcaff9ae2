import { NIL, v5 as uuid } from 'uuid';
import type { Outcome } from '../../engine/job.ts';
import type { ScriptRunner } from '../../engine/scripts.ts';
import type { Table } from '../../engine/table/compile.ts';
import type { Decision } from '../../engine/context.ts';
import type { Event } from '../../model/event.ts';
import { newFolder, type Folder } from '../../model/folder.ts';
import { nextDueAt, type Item } from '../../model/item.ts';
import type { CallLetter, Letter } from '../../model/letter.ts';
import type { Limits } from '../../model/limits.ts';
import type { SignatureLines } from '../../model/message.ts';
import { parseMoment } from '../../model/time.ts';
import { awaits } from '../../model/request.ts';
import { decideAlone } from '../decide-alone.ts';
import { addressOf, ScenarioPeople, isPerson } from './people.ts';
import type { Scenario } from './format.ts';
import type { PreparedSuite } from './prepare.ts';
import { surroundingsOf } from './surroundings.ts';

const DEFAULT_START = '2030-03-04T09:00:00Z';
/** Enough for a timer that fires every hour for a year. */
const MAX_TIMERS = 10_000;

/** A step cannot be started or finished. */
export class StepError extends Error {}

export interface PlayOptions {
  scripts: ScriptRunner;
  limits: Limits;
  /** Called before each event. It throws a `StepError` when time is up. */
  beforeEvent(this: void): void;
}

/** What one step did. */
interface StepResult {
  /** The outcome of the step's own event, as opposed to those of the timers that followed it. */
  own?: Outcome;
  timers: Outcome[];
  mail: Letter[];
}

export const outcomesOf = ({ own, timers }: StepResult): Outcome[] => (own ? [own, ...timers] : timers);

/** The outcomes that have an audit entry. */
export const decisionsOf = (step: StepResult) => outcomesOf(step).filter((outcome) => outcome.entry !== undefined);

/** Stands in for the store and the clock: it keeps one item and its mail, and leaves every decision to the engine. */
export class TestEnvironment {
  readonly table: Table;
  readonly people = new ScenarioPeople();
  readonly folder: Folder;
  readonly itemId = uuid('item', NIL);
  /** All the mail that has gone out, oldest first. */
  readonly sent: Letter[] = [];
  /** What each person's confirmations have shown about their signature. */
  readonly remembered = new Map<string, SignatureLines>();
  readonly surroundings: ReturnType<typeof surroundingsOf>;
  /** The calls that have had no result yet. */
  readonly openCalls: CallLetter[] = [];
  now: number;
  item: Item | undefined;
  lastStep: StepResult = { timers: [], mail: [] };
  readonly #options: PlayOptions;
  #queued: Decision['letters'] = [];
  #events = 0;

  constructor({ name, table, file }: PreparedSuite, scenario: Scenario, options: PlayOptions) {
    const { name: folderName = name, managers, readers, submitters } = { ...file.folder, ...scenario.folder };
    const whole = (principals?: string[]) => principals?.map((one) => (isPerson(one) ? addressOf(one) : one));
    const rights = { managers: whole(managers), readers: whole(readers), submitters: whole(submitters) };
    this.folder = { ...newFolder(folderName, rights), workflow: { name, version: 1 } };
    this.table = table;
    this.surroundings = surroundingsOf(file, scenario, folderName);
    this.now = parseMoment('start', scenario.start ?? file.start ?? DEFAULT_START).getTime();
    this.people.add(file.people);
    this.people.add(scenario.people);
    this.#options = options;
  }

  /** Mail that is waiting for its time to be sent. */
  get queued(): Readonly<Decision['letters']> {
    return this.#queued;
  }

  /** Decides an event and applies the result. Seeds come from a counter, so every run of a scenario is the same. */
  async decide(event: Event): Promise<Outcome> {
    const { scripts, limits, beforeEvent } = this.#options;
    beforeEvent();
    const { item = null, folder, now, table, people } = this;
    const seed = uuid(String(this.#events++), NIL);
    const { data, others, relatives } = this.surroundings;
    const setting = { folder, now, table, people, data, others, scripts, limits, privilegedAuthors: [] };
    const outcome = await decideAlone({ ...setting, event, seed, item });
    if (!outcome.item) return outcome;
    this.item = outcome.item;
    for (const { item: child } of outcome.followers ?? []) if (child) relatives.set(child.id, child);
    this.openCalls.push(...outcome.calls.filter((call) => call.kind === 'call'));
    const { actor, details } = outcome.entry;
    if (actor && details.reading?.learned) {
      const known = this.remembered.getOrInsert(actor, { signature: [], conditions: [] });
      known.signature.push(...details.reading.learned.signature);
      known.conditions.push(...details.reading.learned.conditions);
    }
    for (const queued of outcome.letters) {
      if (queued.sendAt <= this.now) this.#send(queued.letter);
      else this.#queued.push(queued);
    }
    return outcome;
  }

  /** Fires each timer, and sends each delayed mail, at its own time. */
  async runUntil(end: number): Promise<void> {
    for (;;) {
      const wake = nextDueAt(this.item) ?? Infinity;
      this.#sendDelayed(Math.min(wake, end));
      if (wake > end) break;
      if (this.lastStep.timers.length === MAX_TIMERS) throw this.#tooManyTimers();
      this.now = Math.max(this.now, wake);
      this.lastStep.timers.push(await this.decide({ type: 'timer', itemId: this.itemId }));
    }
    this.now = end;
  }

  #send(letter: Letter): void {
    this.sent.push(letter);
    this.lastStep.mail.push(letter);
  }

  /** As in the outbox, request mail is dropped if its answer is no longer needed. */
  #sendDelayed(until: number): void {
    const due = this.#queued.filter(({ sendAt }) => sendAt <= until).sort((a, b) => a.sendAt - b.sendAt);
    this.#queued = this.#queued.filter(({ sendAt }) => sendAt > until);
    const request = this.item?.request;
    for (const { letter } of due) {
      const isWanted = letter.kind !== 'request' || (request?.id === letter.requestId && awaits(request, letter.to[0]));
      if (isWanted) this.#send(letter);
    }
  }

  #tooManyTimers(): StepError {
    const rows = new Set(this.lastStep.timers.slice(-100).flatMap(({ entry }) => entry?.row ?? []));
    const rowNames = rows.size ? ` (${[...rows].join(', ')})` : '';
    const fix = 'end the loop, or if it is meant, wait in shorter steps';
    return new StepError(`stopped after ${MAX_TIMERS} timer events in one step${rowNames}; ${fix}`);
  }
}
