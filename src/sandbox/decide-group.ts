import { decide, refuse } from '../engine/decide.ts';
import { decideJob, type Job, type Shelf } from '../engine/job.ts';
import type { ScriptRunner } from '../engine/scripts.ts';
import type { Decision, Situation } from '../engine/turn.ts';
import type { Event } from '../model/event.ts';
import type { Problem } from '../model/problem.ts';
import type { Watch } from '../runtime/killable-worker.ts';
import type { AtHand } from './at-hand.ts';
import type { DecideAnswer, DecideCall, LaneSettings, Verdict } from './protocol.ts';

/** After this long, what has been decided goes off to commit, and the rest waits for the next group. */
const SLICE_MS = 100;

export interface Bench {
  settings: LaneSettings;
  atHand: AtHand;
  scripts: ScriptRunner;
  watch: Watch;
}

const OVERRAN: Problem = { code: 'script_limit', detail: 'The event took too long, and was stopped.' };
const TOO_CURIOUS: Problem = { code: 'script_limit', detail: 'The scripts look up too long a chain of people.' };

class TooSlow extends Error {}

async function decideEvent(bench: Bench, call: DecideCall, step: number, situation: Situation): Promise<Decision> {
  const { settings, atHand, watch } = bench;
  watch(step, settings.killMs);
  const [start, wantsBefore] = [performance.now(), atHand.wantCount];
  const decision = call.overran.includes(step) ? refuse(situation, OVERRAN) : await decide(situation);
  const ranOut = decision.problem?.code === 'script_limit' && performance.now() - start >= settings.runningMs;
  if (ranOut && settings.passesOn) throw new TooSlow();
  return call.lastRound && atHand.wantCount > wantsBefore ? refuse(situation, TOO_CURIOUS) : decision;
}

async function verdictOn(bench: Bench, call: DecideCall, shelf: Shelf, job: Job, firstStep: number): Promise<Verdict> {
  const { settings, atHand, scripts } = bench;
  const { now } = call.group;
  try {
    return await decideJob(job, shelf, now, (index, item, folder) => {
      const workflow = item ? item.workflow : folder.workflow;
      return decideEvent(bench, call, firstStep + index, {
        event: job.events[index] as Event,
        seed: job.seeds[index] as string,
        table: (workflow && atHand.table(workflow)) ?? null,
        people: atHand,
        limits: settings.limits,
        now,
        item,
        folder,
        scripts,
      });
    });
  } catch (error) {
    return error instanceof TooSlow ? 'slow' : { fault: (error as Error).stack ?? String(error) };
  }
}

/** Decides jobs in order. One that is put off takes with it the later ones on the same items. */
export async function decideGroup(bench: Bench, call: DecideCall): Promise<DecideAnswer> {
  const { atHand } = bench;
  const { group } = call;
  const items = new Map(group.items.map((item) => [item.id, item]));
  const folders = new Map(group.folders.map((folder) => [folder.name, folder]));
  for (const { workflow } of [...group.items, ...group.folders]) if (workflow) atHand.table(workflow);
  if (atHand.wantCount) return { wants: atHand.wants };

  const shelf: Shelf = { item: (id) => items.get(id), folder: (name) => folders.get(name) };
  const putOff = new Set<string>();
  const verdicts: Verdict[] = [];
  const sliceEnd = performance.now() + SLICE_MS;
  let step = 0;
  for (const job of group.jobs) {
    const isLate = verdicts.length > 0 && performance.now() > sliceEnd;
    const waits = isLate || job.events.some((event) => putOff.has(event.itemId));
    const verdict = waits ? 'later' : await verdictOn(bench, call, shelf, job, step);
    if (typeof verdict === 'string') for (const event of job.events) putOff.add(event.itemId);
    if (Array.isArray(verdict)) for (const { item } of verdict) if (item) items.set(item.id, item);
    verdicts.push(verdict);
    step += job.events.length;
  }
  return atHand.wantCount && !call.lastRound ? { wants: atHand.wants } : { verdicts };
}
