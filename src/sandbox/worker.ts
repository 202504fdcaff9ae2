import { decideJob, Draft, type Shelf } from '../engine/job.ts';
import { MAX_GROUP_BYTES } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import { serveCalls } from '../runtime/killable-worker.ts';
import { JobJudge, TooSlow, type Bench } from './job-decider.ts';
import { checkSettled, Interruption } from './privileged/replay.ts';
import type { Answer, Call, DecideCall, LaneSettings, SandboxJob, Verdict } from './protocol.ts';
import { createQuickJsRunner } from './quickjs/runner.ts';
import { AtHand } from './site-cache.ts';

/** After this long, what has been decided goes off to commit, and the rest waits for the next group. */
const SLICE_MS = 100;

async function verdictOn(job: SandboxJob, shelf: Shelf, judge: JobJudge): Promise<Verdict> {
  try {
    const outcomes = await decideJob(job, shelf, judge);
    if (job.transcripts) checkSettled(job.transcripts, outcomes);
    return outcomes;
  } catch (error) {
    if (error instanceof Interruption) return { errand: error.errand };
    if (error instanceof Refusal) return { refused: error.problem };
    return error instanceof TooSlow ? 'slow' : { fault: (error as Error).stack ?? String(error) };
  }
}

/** Decides jobs in order. One that is put off takes with it the later ones on the same items. */
export async function decideGroup(bench: Bench, call: DecideCall): Promise<Verdict[]> {
  const { group } = call;
  const items = new Map(group.items.map((item) => [item.id, item]));
  const folders = new Map(group.folders.map((folder) => [folder.name, folder]));
  const shelf = new Draft({
    item: (id) => items.get(id),
    folder: (name) => folders.get(name) ?? bench.atHand.folder(name),
  });
  const putOff = new Set<string>();
  const verdicts: Verdict[] = [];
  const sliceEnd = performance.now() + SLICE_MS;
  let [step, bytes] = [0, 0];
  for (const job of group.jobs) {
    const isFull = bytes > MAX_GROUP_BYTES || (verdicts.length > 0 && performance.now() > sliceEnd);
    const waits = isFull || job.tasks.some(({ event }) => putOff.has(event.itemId));
    const judge = new JobJudge(bench, call, job, step);
    const verdict = waits ? 'later' : await verdictOn(job, shelf, judge);
    bytes += judge.bytes;
    if (Array.isArray(verdict)) for (const outcome of verdict) shelf.lay(outcome);
    else for (const { event } of job.tasks) putOff.add(event.itemId);
    verdicts.push(verdict);
    step += job.tasks.length;
  }
  return verdicts;
}

const CHECK_MS = 10_000;

await serveCalls<LaneSettings, Call, Answer>(async (settings, watch, caller) => {
  const scripts = await createQuickJsRunner({ runningMs: settings.runningMs, stopwatch: caller.ownMs });
  const bench = { settings, watch, scripts, stopwatch: caller.ownMs, atHand: new AtHand(caller.ask) };
  return async (call) => {
    if ('check' in call) {
      const { checkTable } = await import('../engine/check/check.ts');
      watch(0, CHECK_MS);
      return checkTable(call.check);
    }
    bench.atHand.advanceTo(call.directoryVersion);
    return decideGroup(bench, call);
  };
});
