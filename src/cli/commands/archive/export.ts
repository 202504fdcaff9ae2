import { createWriteStream, existsSync } from 'node:fs';
import { lstat, mkdir, mkdtemp, readdir, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { ExportLine } from '../../../api/routes/archive.ts';
import type { ExportedMessage } from '../../../archive/export.ts';
import { mboxEntry } from '../../../archive/mbox.ts';
import { messageOf } from '../../../model/problem.ts';
import type { Api } from '../../client/api.ts';
import type { Output } from '../../client/command.ts';
import { Failure } from '../../client/failure.ts';
import { counted, Progress } from './progress.ts';

export interface ExportFlags {
  mbox?: string;
  maildir?: string;
  state?: string;
  open?: boolean;
  since?: string;
  until?: string;
  search?: string;
}

type Messages = AsyncIterable<ExportedMessage>;

/** Each message's bytes are the lines that follow it. */
async function* messagesIn(lines: AsyncGenerator<ExportLine, undefined>): Messages {
  const next = async () => (await lines.next()).value;
  let line: ExportLine | undefined;
  async function* chunks() {
    for (line = await next(); line?.type === 'bytes'; line = await next()) yield Buffer.from(line.base64, 'base64');
  }
  try {
    for (line = await next(); line?.type === 'message';) yield { ...line, chunks: chunks() };
  } finally {
    await lines.return(undefined);
  }
  if (line?.type !== 'end') throw new Failure('The export was cut short, so nothing was kept. Run it again.');
}

async function writeMbox(messages: Messages, file: string): Promise<void> {
  async function* entries() {
    for await (const { chunks, from, date } of messages) yield* mboxEntry(chunks, from, date);
  }
  await pipeline(entries, createWriteStream(file, { mode: 0o600, flush: true }));
}

/** The names sort in the order of the export. Mail programs show a file's time as that at which it was received. */
async function writeMaildir(messages: Messages, directory: string): Promise<void> {
  for (const part of ['cur', 'new', 'tmp']) await mkdir(join(directory, part), { recursive: true, mode: 0o700 });
  const start = Math.floor(Date.now() / 1000);
  let number = 0;
  for await (const { id, chunks, date } of messages) {
    const file = join(directory, 'new', `${start}.Q${String(++number).padStart(9, '0')}.${id}`);
    await writeFile(file, chunks);
    await utimes(file, new Date(date), new Date(date));
  }
}

async function requireFree(target: string, mayBeEmptyFolder: boolean): Promise<void> {
  const found = await lstat(target).catch(() => undefined);
  if (!found || (mayBeEmptyFolder && found.isDirectory() && (await readdir(target)).length === 0)) return;
  throw new Failure(`${target} exists, and an export overwrites nothing. Give another name, or remove it.`);
}

/** It is written beside its place and moved there when whole, so half an export never passes for one. */
async function writeWhole(target: string, isMaildir: boolean, messages: Messages): Promise<void> {
  await requireFree(target, isMaildir);
  if (!existsSync(dirname(target))) throw new Failure(`There is no directory ${dirname(target)}. Make it first.`);
  const scratch = await mkdtemp(`${resolve(target)}.partial-`);
  try {
    await (isMaildir ? writeMaildir : writeMbox)(messages, join(scratch, 'export'));
    await requireFree(target, isMaildir);
    await rename(join(scratch, 'export'), target);
  } finally {
    await rm(scratch, { recursive: true });
  }
}

export async function runExport(api: Api, folder: string | undefined, flags: ExportFlags): Promise<Output> {
  const { mbox, maildir, state, open, since, until, search } = flags;
  const target = mbox ?? maildir;
  if (!target) throw new Failure('Say where to: --mbox FILE, or --maildir DIRECTORY.');
  const progress = new Progress();
  const total = { items: 0, messages: 0 };
  const summary = () => `${counted(total.items, 'item')} in ${counted(total.messages, 'message')}`;
  async function* messages(): Messages {
    const filters = { folder, state, open: open && 'true', since, until, q: search };
    for await (const message of messagesIn(api.lines<ExportLine>('/export', filters))) {
      total.messages++;
      if (message.id === message.itemId) total.items++;
      progress.show(summary);
      yield message;
    }
  }
  try {
    await writeWhole(target, mbox === undefined, messages());
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(`Cannot write ${target}: ${messageOf(error)}`);
  } finally {
    progress.clear();
  }
  return { value: total, lines: [`Exported ${summary()} to ${target}.`] };
}
