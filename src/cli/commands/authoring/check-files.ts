import type { Placed } from '../../../authoring/locate-finding.ts';
import { checkTable } from '../../../engine/check/check.ts';
import type { Finding } from '../../../model/problem.ts';
import { Failure } from '../../client/failure.ts';
import { findingLine, readTableFile, tablesAmong } from '../../client/table-file.ts';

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

const lengthOf = (list: unknown) => (Array.isArray(list) ? list.length : 0);

async function checkFile(file: string): Promise<FileResult> {
  const { table, place } = await readTableFile(file);
  const { errors, warnings } = checkTable(table);
  const placed = (findings: Finding[]) => findings.map(place);
  const rules = lengthOf(table.rules);
  const proved = errors.length || lengthOf(table.use) ? 0 : rules;
  return { file, errors: placed(errors), warnings: placed(warnings), proved, unproved: rules - proved };
}

const counted = (count: number, noun: string) => `${count || 'no'} ${noun}${count === 1 ? '' : 's'}`;

function linesOf({ file, unreadable, errors, warnings, proved, unproved }: FileResult): string[] {
  if (unreadable) return [unreadable];
  const summary = [counted(errors.length, 'error'), counted(warnings.length, 'warning')];
  if (proved) summary.push(`${counted(proved, 'rule')} proved`);
  if (unproved && !errors.length)
    summary.push(`${counted(unproved, 'rule')} left to the server, which has the stored scripts`);
  return [
    ...errors.map((one) => findingLine(one, 'error')),
    ...warnings.map((one) => findingLine(one, 'warning')),
    `${file}: ${summary.join(', ')}.`,
  ];
}

/** One file's faults do not hold back the others. */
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
