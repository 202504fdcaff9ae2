import type { FileHandle } from 'node:fs/promises';
import { messageIn, readSpan, spansIn, type Span } from '../../archive/mbox.ts';
import { addressesIn, authorOf, dateIn, messageIdsIn } from '../../mail/mime/fields.ts';
import { Head } from '../../mail/mime/head.ts';
import type { Folder } from '../../model/folder.ts';
import type { Limits } from '../../model/limits.ts';
import type { User } from '../../model/user.ts';
import { ALWAYS } from './past.ts';
import { omitted, type BacktestLine } from './report.ts';
import { runBacktest, type Job, type Unchecked } from './run.ts';

/** A message of the file, by its number from 1. */
export interface Placed extends Span {
  number: number;
  /** Null where it has no Date that can be read. */
  at: number | null;
}

interface Indexed extends Placed {
  messageId: string | undefined;
  cited: string[];
  from: string | null;
  others: string[];
}

/** `Head` reads no further. */
const HEAD_BYTES = 257 * 1024;

async function indexOf(file: FileHandle): Promise<Indexed[]> {
  const index: Indexed[] = [];
  for await (const { start, end } of spansIn(file)) {
    const head = new Head(messageIn(await readSpan(file, { start, end: Math.min(end, start + HEAD_BYTES) })));
    const date = dateIn(head.get('date'));
    const facts = {
      at: date === null ? null : Date.parse(date),
      messageId: messageIdsIn(head.get('message-id'))[0],
      cited: [...messageIdsIn(head.get('references')), ...messageIdsIn(head.get('in-reply-to'))],
      from: authorOf(head).from,
      others: addressesIn([...head.authored('to'), ...head.authored('cc')]),
    };
    // A copy, since a substring keeps the whole header alive.
    index.push({ start, end, number: index.length + 1, ...structuredClone(facts) });
  }
  return index;
}

/**
 * The messages of an mbox by item, each in order of Date. As on the server, mail joins the newest thread that it cites
 * and in which its sender has a part. A second copy of a message is dropped.
 */
export async function threadsIn(file: FileHandle): Promise<Placed[][]> {
  type Thread = { order: number; messages: Placed[]; people: Set<string | null> };
  const threads: Thread[] = [];
  const byMessageId = new Map<string, Thread>();
  const seen = new Set<string>();
  const index = (await indexOf(file)).sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  for (const { messageId, cited, from, others, ...placed } of index) {
    const identity = JSON.stringify([messageId ?? placed.number, from, placed.at]);
    if (seen.has(identity)) continue;
    seen.add(identity);
    let [thread] = cited
      .flatMap((id) => byMessageId.get(id) ?? [])
      .filter(({ people }) => from !== null && people.has(from))
      .sort((a, b) => b.order - a.order);
    if (!thread) threads.push((thread = { order: threads.length, messages: [], people: new Set() }));
    thread.messages.push(placed);
    for (const person of [from, ...others]) thread.people.add(person);
    if (messageId && placed.at !== null) byMessageId.set(messageId, thread);
  }
  return threads.map(({ messages }) => messages);
}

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
