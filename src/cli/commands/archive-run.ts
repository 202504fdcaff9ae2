import { realpath } from 'node:fs/promises';
import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ExportLine } from '../../api/routes/archive.ts';
import { writeExport } from '../../archive/export-files.ts';
import type { ExportedMessage } from '../../archive/export.ts';
import { FieldSheet } from '../../archive/field-sheet.ts';
import { reasonOf, walk, type FoundFile } from '../../archive/files.ts';
import { importFiles, lineOf } from '../../archive/import.ts';
import type { ImportEntry, ImportOptions, ImportResponse } from '../../archive/protocol.ts';
import { messageOf, Refusal } from '../../model/problem.ts';
import { ApiFailure, isRefusal, path, type Api } from '../api.ts';
import type { Output } from '../command.ts';
import { readBytes } from '../files.ts';
import { countedInThousands, Failure, Progress, warn } from '../terminal.ts';

export type ImportFlags = ImportOptions & { fields?: string };

/** Together these are long enough for a server to restart. */
const RETRY_SECONDS = [1, 2, 4, 8, 15];
/** Every problem is printed as it occurs. This limits only the list in the JSON output. */
const MAX_PROBLEMS_KEPT = 1000;

const realPath = (given: string) =>
  realpath(given).catch((error: unknown) => Promise.reject(new Failure(`${given}: ${reasonOf(error)}`)));

async function sheetAt(given: string): Promise<FieldSheet> {
  const bytes = await readBytes(given);
  try {
    return new FieldSheet(await realPath(given), bytes);
  } catch (error) {
    throw error instanceof Refusal ? new Failure(`${given}: ${error.message}`) : error;
  }
}

async function* filesIn(roots: string[], sheet: FieldSheet | undefined): AsyncGenerator<FoundFile> {
  for (const root of roots) for await (const file of walk(root)) if (file.path !== sheet?.path) yield file;
}

/** Adds up the size of the files, and finds the rows of the sheet that name none of them. */
async function survey(roots: string[], sheet: FieldSheet | undefined) {
  const unmatchedRows = new Set(sheet?.rows.values());
  let bytes = 0;
  for await (const file of filesIn(roots, sheet)) {
    bytes += file.size;
    const row = sheet?.rowFor(file);
    if (row) unmatchedRows.delete(row);
  }
  return { bytes, unmatchedRows };
}

/** Sending a batch twice does no harm, so it is simply sent again if the answer is lost. */
async function withRetries(send: () => Promise<ImportResponse>, say: (line: string) => void): Promise<ImportResponse> {
  for (const seconds of RETRY_SECONDS) {
    try {
      return await send();
    } catch (error) {
      if (error instanceof ApiFailure && !isRefusal(error, 'overloaded') && !isRefusal(error, 'unavailable'))
        throw error;
      say(`The server is busy or away. Trying again in ${seconds} s.`);
      await sleep(seconds * 1000);
    }
  }
  return send();
}

const shown = (file: string) => (relative('.', file).startsWith('..') ? file : relative('.', file));

export async function runImport(api: Api, folder: string, paths: string[], flags: ImportFlags): Promise<Output> {
  const { fields, sendMail, dates, decimal } = flags;
  const roots = await Promise.all(paths.map(realPath));
  const sheet = fields === undefined ? undefined : await sheetAt(fields);
  const post = (entries: ImportEntry[]) =>
    api.post<ImportResponse>(path`/folders/${folder}/imports`, { entries, sendMail, dates, decimal });
  const { mostBytes: maxBytes } = await post([]).catch((error: unknown) => {
    if (!isRefusal(error, 'not_found')) throw error;
    throw new Failure(`There is no folder "${folder}". Make it in the console, or with PUT /api/folders/${folder}.`);
  });
  const { bytes, unmatchedRows } = await survey(roots, sheet);

  const progress = new Progress();
  const total = { imported: 0, present: 0, refused: 0, skipped: 0, withTimers: 0, problems: [] as string[] };
  const summary = () => `${total.imported} imported, ${total.present} already there, ${total.refused} refused`;
  function say(line: string): void {
    progress.clear();
    warn([line]);
  }
  function report(line: string): void {
    say(line);
    if (total.problems.length < MAX_PROBLEMS_KEPT) total.problems.push(line);
  }
  async function send(entries: ImportEntry[]) {
    const { results, withTimers } = await withRetries(() => post(entries), say);
    total.withTimers += withTimers;
    return results;
  }

  for (const { line, file } of unmatchedRows) report(`${fields}, line ${line}: ${file} is not among the files.`);
  total.refused += unmatchedRows.size;
  let done = 0;
  try {
    // If some rows match no file, a file without a row was probably misspelt in the sheet, so it is refused.
    for await (const one of importFiles(filesIn(roots, sheet), {
      maxBytes,
      sheet,
      needsRow: unmatchedRows.size > 0,
      send,
    })) {
      total[one.status]++;
      done += one.bytes;
      if (one.status !== 'skipped' && (one.reason ?? one.note)) report(lineOf(one, shown(one.file.path)));
      progress.show(() => `${Math.min(100, Math.floor((100 * done) / (bytes || 1)))}%  ${summary()}`);
    }
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const cause = error instanceof ApiFailure ? error.lines : [`There is no answer from ${api.url}.`];
    throw new Failure([...cause, `Stopped at ${summary()}. Run the same command again to go on.`]);
  } finally {
    progress.clear();
  }
  if (total.refused > 0) process.exitCode = 1;
  const timers = `Timers are running for ${countedInThousands(total.withTimers, 'item')}. What they send when they fire will be sent.`;
  const skipped = `Left out: ${total.skipped}, which a mail program has marked as deleted, or keeps as its index.`;
  return {
    value: total,
    lines: [`${summary()}.`, ...(total.skipped ? [skipped] : []), ...(total.withTimers && !sendMail ? [timers] : [])],
  };
}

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

/** Groups the lines of an export into messages. The bytes of each are in the lines that follow it. */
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

export async function runExport(api: Api, folder: string | undefined, flags: ExportFlags): Promise<Output> {
  const { mbox, maildir, state, open, since, until, search } = flags;
  const target = mbox ?? maildir;
  if (!target) throw new Failure('Say where to: --mbox FILE, or --maildir DIRECTORY.');
  const progress = new Progress();
  const total = { items: 0, messages: 0 };
  const summary = () =>
    `${countedInThousands(total.items, 'item')} in ${countedInThousands(total.messages, 'message')}`;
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
    await writeExport(target, mbox === undefined, messages());
  } catch (error) {
    if (error instanceof Failure) throw error;
    throw new Failure(error instanceof Refusal ? error.message : `Cannot write ${target}: ${messageOf(error)}`);
  } finally {
    progress.clear();
  }
  return { value: total, lines: [`Exported ${summary()} to ${target}.`] };
}
