import { checkTable } from '../../engine/check/check.ts';
import type { Table } from '../../engine/table/compile.ts';
import { isObject } from '../../model/json.ts';
import { SCRIPT_LIMITS } from '../../model/limits.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import { describeFindings } from '../../model/schema.ts';
import type { TableSource } from '../../model/table.ts';
import { serveCalls, type MainThread, type SetDeadline } from '../../runtime/killable-worker.ts';
import { DataCache } from '../../sandbox/data-cache.ts';
import type { DataAnswer } from '../../sandbox/protocol.ts';
import { SiteCache } from '../../sandbox/site-cache.ts';
import { createQuickJsRunner } from '../../sandbox/quickjs/runner.ts';
import { compileJoined } from '../drafts.ts';
import { SiteHistory, type RecordedMoment } from './past.ts';
import { backtestHistory } from './replay-history.ts';
import { ReplayLimitError, type ReplayContext } from './replay.ts';
import { omitted, type ItemResult } from './report.ts';
import { nameOf, type BacktestJob, type BacktestSettings, type UncheckedTable } from './run.ts';

/** Checks a table as publishing would, and compiles it. `what` is the subject of the error message. */
function compileDraft({ source: given, scripts }: UncheckedTable, what: string): Table {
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

/** An mbox is replayed with no site. Saying so is better than letting a script go on as if nothing were found. */
const WITHOUT_SITE: DataAnswer = {
  problem: {
    code: 'script_error',
    detail:
      'a backtest of an mbox has no lists, other items or file contents; import the mail into a folder, and backtest that',
  },
};

const COMPILE_MS = 10_000;
const EVENT_MS = 2000;
const ITEM_MS = 10_000;
const READING = { ms: 5000, msPerMb: 1000 };
/** The worker returns its results so far after this long, so that progress shows and a run can be stopped. */
const SLICE_MS = 250;

async function prepare(settings: BacktestSettings, watch: SetDeadline, { ask, ownMs }: MainThread) {
  const { mail, limits, now } = settings;
  const scripts = await createQuickJsRunner({ runningMs: SCRIPT_LIMITS.runningMs, stopwatch: ownMs });
  watch(0, COMPILE_MS);
  const draft = compileDraft(settings.draft, 'The draft');
  const current = mail?.current ? compileDraft(mail.current, 'The table to compare with') : null;
  let [index, deadline] = [0, 0];

  function beforeEvent(): void {
    if (ownMs() > deadline) throw new ReplayLimitError(`Its replay took more than ${ITEM_MS / 1000} s.`);
    watch(index, EVENT_MS);
  }
  function extendDeadline(bytes: number): void {
    const ms = READING.ms + (bytes / 2 ** 20) * READING.msPerMb;
    deadline = ownMs() + ms + ITEM_MS;
    watch(index, ms);
  }
  const siteHistory = new SiteHistory(settings.users, settings.folder, settings.folderVersions);
  const dataAt = (when: RecordedMoment) => new DataCache((data) => (mail ? WITHOUT_SITE : ask({ data, when })));
  const context: ReplayContext = { siteHistory, dataAt, scripts, limits, now, beforeEvent };
  const published = new SiteCache(ask);
  const stored = {
    text: (text: string, isSealed?: boolean) => ask({ text, isSealed }) as string,
    table: published.table.bind(published),
  };
  const backtestThread =
    mail && (await import('./replay-thread.ts')).threadBacktester(context, current, draft, mail.verified);

  async function runJob(job: BacktestJob): Promise<ItemResult> {
    if ('result' in job) return job.result;
    deadline = ownMs() + ITEM_MS;
    watch(index, ITEM_MS);
    try {
      return await ('thread' in job
        ? backtestThread!(job.thread, extendDeadline)
        : backtestHistory(job.history, draft, context, stored));
    } catch (error) {
      if (!(error instanceof ReplayLimitError)) throw error;
      return omitted({ type: 'failed', ...nameOf(job), why: error.message });
    }
  }

  return async (jobs: BacktestJob[]): Promise<ItemResult[]> => {
    const results: ItemResult[] = [];
    const end = ownMs() + SLICE_MS;
    for (const job of jobs) {
      index = results.length;
      results.push(await runJob(job));
      if (ownMs() > end) break;
    }
    return results;
  };
}

await serveCalls<BacktestSettings, BacktestJob[], ItemResult[] | Problem>(async (settings, watch, caller) => {
  try {
    return await prepare(settings, watch, caller);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return () => Promise.resolve(error.problem);
  }
});
