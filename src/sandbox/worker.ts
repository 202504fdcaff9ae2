// The thread in which events are decided and tables are checked.
import { decideJob, ItemOverlay, type ItemSource } from '../engine/job.ts';
import { MAX_GROUP_BYTES } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import { serveCalls } from '../runtime/killable-worker.ts';
import { DataCache } from './data-cache.ts';
import { JobDecider, ReadingNeeded, TooSlow, type WorkerState } from './job-decider.ts';
import { checkSettled, ScriptWorkNeeded } from './privileged/replay.ts';
import type { SandboxAnswer, SandboxCall, DecideCall, TierSettings, SandboxJob, JobResult } from './protocol.ts';
import { createQuickJsRunner } from './quickjs/runner.ts';
import { SiteCache } from './site-cache.ts';

/** After this long, what has been decided goes off to commit, and the rest waits for the next group. */
const SLICE_MS = 100;

async function resultOf(job: SandboxJob, source: ItemSource, decider: JobDecider): Promise<JobResult> {
  try {
    const outcomes = await decideJob(job, source, decider);
    if (job.transcripts) checkSettled(job.transcripts, outcomes);
    return outcomes;
  } catch (error) {
    if (error instanceof ScriptWorkNeeded) return { work: error.work };
    if (error instanceof ReadingNeeded) return { read: error.refs };
    if (error instanceof Refusal) return { refused: error.problem };
    return error instanceof TooSlow ? 'slow' : { fault: (error as Error).stack ?? String(error) };
  }
}

/** Decides jobs in order. Once a job is deferred, so are the later ones on the same items, to keep their order. */
async function decideGroup(worker: WorkerState, call: DecideCall): Promise<JobResult[]> {
  const { group } = call;
  const items = new Map(group.items.map((item) => [item.id, item]));
  const folders = new Map(group.folders.map((folder) => [folder.name, folder]));
  const source = new ItemOverlay({
    item: (id) => items.get(id),
    folder: (name) => folders.get(name) ?? worker.cache.folder(name),
    withKey: (query) => worker.data.withKey(query),
    relatives: (wanted) => worker.data.relatives(wanted),
  });
  const deferred = new Set<string>();
  const results: JobResult[] = [];
  const sliceEnd = performance.now() + SLICE_MS;
  let [step, bytes] = [0, 0];
  for (const job of group.jobs) {
    const isFull = bytes > MAX_GROUP_BYTES || (results.length > 0 && performance.now() > sliceEnd);
    const waits = isFull || job.events.some(({ event }) => deferred.has(event.itemId));
    const decider = new JobDecider(worker, call, job, step);
    const result = waits ? 'later' : await resultOf(job, source, decider);
    bytes += decider.bytes;
    if (Array.isArray(result)) for (const outcome of result) source.apply(outcome);
    else for (const { event } of job.events) deferred.add(event.itemId);
    results.push(result);
    step += job.events.length;
  }
  return results;
}

const CHECK_MS = 10_000;

await serveCalls<TierSettings, SandboxCall, SandboxAnswer>(async (settings, setDeadline, caller) => {
  const scripts = await createQuickJsRunner({ runningMs: settings.runningMs, stopwatch: caller.ownMs });
  const cache = new SiteCache(caller.ask);
  const newData = () =>
    new DataCache((lookup) => {
      cache.onLookUp();
      return caller.ask(lookup);
    });
  return async (call) => {
    if ('check' in call) {
      const { checkTable } = await import('../engine/check/check.ts');
      setDeadline(0, CHECK_MS);
      return checkTable(call.check);
    }
    cache.advanceTo(call.directoryVersion);
    return decideGroup({ settings, setDeadline, scripts, stopwatch: caller.ownMs, cache, data: newData() }, call);
  };
});
