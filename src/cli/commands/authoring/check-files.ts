import { dirname, join } from 'node:path';
import { placerOf, type Placed } from '../../../authoring/check/places.ts';
import { checkTable } from '../../../engine/table/check.ts';
import { isObject, type JsonObject } from '../../../model/json.ts';
import { messageOf, type Finding } from '../../../model/problem.ts';
import { Failure } from '../../client/failure.ts';
import { readText } from '../../client/files.ts';
import { JsonDocument } from '../../client/json-document.ts';

export interface CheckOptions {
  strict?: boolean;
  json?: boolean;
}

interface FileResult {
  file: string;
  /** Why the file could not be checked at all. */
  unreadable?: string;
  errors: Placed[];
  warnings: Placed[];
  /** How many rules hold. None counts while there is an error, or a stored script that only a server can see. */
  proved: number;
  unproved: number;
}

const SCRIPT_NAME = /^(?:\.\/)?[^/\\]+\.js$/;

async function inlineScript(file: string, { scriptFile: name, ...table }: JsonObject, place: string) {
  if (name === undefined) return { table };
  if (typeof name !== 'string' || !SCRIPT_NAME.test(name) || 'script' in table) {
    throw new Failure(`${place}: scriptFile must name a .js file beside the table, in place of "script"`);
  }
  const scriptFile = join(dirname(file), name);
  const script = await readText(scriptFile).catch((error: unknown) => {
    throw new Failure(`${place}: ${messageOf(error)}`);
  });
  return { table: { ...table, script } as JsonObject, scriptFile };
}

const lengthOf = (list: unknown) => (Array.isArray(list) ? list.length : 0);

async function checkFile(file: string): Promise<FileResult> {
  const text = await readText(file);
  const document = new JsonDocument(file, text);
  if (!isObject(document.value)) throw new Failure(`${document.placeOf('')}: a table is an object with "rows"`);
  const { table, scriptFile } = await inlineScript(file, document.value, document.placeOf('/scriptFile'));
  const { errors, warnings } = checkTable(table);
  const placeOf = placerOf({ file, text, scriptFile });
  const placed = (findings: Finding[]) => findings.map(placeOf);
  const rules = lengthOf(table.rules);
  const proved = errors.length || lengthOf(table.use) ? 0 : rules;
  return { file, errors: placed(errors), warnings: placed(warnings), proved, unproved: rules - proved };
}

const counted = (count: number, noun: string) => `${count || 'no'} ${noun}${count === 1 ? '' : 's'}`;

const lineOf = ({ file, line, column, path, message }: Placed, kind: string) =>
  `${file}:${line}:${column}: ${kind}: ${path && `${path.slice(1)}: `}${message}`;

function linesOf({ file, unreadable, errors, warnings, proved, unproved }: FileResult): string[] {
  if (unreadable) return [unreadable];
  const summary = [counted(errors.length, 'error'), counted(warnings.length, 'warning')];
  if (proved) summary.push(`${counted(proved, 'rule')} proved`);
  if (unproved && !errors.length)
    summary.push(`${counted(unproved, 'rule')} left to the server, which has the stored scripts`);
  return [
    ...errors.map((one) => lineOf(one, 'error')),
    ...warnings.map((one) => lineOf(one, 'warning')),
    `${file}: ${summary.join(', ')}.`,
  ];
}

/** One file's faults do not hold back the others. Scenario files are left out, so that `*.json` can be given. */
export async function checkFiles(files: string[], { strict }: CheckOptions) {
  const tables = files.filter((file) => !file.endsWith('.test.json'));
  if (tables.length === 0) throw new Failure('Those are scenarios. Name a table, or run "buckslip test".');
  const results: FileResult[] = [];
  for (const file of tables) {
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
