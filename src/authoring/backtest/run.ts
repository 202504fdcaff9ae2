import type { Folder } from '../../model/folder.ts';
import type { Limits } from '../../model/limits.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import type { SharedScript, WorkflowRef } from '../../model/table.ts';
import type { User } from '../../model/user.ts';
import { KillableWorker, WorkerKilled, type QueryHandler } from '../../runtime/killable-worker.ts';
import { modulePath } from '../../runtime/package.ts';
import type { DataLookup } from '../../sandbox/protocol.ts';
import type { ItemHistory } from '../../store/items/histories.ts';
import type { Dated, RecordedMoment } from './past.ts';
import type { MailThread } from './replay-thread.ts';
import { omitted, type BacktestLine, type BacktestSummary, type ItemResult } from './report.ts';

/** A table that has not been checked yet, with the stored scripts from which its `use` may choose. */
export interface UncheckedTable {
  source: unknown;
  scripts: SharedScript[];
}

export interface BacktestSettings {
  draft: UncheckedTable;
  /** Set when an mbox is replayed. See `MboxBacktest`. */
  mail?: { current: UncheckedTable | null; verified: boolean };
  users: Dated<User>[];
  folder: Folder;
  folderVersions: Dated<Folder>[];
  limits: Limits;
  now: number;
}

/** One item to replay, or the result for an item that cannot be replayed. */
export type BacktestJob = { history: ItemHistory } | { thread: MailThread } | { result: ItemResult };

export type DataRequest =
  { text: string; isSealed?: boolean } | { workflow: WorkflowRef } | { data: DataLookup; when: RecordedMoment };

export function nameOf(job: Exclude<BacktestJob, { result: ItemResult }>): { item: string; subject: string } {
  if ('thread' in job) return { item: job.thread.name, subject: '' };
  return { item: job.history.item.id, subject: job.history.item.subject };
}

interface JobSource {
  total: number;
  pages: AsyncIterable<BacktestJob[]>;
  fetchData?: QueryHandler;
}

type Worker = KillableWorker<BacktestJob[], ItemResult[] | Problem>;

/**
 * Runs the first few jobs and removes them from the list. If the worker has to be killed, the job that it was on is
 * replaced by a failure, and the next call starts again from the first job.
 */
async function runSome(worker: Worker, jobs: BacktestJob[], fetchData?: QueryHandler): Promise<ItemResult[]> {
  try {
    const answer = await worker.call(jobs, fetchData);
    if (!Array.isArray(answer)) throw new Refusal(answer.code, answer.detail, { problems: answer.problems });
    jobs.splice(0, answer.length);
    return answer;
  } catch (error) {
    if (!(error instanceof WorkerKilled)) throw error;
    const job = jobs[error.step];
    if (!job || 'result' in job) throw new Refusal('invalid_workflow', 'The table takes too long to check.');
    const why = 'One of its events took too long, or too much memory, and was stopped.';
    jobs[error.step] = { result: omitted({ type: 'failed', ...nameOf(job), why }) };
    return [];
  }
}

function count(summary: BacktestSummary, { line, events, notReplayed }: ItemResult): void {
  summary.items += 1;
  summary[line?.type ?? 'same'] += 1;
  summary.events += events;
  summary.notReplayed += notReplayed;
  if (line && 'misfits' in line) summary.misfits += line.misfits.length;
}

/** A bad table is refused before the first line. The worker runs only while the caller keeps reading lines. */
export async function* runBacktest(
  settings: BacktestSettings,
  open: () => Promise<JobSource>,
): AsyncGenerator<BacktestLine> {
  const file = modulePath(import.meta, './worker');
  // The stack is large so that QuickJS reaches its own limit before the thread's stack overflows.
  const worker: Worker = new KillableWorker(file, settings, { stackSizeMb: 32, maxOldGenerationSizeMb: 2048 });
  const items = { items: 0, same: 0, different: 0, failed: 0, skipped: 0 };
  const summary: BacktestSummary = { type: 'summary', ...items, events: 0, misfits: 0, notReplayed: 0 };
  try {
    await runSome(worker, []);
    const { total, pages, fetchData } = await open();
    const progress = () => ({ type: 'progress', done: summary.items, of: Math.max(total, summary.items) }) as const;
    yield progress();
    for await (const jobs of pages) {
      while (jobs.length > 0) {
        for (const result of await runSome(worker, jobs, fetchData)) {
          count(summary, result);
          if (result.line) yield result.line;
        }
        yield progress();
      }
    }
    yield summary;
  } finally {
    await worker.close();
  }
}
