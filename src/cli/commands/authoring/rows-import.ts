import { existsSync } from 'node:fs';
import { applyEdits, modify } from 'jsonc-parser';
import { importRows, type ImportFinding } from '../../../authoring/csv/import-rows.ts';
import { diffLines } from '../../../authoring/diff/report.ts';
import { diffTables } from '../../../authoring/diff/diff-tables.ts';
import { sameJson } from '../../../model/json.ts';
import type { TableSource } from '../../../model/table.ts';
import { Failure } from '../../client/failure.ts';
import { readText } from '../../client/files.ts';
import { leadOf } from '../../client/table-file.ts';
import { print, printJson, warn } from '../../client/terminal.ts';
import { about, writeDocument } from './document-output.ts';
import { readDraftFile } from './table-operand.ts';

export interface ImportOptions {
  into?: string;
  force?: boolean;
}

type TableFile = Awaited<ReturnType<typeof readDraftFile>>;

/** Only what has changed is written anew, so the rest keeps its layout and comments. */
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

export async function importFile(file: string, { into, force }: ImportOptions): Promise<void> {
  const old = into !== undefined && existsSync(into) ? await readDraftFile(into) : undefined;
  const csv = await readText(file);
  const { table, findings } = about(file, () => importRows(csv, old?.source));
  const described = ({ line, severity, path, message }: ImportFinding) =>
    line === undefined
      ? `${into ?? file}: ${severity}: ${leadOf(path)}${message}`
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
