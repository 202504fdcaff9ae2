import { checkTable } from '../../engine/check/check.ts';
import type { Table } from '../../engine/table/compile.ts';
import { isObject } from '../../model/json.ts';
import { SCRIPT_LIMITS } from '../../model/limits.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import { describeFindings } from '../../model/schema.ts';
import type { TableSource } from '../../model/table.ts';
import { serveCalls, type MainThread, type SetDeadline } from '../../runtime/killable-worker.ts';
import { SiteCache } from '../../sandbox/site-cache.ts';
import { createQuickJsRunner } from '../../sandbox/quickjs/runner.ts';
import { compileJoined } from '../drafts.ts';
import { Past } from './past.ts';
import { judgeHistory } from './replay-history.ts';
import { Runaway, type Stage } from './replay.ts';
import { omitted, type Verdict } from './report.ts';
import { nameOf, type Job, type Settings, type Unchecked } from './run.ts';

/** Checks a table as publishing would, and compiles it. `what` begins a sentence. */
export function readyTable({ source: given, scripts }: Unchecked, what: string): Table {
  if (isObject(given) && given.mode === 'privileged') {
    const why = 'its scripts could act on the world again, so a backtest never runs them';
    throw new Refusal('invalid_workflow', `${what} is privileged: ${why}.`);
  }
  const { errors } = checkTable(given);
  const ready = errors.length ? { findings: errors } : compileJoined(given as TableSource, scripts, 'store it first');
  if (!ready.findings) return ready.value;
  const problems = ready.findings;
  throw new Refusal('invalid_workflow', `${what} is not right: ${describeFindings(problems)}`, { problems });
}

const COMPILE_MS = 10_000;
const EVENT_MS = 2000;
const ITEM_MS = 10_000;
const READING = { ms: 5000, msPerMb: 1000 };
/** After this long it hands back what it has, so that progress shows and a run can be stopped. */
const SLICE_MS = 250;

async function prepare(settings: Settings, watch: SetDeadline, { ask, ownMs }: MainThread) {
  const { mail, limits, now } = settings;
  const scripts = await createQuickJsRunner({ runningMs: SCRIPT_LIMITS.runningMs, stopwatch: ownMs });
  watch(0, COMPILE_MS);
  const draft = readyTable(settings.draft, 'The draft');
  const current = mail?.current ? readyTable(mail.current, 'The table to compare with') : null;
  let [index, deadline] = [0, 0];

  function pace(): void {
    if (ownMs() > deadline) throw new Runaway(`Its replay took more than ${ITEM_MS / 1000} s.`);
    watch(index, EVENT_MS);
  }
  function allowReading(bytes: number): void {
    const ms = READING.ms + (bytes / 2 ** 20) * READING.msPerMb;
    deadline = ownMs() + ms + ITEM_MS;
    watch(index, ms);
  }
  const past = new Past(settings.users, settings.folder, settings.folderVersions);
  const stage: Stage = { past, scripts, limits, now, pace };
  const published = new SiteCache(ask);
  const archive = { text: (text: string) => ask({ text }) as string, table: published.table.bind(published) };
  const judgeThread = mail && (await import('./replay-thread.ts')).threadJudge(stage, current, draft, mail.verified);

  async function judge(job: Job): Promise<Verdict> {
    if ('verdict' in job) return job.verdict;
    deadline = ownMs() + ITEM_MS;
    watch(index, ITEM_MS);
    try {
      return await ('thread' in job
        ? judgeThread!(job.thread, allowReading)
        : judgeHistory(job.history, draft, stage, archive));
    } catch (error) {
      if (!(error instanceof Runaway)) throw error;
      return omitted({ type: 'failed', ...nameOf(job), why: error.message });
    }
  }

  return async (jobs: Job[]): Promise<Verdict[]> => {
    const verdicts: Verdict[] = [];
    const end = ownMs() + SLICE_MS;
    for (const job of jobs) {
      index = verdicts.length;
      verdicts.push(await judge(job));
      if (ownMs() > end) break;
    }
    return verdicts;
  };
}

await serveCalls<Settings, Job[], Verdict[] | Problem>(async (settings, watch, caller) => {
  try {
    return await prepare(settings, watch, caller);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return () => Promise.resolve(error.problem);
  }
});
