import type { FileHandle } from 'node:fs/promises';
import type { Folder } from '../../model/folder.ts';
import type { Limits } from '../../model/limits.ts';
import type { User } from '../../model/user.ts';
import { readSpan } from '../../archive/mbox.ts';
import { ALWAYS } from './past.ts';
import type { Job, Unchecked } from './protocol.ts';
import { omitted, type BacktestLine } from './report.ts';
import { runBacktest } from './run.ts';
import { threadsIn, type Placed } from './threads.ts';

export interface MboxBacktest {
  file: FileHandle;
  draft: Unchecked;
  /** Null for a plain store. */
  current: Unchecked | null;
  /** Whether senders count as verified. An archive cannot show it. */
  verified: boolean;
  folder: Folder;
  users: User[];
  limits: Limits;
  now: number;
}

const PAGE = { threads: 100, bytes: 8 * 2 ** 20 };
const MAX_THREAD_BYTES = 512 * 2 ** 20;

const bytesIn = (thread: Placed[]) => thread.reduce((sum, { start, end }) => sum + end - start, 0);

async function jobFor({ file, limits }: MboxBacktest, thread: Placed[]): Promise<Job> {
  const name = `message ${thread[0]?.number}`;
  const skipped = (why: string) => ({ verdict: omitted({ type: 'skipped', item: name, subject: '', why }) });
  if (bytesIn(thread) > MAX_THREAD_BYTES) return skipped('Its thread is too large.');
  const messages = [];
  for (const placed of thread) {
    if (placed.at === null) return skipped('It has no Date that can be read.');
    if (bytesIn([placed]) > limits.messageBytes) return skipped(`Message ${placed.number} is too large.`);
    messages.push({ at: placed.at, span: await readSpan(file, placed) });
  }
  return { thread: { name, messages } };
}

async function* pagesOf(backtest: MboxBacktest, threads: Placed[][]): AsyncGenerator<Job[]> {
  let [page, bytes]: [Job[], number] = [[], 0];
  for (const thread of threads) {
    page.push(await jobFor(backtest, thread));
    if ((bytes += bytesIn(thread)) < PAGE.bytes && page.length < PAGE.threads) continue;
    yield page;
    [page, bytes] = [[], 0];
  }
  yield page;
}

/** Replays the mail of an mbox through two tables. It needs no server. */
export function backtestMbox(backtest: MboxBacktest): AsyncGenerator<BacktestLine> {
  const { file, draft, current, verified, folder, limits, now } = backtest;
  const users = backtest.users.map((value) => ({ ...ALWAYS, value }));
  const settings = { draft, mail: { current, verified }, users, folder, folderVersions: [], limits, now };
  return runBacktest(settings, async () => {
    const threads = await threadsIn(file);
    return { total: threads.length, pages: pagesOf(backtest, threads) };
  });
}
