// The work of the commands init, check and "rows import".
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { importRows, type ImportFinding } from '../../authoring/csv/import-rows.ts';
import { diffTables } from '../../authoring/diff/diff-tables.ts';
import { diffLines } from '../../authoring/diff/report.ts';
import type { LocatedFinding } from '../../authoring/locate-finding.ts';
import { editorFiles, starterFiles } from '../../authoring/starter.ts';
import { checkTable } from '../../engine/check/check.ts';
import { sameJson } from '../../model/json.ts';
import { messageOf, type Finding } from '../../model/problem.ts';
import { checker, describeFindings, Name } from '../../model/schema.ts';
import type { TableSource } from '../../model/table.ts';
import { withFileErrors, readText, writeDocument } from '../files.ts';
import { findingLine, pointerPrefix, readTableFile, tablesAmong } from '../table-file.ts';
import { readDraftFile } from '../table-operand.ts';
import { columns, Failure, print, printJson, warn } from '../terminal.ts';

async function writeNew(file: string, text: string): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, text, { flag: 'wx' });
  } catch (error) {
    throw new Failure(`Cannot write ${file}: ${messageOf(error)}`);
  }
}

/** The files for editors are shared by every table in the folder, so any that already exist are kept. */
export async function writeStarter(name: string): Promise<void> {
  const { findings } = checker(Name)(name);
  if (findings) throw new Failure(`The name ${describeFindings(findings)}.`);
  const starter = starterFiles(name);
  const taken = Object.keys(starter).find((file) => existsSync(file));
  if (taken) throw new Failure(`${taken} is there already, so nothing was written. Choose another name.`);

  for (const [file, text] of Object.entries({ ...starter, ...(await editorFiles()) })) {
    const isThere = existsSync(file);
    if (!isThere) await writeNew(file, text);
    print([`${isThere ? 'Kept ' : 'Wrote'} ${file}`]);
  }
  const next = [
    [`check ${name}.json`, 'looks for mistakes, and proves the rules'],
    [`test ${name}.json`, 'plays the scenarios'],
    ['serve --samples', 'in another terminal, in this folder: starts a server with some people'],
    [`publish ${name}.json`, 'puts the table on that server'],
  ];
  print(['', 'Next:', ...columns(next).map((line) => `  buckslip ${line}`)]);
}

export interface CheckOptions {
  strict?: boolean;
  json?: boolean;
}

interface FileResult {
  file: string;
  /** Why the file could not be checked at all. */
  unreadable?: string;
  errors: LocatedFinding[];
  warnings: LocatedFinding[];
  /** How many rules were proved. None is if the table has an error, or uses a script that only the server has. */
  proved: number;
  unproved: number;
}

const lengthOf = (list: unknown) => (Array.isArray(list) ? list.length : 0);

async function checkFile(file: string): Promise<FileResult> {
  const { table, place } = await readTableFile(file);
  const { errors, warnings } = checkTable(table);
  const placed = (findings: Finding[]) => findings.map(place);
  const rules = lengthOf(table.rules);
  const proved = errors.length || lengthOf(table.use) ? 0 : rules;
  return { file, errors: placed(errors), warnings: placed(warnings), proved, unproved: rules - proved };
}

const countedOrNo = (count: number, noun: string) => `${count || 'no'} ${noun}${count === 1 ? '' : 's'}`;

function linesOf({ file, unreadable, errors, warnings, proved, unproved }: FileResult): string[] {
  if (unreadable) return [unreadable];
  const summary = [countedOrNo(errors.length, 'error'), countedOrNo(warnings.length, 'warning')];
  if (proved) summary.push(`${countedOrNo(proved, 'rule')} proved`);
  if (unproved && !errors.length)
    summary.push(`${countedOrNo(unproved, 'rule')} left to the server, which has the stored scripts`);
  return [
    ...errors.map((one) => findingLine(one, 'error')),
    ...warnings.map((one) => findingLine(one, 'warning')),
    `${file}: ${summary.join(', ')}.`,
  ];
}

/** A fault in one file does not stop the others from being checked. */
export async function checkFiles(files: string[], { strict }: CheckOptions) {
  const results: FileResult[] = [];
  for (const file of tablesAmong(files)) {
    try {
      results.push(await checkFile(file));
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      results.push({ file, unreadable: error.message, errors: [], warnings: [], proved: 0, unproved: 0 });
    }
  }
  const ok = results.every((one) => !one.unreadable && !one.errors.length && !(strict && one.warnings.length));
  return { value: { ok, results }, lines: results.flatMap(linesOf) };
}

export interface RowImportOptions {
  into?: string;
  force?: boolean;
}

type TableFile = Awaited<ReturnType<typeof readDraftFile>>;

/** Rewrites only the keys that have changed, so that the rest of the file keeps its layout and comments. */
function edited({ source, text }: TableFile, table: TableSource): string {
  const formattingOptions = { insertSpaces: true, tabSize: 2 };
  return (['final', 'rows'] as const)
    .filter((key) => !sameJson(source[key], table[key]))
    .reduce((result, key) => applyEdits(result, modify(result, [key], table[key], { formattingOptions })), text);
}

async function update(file: string, old: TableFile, table: TableSource, force = false): Promise<void> {
  const diff = diffTables(old, { source: table });
  if (diff.same) return print([`${file} has these rows already.`]);
  print(diffLines(diff));
  if (!force && old.source.rows.length > 0)
    throw new Failure(`${file} is as it was. Add --force to make these changes.`);
  await writeDocument(edited(old, table), { output: file, force: true });
  print([`Changed ${file}.`]);
}

export async function importFile(file: string, { into, force }: RowImportOptions): Promise<void> {
  const old = into !== undefined && existsSync(into) ? await readDraftFile(into) : undefined;
  const csv = await readText(file);
  const { table, findings } = withFileErrors(file, () => importRows(csv, old?.source));
  const described = ({ line, severity, path, message }: ImportFinding) =>
    line === undefined
      ? `${into ?? file}: ${severity}: ${pointerPrefix(path)}${message}`
      : `${file}:${line}: ${severity}: ${path.split('/')[3] ?? 'row'}: ${message}`;
  warn(findings.map(described));

  if (into === undefined) printJson(table);
  else if (old) await update(into, old, table, force);
  else {
    await writeDocument(`${JSON.stringify(table, null, 2)}\n`, { output: into });
    print([`Wrote ${into}.`]);
  }
  if (findings.some(({ severity }) => severity === 'error')) {
    throw new Failure('The rows are imported, but the table cannot be published until the errors are put right.');
  }
}
