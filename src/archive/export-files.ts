// Writes an export to disk, as an mbox file or a Maildir.
import { createWriteStream, existsSync } from 'node:fs';
import { lstat, mkdir, mkdtempDisposable, readdir, rename, utimes, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { Refusal } from '../model/problem.ts';
import type { ExportedMessage } from './export.ts';
import { mboxEntry } from './mbox.ts';

type Messages = AsyncIterable<ExportedMessage>;

export async function* asMbox(messages: Messages): AsyncGenerator<Buffer> {
  for await (const { chunks, from, date } of messages) yield* mboxEntry(chunks, from, date);
}

/** The names sort in the order of the export. Mail programs show a file's time as the time that it was received. */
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
  throw new Refusal('conflict', `${target} exists, and an export overwrites nothing. Give another name, or remove it.`);
}

/** The export is written beside its target and moved there once complete, so a partial one is never mistaken for one. */
export async function writeExport(target: string, isMaildir: boolean, messages: Messages): Promise<void> {
  await requireFree(target, isMaildir);
  const parent = dirname(target);
  if (!existsSync(parent)) throw new Refusal('not_found', `There is no directory ${parent}. Make it first.`);
  await using scratch = await mkdtempDisposable(`${resolve(target)}.partial-`);
  const partial = join(scratch.path, 'export');
  if (isMaildir) await writeMaildir(messages, partial);
  else await pipeline(asMbox(messages), createWriteStream(partial, { mode: 0o600, flush: true }));
  await requireFree(target, isMaildir);
  await rename(partial, target);
}
