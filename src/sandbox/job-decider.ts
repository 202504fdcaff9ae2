import { createHash } from 'node:crypto';
import { v4, v7 } from 'uuid';
import { decide, refuse } from '../engine/decide.ts';
import { workflowOf } from '../engine/events/edit.ts';
import { formerWorkflowOf } from '../engine/events/migrate.ts';
import type { EventInput, Decider, SeededEvent } from '../engine/job.ts';
import type { ScriptRunner } from '../engine/scripts.ts';
import type { Decision, DecisionInput, ScriptData } from '../engine/context.ts';
import { readingKey, type ReadingRef } from '../model/attachment.ts';
import { sizeOf, type Json } from '../model/json.ts';
import { MAX_BATCH_BYTES } from '../model/limits.ts';
import { Refusal, type Problem } from '../model/problem.ts';
import { sha256 } from '../runtime/crypto.ts';
import type { SetDeadline } from '../runtime/killable-worker.ts';
import type { DataCache } from './data-cache.ts';
import type { SiteCache } from './site-cache.ts';
import { replay } from './privileged/replay.ts';
import { batchTooLarge, type DecideCall, type TierSettings, type SandboxJob } from './protocol.ts';

/** What the jobs of a group share. All but `data` stays for the next group. */
export interface WorkerState {
  settings: TierSettings;
  cache: SiteCache;
  data: DataCache;
  scripts: ScriptRunner;
  setDeadline: SetDeadline;
  stopwatch(this: void): number;
}

/** Thrown in the quick tier for a job that must be decided in the slow one. */
export class TooSlow extends Error {}

/** Stops the decision of a job until the main thread has read these files. */
export class ReadingNeeded extends Error {
  readonly refs: ReadingRef[];

  constructor(refs: ReadingRef[]) {
    super();
    this.refs = refs;
  }
}

const TIMED_OUT: Problem = { code: 'script_limit', detail: 'The event took too long, and was stopped.' };
/** A batch whose events are each quick enough may still be slow as a whole. */
const QUICK_JOB_MS = 400;
/** The deadline for work that an event's own time should not pay for, such as compiling its table. */
const COMPILE_MS = 10_000;

/** What a caller sends comes back in the item, in the entry's `changes`, and maybe in its `ownChanges`. */
const COPIES_OF_INPUT = 3;

/** The letters of a request share their content, which repeats the item, so it is not counted for each of them. */
function sizeOfDecision({ item, entry, letters, calls, problem }: Decision): number {
  let size = sizeOf(item) + sizeOf(entry.details) + sizeOf(calls) + sizeOf(problem);
  for (const { letter } of letters) size += sizeOf({ ...letter, sheet: undefined });
  return size;
}

/** Puts the events of one job to the engine, each with its table and the right kind of script runner. */
export class JobDecider implements Decider {
  readonly now: number;
  /** The size of the decisions so far, each of which stays in memory until the job has committed. */
  bytes = 0;
  readonly #worker: WorkerState;
  readonly #call: DecideCall;
  readonly #job: SandboxJob;
  readonly #firstStep: number;
  readonly #start = performance.now();
  readonly #data: ScriptData = { rows: (query) => this.#worker.data.rows(query), reading: (ref) => this.#reading(ref) };
  readonly #unread: ReadingRef[] = [];
  #step = 0;
  #largestBytes = 0;
  #inputBytes: number | undefined;

  constructor(worker: WorkerState, call: DecideCall, job: SandboxJob, firstStep: number) {
    this.now = call.group.now;
    this.#worker = worker;
    this.#call = call;
    this.#job = job;
    this.#firstStep = firstStep;
  }

  begin(index: number): void {
    this.#step = this.#firstStep + index;
    if (index > 0 && this.#isTooLarge()) throw batchTooLarge();
    const isLong = index > 0 && performance.now() - this.#start > QUICK_JOB_MS;
    if (isLong && this.#worker.settings.defersToSlow) throw new TooSlow();
  }

  async decide(one: EventInput): Promise<Decision> {
    const { settings, setDeadline, stopwatch } = this.#worker;
    const transcript = this.#job.transcripts?.[one.seed];
    if (transcript?.failure) return this.refuse(one, transcript.failure);
    if (this.#call.killedSteps.includes(this.#step)) return this.refuse(one, TIMED_OUT);

    const input = this.#inputOf(one);
    const workflow = input.table?.privileged && this.#workflowOf(one);
    if (workflow) input.scripts = replay(one, workflow, transcript);
    setDeadline(this.#step, settings.killMs);
    const start = stopwatch();
    const decision = await decide(input);
    // The scripts went on as if those files held nothing, so the other kinds that they asked for may not be needed.
    const [first] = this.#unread;
    if (first) throw new ReadingNeeded(this.#unread.filter(({ kind }) => kind === first.kind));
    const ranOut = decision.problem?.code === 'script_limit' && stopwatch() - start >= settings.runningMs;
    if (ranOut && settings.defersToSlow) throw new TooSlow();
    return this.#counted(this.#withCompensationNotes(one, decision));
  }

  refuse(one: EventInput, problem: Problem): Decision {
    return this.#counted(this.#withCompensationNotes(one, refuse(this.#inputOf(one), problem)));
  }

  followersOf(seed: string): readonly SeededEvent[] {
    return this.#job.transcripts?.[seed]?.followers ?? [];
  }

  /** The id is of version 7, like any item's, so that lists find it in its place. */
  identify(key: string): { seed: string; itemId: string } {
    const random = createHash('sha256').update(key).digest();
    const itemId = v7({ msecs: this.#job.begunAt, seq: this.#step - this.#firstStep, random });
    return { seed: v4({ random: random.subarray(16) }), itemId };
  }

  readonly hashOf = sha256;

  #reading(ref: ReadingRef): Json {
    const known = this.#job.readings?.[readingKey(ref)] ?? this.#worker.data.stored(ref);
    if (!known && !this.#unread.some((one) => readingKey(one) === readingKey(ref))) this.#unread.push(ref);
    return known?.value ?? null;
  }

  #counted(decision: Decision): Decision {
    // The event has been decided, so this must not use up its time.
    this.#worker.setDeadline(this.#step, COMPILE_MS);
    const bytes = sizeOfDecision(decision);
    this.bytes += bytes;
    this.#largestBytes = Math.max(this.#largestBytes, bytes);
    return decision;
  }

  #isTooLarge(): boolean {
    const excess = this.bytes - this.#largestBytes - MAX_BATCH_BYTES;
    return excess > 0 && excess > COPIES_OF_INPUT * (this.#inputBytes ??= sizeOf(this.#job.events));
  }

  #workflowOf({ event, item, folder }: EventInput) {
    if (event.type === 'migrate') return event.to;
    return event.type === 'create' ? workflowOf(event, folder) : item?.workflow;
  }

  #inputOf(one: EventInput): DecisionInput {
    const { settings, cache, scripts, setDeadline } = this.#worker;
    let lookUps = 0;
    cache.onLookUp = () => {
      if (++lookUps !== settings.lookUps + 1) return;
      if (settings.defersToSlow) throw new TooSlow();
      throw new Refusal('script_limit', `An event can look up at most ${settings.lookUps} people, rows and items.`);
    };
    setDeadline(this.#step, COMPILE_MS);
    const { event, seed, item, folder, others } = one;
    const workflow = this.#workflowOf(one);
    const table = (workflow && cache.table(workflow)) ?? null;
    const former = formerWorkflowOf(event, item);
    const { now, privilegedAuthors } = this.#call.group;
    return {
      event,
      seed,
      item,
      folder,
      table,
      formerTable: former && cache.table(former),
      people: cache,
      endpoints: cache,
      data: this.#data,
      others,
      limits: settings.limits,
      now,
      scripts,
      privilegedAuthors,
    };
  }

  #withCompensationNotes({ seed }: EventInput, decision: Decision): Decision {
    const notes = this.#job.transcripts?.[seed]?.undone;
    if (notes?.length) decision.entry.details.notes = notes;
    return decision;
  }
}
