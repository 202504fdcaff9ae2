import type { FileHandle } from 'node:fs/promises';
import { messageIn, readSpan, spansIn, type Span } from '../../archive/mbox.ts';
import { addressesIn, authorOf, dateIn, messageIdsIn } from '../../mail/mime/fields.ts';
import { Head } from '../../mail/mime/head.ts';
import type { Folder } from '../../model/folder.ts';
import type { Limits } from '../../model/limits.ts';
import type { User } from '../../model/user.ts';
import { BEGINNING } from './past.ts';
import { omitted, type BacktestLine } from './report.ts';
import { runBacktest, type BacktestJob, type UncheckedTable } from './run.ts';

/** Where a message lies in the mbox. Messages are numbered from 1. */
interface MboxMessage extends Span {
  number: number;
  /** Null if the message has no Date header that can be read. */
  at: number | null;
}

interface IndexedMessage extends MboxMessage {
  messageId: string | undefined;
  cited: string[];
  from: string | null;
  others: string[];
}

/** The header parser reads no more than this. */
const HEAD_BYTES = 257 * 1024;

async function indexOf(file: FileHandle): Promise<IndexedMessage[]> {
  const index: IndexedMessage[] = [];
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
    // The values are cloned because a substring would keep the whole header in memory.
    index.push({ start, end, number: index.length + 1, ...structuredClone(facts) });
  }
  return index;
}

/**
 * Groups the messages of an mbox into threads, each in order of Date. As on the server, a message joins the newest
 * thread that it refers to and that its sender takes part in. Duplicates are dropped.
 */
export async function threadsIn(file: FileHandle): Promise<MboxMessage[][]> {
  type MailThread = { order: number; messages: MboxMessage[]; people: Set<string | null> };
  const threads: MailThread[] = [];
  const byMessageId = new Map<string, MailThread>();
  const seen = new Set<string>();
  const index = (await indexOf(file)).sort((a, b) => (a.at ?? 0) - (b.at ?? 0));
  for (const { messageId, cited, from, others, ...message } of index) {
    const identity = JSON.stringify([messageId ?? message.number, from, message.at]);
    if (seen.has(identity)) continue;
    seen.add(identity);
    let [thread] = cited
      .flatMap((id) => byMessageId.get(id) ?? [])
      .filter(({ people }) => from !== null && people.has(from))
      .sort((a, b) => b.order - a.order);
    if (!thread) threads.push((thread = { order: threads.length, messages: [], people: new Set() }));
    thread.messages.push(message);
    for (const person of [from, ...others]) thread.people.add(person);
    if (messageId && message.at !== null) byMessageId.set(messageId, thread);
  }
  return threads.map(({ messages }) => messages);
}

export interface MboxBacktest {
  file: FileHandle;
  draft: UncheckedTable;
  /** The table to compare with, or null for a folder that has no table. */
  current: UncheckedTable | null;
  /** Whether senders count as verified, which cannot be told from an archive. */
  verified: boolean;
  folder: Folder;
  users: User[];
  limits: Limits;
  now: number;
}

const PAGE = { threads: 100, bytes: 8 * 2 ** 20 };
const MAX_THREAD_BYTES = 512 * 2 ** 20;

const bytesIn = (thread: MboxMessage[]) => thread.reduce((sum, { start, end }) => sum + end - start, 0);

async function jobFor({ file, limits }: MboxBacktest, thread: MboxMessage[]): Promise<BacktestJob> {
  const name = `message ${thread[0]?.number}`;
  const skipped = (why: string) => ({ result: omitted({ type: 'skipped', item: name, subject: '', why }) });
  if (bytesIn(thread) > MAX_THREAD_BYTES) return skipped('Its thread is too large.');
  const messages = [];
  for (const message of thread) {
    if (message.at === null) return skipped('It has no Date that can be read.');
    if (bytesIn([message]) > limits.messageBytes) return skipped(`Message ${message.number} is too large.`);
    messages.push({ at: message.at, span: await readSpan(file, message) });
  }
  return { thread: { name, messages } };
}

async function* pagesOf(backtest: MboxBacktest, threads: MboxMessage[][]): AsyncGenerator<BacktestJob[]> {
  let [page, bytes]: [BacktestJob[], number] = [[], 0];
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
  const users = backtest.users.map((value) => ({ ...BEGINNING, value }));
  const settings = { draft, mail: { current, verified }, users, folder, folderVersions: [], limits, now };
  return runBacktest(settings, async () => {
    const threads = await threadsIn(file);
    return { total: threads.length, pages: pagesOf(backtest, threads) };
  });
}
