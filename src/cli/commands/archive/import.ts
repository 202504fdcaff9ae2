import { realpath } from 'node:fs/promises';
import { relative } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { importFiles, lineOf } from '../../../archive/import.ts';
import type { ImportEntry, ImportOptions, ImportResponse } from '../../../archive/protocol.ts';
import { FieldSheet } from '../../../archive/field-sheet.ts';
import { reasonOf, walk, type FoundFile } from '../../../archive/files.ts';
import { Refusal } from '../../../model/problem.ts';
import { ApiFailure, isRefusal, path, type Api } from '../../client/api.ts';
import type { Output } from '../../client/command.ts';
import { Failure } from '../../client/failure.ts';
import { readBytes } from '../../client/files.ts';
import { warn } from '../../client/terminal.ts';
import { counted, Progress } from './progress.ts';

export type ImportFlags = ImportOptions & { fields?: string };

/** Time enough for a server to start again. */
const RETRY_SECONDS = [1, 2, 4, 8, 15];
/** All of them are printed as they come. */
const MAX_PROBLEMS_KEPT = 1000;

const real = (given: string) =>
  realpath(given).catch((error: unknown) => Promise.reject(new Failure(`${given}: ${reasonOf(error)}`)));

async function sheetAt(given: string): Promise<FieldSheet> {
  const bytes = await readBytes(given);
  try {
    return new FieldSheet(await real(given), bytes);
  } catch (error) {
    throw error instanceof Refusal ? new Failure(`${given}: ${error.message}`) : error;
  }
}

async function* filesIn(roots: string[], sheet: FieldSheet | undefined): AsyncGenerator<FoundFile> {
  for (const root of roots) for await (const file of walk(root)) if (file.path !== sheet?.path) yield file;
}

/** How much there is to read, and the rows that name none of it. */
async function survey(roots: string[], sheet: FieldSheet | undefined) {
  const strays = new Set(sheet?.rows.values());
  let bytes = 0;
  for await (const file of filesIn(roots, sheet)) {
    bytes += file.size;
    const row = sheet?.rowFor(file);
    if (row) strays.delete(row);
  }
  return { bytes, strays };
}

/** A batch can be sent twice with no harm, so an answer that is lost is simply asked for again. */
async function patiently(send: () => Promise<ImportResponse>, say: (line: string) => void): Promise<ImportResponse> {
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
  const roots = await Promise.all(paths.map(real));
  const sheet = fields === undefined ? undefined : await sheetAt(fields);
  const post = (entries: ImportEntry[]) =>
    api.post<ImportResponse>(path`/folders/${folder}/imports`, { entries, sendMail, dates, decimal });
  const { mostBytes: maxBytes } = await post([]).catch((error: unknown) => {
    if (!isRefusal(error, 'not_found')) throw error;
    throw new Failure(`There is no folder "${folder}". Make it in the console, or with PUT /api/folders/${folder}.`);
  });
  const { bytes, strays } = await survey(roots, sheet);

  const progress = new Progress();
  const total = { imported: 0, present: 0, refused: 0, withTimers: 0, problems: [] as string[] };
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
    const { results, withTimers } = await patiently(() => post(entries), say);
    total.withTimers += withTimers;
    return results;
  }

  for (const { line, file } of strays) report(`${fields}, line ${line}: ${file} is not among the files.`);
  total.refused += strays.size;
  let done = 0;
  try {
    // Where rows are left over, a file that has none is likely to have been misspelt.
    for await (const one of importFiles(filesIn(roots, sheet), { maxBytes, sheet, needsRow: strays.size > 0, send })) {
      total[one.status]++;
      done += one.bytes;
      if (one.reason ?? one.note) report(lineOf(one, shown(one.file.path)));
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
  const timers = `Timers are running for ${counted(total.withTimers, 'item')}. What they send when they fire will be sent.`;
  return { value: total, lines: [`${summary()}.`, ...(total.withTimers && !sendMail ? [timers] : [])] };
}
