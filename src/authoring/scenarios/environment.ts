import { NIL, v5 as uuid } from 'uuid';
import type { Outcome } from '../../engine/job.ts';
import type { ScriptRunner } from '../../engine/scripts.ts';
import type { Table } from '../../engine/table/compile.ts';
import type { Decision } from '../../engine/context.ts';
import type { Event } from '../../model/event.ts';
import { newFolder, type Folder } from '../../model/folder.ts';
import { nextDueAt, type Item } from '../../model/item.ts';
import type { Letter } from '../../model/letter.ts';
import type { Limits } from '../../model/limits.ts';
import type { SignatureLines } from '../../model/message.ts';
import { parseMoment } from '../../model/time.ts';
import { awaits } from '../../model/request.ts';
import { decideAlone } from '../decide-alone.ts';
import { addressOf, Cast, isPerson } from './people.ts';
import type { Scenario } from './format.ts';
import type { Prepared } from './prepare.ts';

const DEFAULT_START = '2030-03-04T09:00:00Z';
/** Enough for a timer that fires every hour for a year. */
const MAX_TIMERS = 10_000;

/** A step cannot be played, or played to its end. */
export class Halt extends Error {}

export interface Machinery {
  scripts: ScriptRunner;
  limits: Limits;
  /** Called before each event. It may throw a `Halt`. */
  pace(this: void): void;
}

/** What came of one step. */
export interface Happened {
  /** Of the step's own event. */
  own?: Outcome;
  timers: Outcome[];
  mail: Letter[];
}

export const outcomesOf = ({ own, timers }: Happened): Outcome[] => (own ? [own, ...timers] : timers);

/** Stands in for the store and the clock: it keeps one item and its mail, and leaves every decision to the engine. */
export class Stage {
  readonly table: Table;
  readonly people = new Cast();
  readonly folder: Folder;
  readonly itemId = uuid('item', NIL);
  /** All the mail that has gone out, oldest first. */
  readonly sent: Letter[] = [];
  /** What confirmations have shown about signatures, by person. */
  readonly remembered = new Map<string, SignatureLines>();
  now: number;
  item: Item | undefined;
  happened: Happened = { timers: [], mail: [] };
  readonly #machinery: Machinery;
  #queued: Decision['letters'] = [];
  #events = 0;

  constructor({ name, table, file }: Prepared, scenario: Scenario, machinery: Machinery) {
    const { name: folderName = name, managers, readers, submitters } = { ...file.folder, ...scenario.folder };
    const whole = (principals?: string[]) => principals?.map((one) => (isPerson(one) ? addressOf(one) : one));
    const rights = { managers: whole(managers), readers: whole(readers), submitters: whole(submitters) };
    this.folder = { ...newFolder(folderName, rights), workflow: { name, version: 1 } };
    this.table = table;
    this.now = parseMoment('start', scenario.start ?? file.start ?? DEFAULT_START).getTime();
    this.people.add(file.people);
    this.people.add(scenario.people);
    this.#machinery = machinery;
  }

  /** Mail that is delayed. */
  get queued(): Readonly<Decision['letters']> {
    return this.#queued;
  }

  /** Seeds are counted, so that a scenario goes the same way every time. */
  async put(event: Event): Promise<Outcome> {
    const { scripts, limits, pace } = this.#machinery;
    pace();
    const { item = null, folder, now, table, people } = this;
    const seed = uuid(String(this.#events++), NIL);
    const setting = { folder, now, table, people, scripts, limits, privilegedAuthors: [] };
    const outcome = await decideAlone({ ...setting, event, seed, item });
    if (!outcome.item) return outcome;
    this.item = outcome.item;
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
      if (this.happened.timers.length === MAX_TIMERS) throw this.#runaway();
      this.now = Math.max(this.now, wake);
      this.happened.timers.push(await this.put({ type: 'timer', itemId: this.itemId }));
    }
    this.now = end;
  }

  #send(letter: Letter): void {
    this.sent.push(letter);
    this.happened.mail.push(letter);
  }

  /** As in the outbox, request mail that has lost its point while it waited is dropped. */
  #sendDelayed(until: number): void {
    const due = this.#queued.filter(({ sendAt }) => sendAt <= until).sort((a, b) => a.sendAt - b.sendAt);
    this.#queued = this.#queued.filter(({ sendAt }) => sendAt > until);
    const request = this.item?.request;
    for (const { letter } of due) {
      const isWanted = letter.kind !== 'request' || (request?.id === letter.requestId && awaits(request, letter.to[0]));
      if (isWanted) this.#send(letter);
    }
  }

  #runaway(): Halt {
    const rows = new Set(this.happened.timers.slice(-100).flatMap(({ entry }) => entry?.row ?? []));
    const culprits = rows.size ? ` (${[...rows].join(', ')})` : '';
    const fix = 'end the loop, or if it is meant, wait in shorter steps';
    return new Halt(`stopped after ${MAX_TIMERS} timer events in one step${culprits}; ${fix}`);
  }
}
