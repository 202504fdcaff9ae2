import type { Folder } from '../../model/folder.ts';
import type { Limits } from '../../model/limits.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import type { SharedScript, WorkflowRef } from '../../model/table.ts';
import type { User } from '../../model/user.ts';
import { KillableWorker, WorkerKilled, type QueryHandler } from '../../runtime/killable-worker.ts';
import { modulePath } from '../../runtime/package.ts';
import type { ItemHistory } from '../../store/items/histories.ts';
import type { Version } from './past.ts';
import type { Thread } from './replay-thread.ts';
import { omitted, type BacktestLine, type Summary, type Verdict } from './report.ts';

/** A table that nobody has checked yet, with stored scripts among which are those that it names in `use`. */
export interface Unchecked {
  source: unknown;
  scripts: SharedScript[];
}

export interface Settings {
  draft: Unchecked;
  /** For an mbox: the table to compare with, or null for a plain store, and whether senders count as verified. */
  mail?: { current: Unchecked | null; verified: boolean };
  users: Version<User>[];
  folder: Folder;
  folderVersions: Version<Folder>[];
  limits: Limits;
  now: number;
}

/** One item to replay. One that cannot be has its verdict already. */
export type Job = { history: ItemHistory } | { thread: Thread } | { verdict: Verdict };

export type Want = { text: string } | { workflow: WorkflowRef };

export function nameOf(job: Exclude<Job, { verdict: Verdict }>): { item: string; subject: string } {
  if ('thread' in job) return { item: job.thread.name, subject: '' };
  return { item: job.history.item.id, subject: job.history.item.subject };
}

export interface Source {
  total: number;
  pages: AsyncIterable<Job[]>;
  informant?: QueryHandler;
}

type Worker = KillableWorker<Job[], Verdict[] | Problem>;

/** Takes the first few jobs off the list, and gives their verdicts. One that had to be killed is marked, and left. */
async function judgeSome(worker: Worker, jobs: Job[], informant?: QueryHandler): Promise<Verdict[]> {
  try {
    const answer = await worker.call(jobs, informant);
    if (!Array.isArray(answer)) throw new Refusal(answer.code, answer.detail, { problems: answer.problems });
    jobs.splice(0, answer.length);
    return answer;
  } catch (error) {
    if (!(error instanceof WorkerKilled)) throw error;
    const job = jobs[error.step];
    if (!job || 'verdict' in job) throw new Refusal('invalid_workflow', 'The table takes too long to check.');
    const why = 'One of its events took too long, or too much memory, and was stopped.';
    jobs[error.step] = { verdict: omitted({ type: 'failed', ...nameOf(job), why }) };
    return [];
  }
}

function count(summary: Summary, { line, events, notReplayed }: Verdict): void {
  summary.items += 1;
  summary[line?.type ?? 'same'] += 1;
  summary.events += events;
  summary.notReplayed += notReplayed;
  if (line && 'misfits' in line) summary.misfits += line.misfits.length;
}

/** A bad table is refused before the first line. The worker works only while lines are taken, and ends with them. */
export async function* runBacktest(settings: Settings, open: () => Promise<Source>): AsyncGenerator<BacktestLine> {
  const file = modulePath(import.meta, './worker');
  // QuickJS must reach its own stack limit before it overflows ours.
  const worker: Worker = new KillableWorker(file, settings, { stackSizeMb: 32, maxOldGenerationSizeMb: 2048 });
  const items = { items: 0, same: 0, different: 0, failed: 0, skipped: 0 };
  const summary: Summary = { type: 'summary', ...items, events: 0, misfits: 0, notReplayed: 0 };
  try {
    await judgeSome(worker, []);
    const { total, pages, informant } = await open();
    const progress = () => ({ type: 'progress', done: summary.items, of: Math.max(total, summary.items) }) as const;
    yield progress();
    for await (const jobs of pages) {
      while (jobs.length > 0) {
        for (const verdict of await judgeSome(worker, jobs, informant)) {
          count(summary, verdict);
          if (verdict.line) yield verdict.line;
        }
        yield progress();
      }
    }
    yield summary;
  } finally {
    await worker.close();
  }
}
