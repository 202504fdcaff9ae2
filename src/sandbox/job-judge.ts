import { decide, refuse } from '../engine/decide.ts';
import { workflowOf } from '../engine/events/edit.ts';
import type { Case, Judge, Task } from '../engine/job.ts';
import type { ScriptRunner } from '../engine/scripts.ts';
import type { Decision, Situation } from '../engine/turn.ts';
import type { Problem } from '../model/problem.ts';
import type { Watch } from '../runtime/killable-worker.ts';
import type { AtHand } from './at-hand.ts';
import { replay } from './privileged/replay.ts';
import type { DecideCall, LaneSettings, SandboxJob } from './protocol.ts';

/** What a worker decides with. */
export interface Bench {
  settings: LaneSettings;
  atHand: AtHand;
  scripts: ScriptRunner;
  watch: Watch;
}

/** The job belongs in the slow lane. */
export class TooSlow extends Error {}

const OVERRAN: Problem = { code: 'script_limit', detail: 'The event took too long, and was stopped.' };
const TOO_CURIOUS: Problem = { code: 'script_limit', detail: 'The scripts look up too long a chain of people.' };

/** Puts the events of one job to the engine, each with its table and the right kind of script runner. */
export class JobJudge implements Judge {
  readonly now: number;
  readonly #bench: Bench;
  readonly #call: DecideCall;
  readonly #job: SandboxJob;
  readonly #firstStep: number;
  #step = 0;

  constructor(bench: Bench, call: DecideCall, job: SandboxJob, firstStep: number) {
    this.now = call.group.now;
    this.#bench = bench;
    this.#call = call;
    this.#job = job;
    this.#firstStep = firstStep;
  }

  begin(index: number): void {
    this.#step = this.#firstStep + index;
  }

  async decide(one: Case): Promise<Decision> {
    const { settings, atHand, watch } = this.#bench;
    const transcript = this.#job.transcripts?.[one.seed];
    watch(this.#step, settings.killMs);
    if (transcript?.failure) return this.refuse(one, transcript.failure);
    if (this.#call.overran.includes(this.#step)) return this.refuse(one, OVERRAN);

    const [start, wantsBefore] = [performance.now(), atHand.wantCount];
    const situation = this.#situationOf(one);
    const workflow = situation.table?.privileged && this.#workflowOf(one);
    if (workflow) situation.scripts = replay(one, workflow, transcript);
    const decision = await decide(situation);
    const ranOut = decision.problem?.code === 'script_limit' && performance.now() - start >= settings.runningMs;
    if (ranOut && settings.passesOn) throw new TooSlow();
    if (this.#call.lastRound && atHand.wantCount > wantsBefore) return this.refuse(one, TOO_CURIOUS);
    return this.#withCompensation(one, decision);
  }

  refuse(one: Case, problem: Problem): Decision {
    return this.#withCompensation(one, refuse(this.#situationOf(one), problem));
  }

  followersOf(seed: string): readonly Task[] {
    return this.#job.transcripts?.[seed]?.followers ?? [];
  }

  #workflowOf({ event, item, folder }: Case) {
    return event.type === 'create' ? workflowOf(event, folder) : item?.workflow;
  }

  #situationOf(one: Case): Situation {
    const { settings, atHand, scripts } = this.#bench;
    const { event, seed, item, folder } = one;
    const workflow = this.#workflowOf(one);
    const table = (workflow && atHand.table(workflow)) ?? null;
    const { now } = this;
    const { privilegedAuthors } = this.#call.group;
    return {
      event,
      seed,
      item,
      folder,
      table,
      people: atHand,
      limits: settings.limits,
      now,
      scripts,
      privilegedAuthors,
    };
  }

  #withCompensation({ seed }: Case, decision: Decision): Decision {
    const notes = this.#job.transcripts?.[seed]?.undone;
    if (notes?.length) decision.entry.details.notes = notes;
    return decision;
  }
}
