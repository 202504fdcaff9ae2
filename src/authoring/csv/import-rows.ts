import { checkTable } from '../../engine/check/check.ts';
import { scriptText } from '../../engine/table/rows.ts';
import type { Finding } from '../../model/problem.ts';
import type { RowSource, TableSource } from '../../model/table.ts';
import { refuseSheet } from '../../runtime/spreadsheet.ts';
import { rowFingerprint, normalizeRow } from '../diff/normalize.ts';
import { readableTable } from '../drafts.ts';
import { CellError } from './cells.ts';
import { fromExchange, checkImportedScript, convertExpiryIntervals } from './exchange.ts';
import {
  importedRowOf,
  markUnconverted,
  UNCONVERTED_MARK,
  readRecords,
  type ImportedRow,
  type RowFinding,
  type SheetRecord,
} from './read-rows.ts';

export interface ImportFinding extends Finding {
  severity: RowFinding['severity'];
  /** The line in the CSV file. A finding about the whole table has none. */
  line?: number;
}

interface ImportResult {
  /** The table cannot be published while any finding is an error. */
  table: TableSource;
  findings: ImportFinding[];
}

const SCRIPTS = { condition: 'expression', at: 'expression', action: 'action', compensate: 'action' } as const;

function readAll<T>(records: SheetRecord[], read: (record: SheetRecord) => T): T[] {
  const faults: { line: number; message: string }[] = [];
  const importedRows = records.flatMap((record) => {
    try {
      return [read(record)];
    } catch (error) {
      if (!(error instanceof CellError)) throw error;
      faults.push({ line: record.line, message: error.message });
      return [];
    }
  });
  return faults.length ? refuseSheet(faults) : importedRows;
}

/** Exchange requires a condition, so TRUE there means that there is none. Spreadsheets also turn `true` into TRUE. */
function readConstantCondition({ row, remarks }: ImportedRow, isExchange: boolean): void {
  const { condition } = row;
  if (typeof condition !== 'string' || !/^(?:true|false)$/i.test(condition)) return;
  row.condition = condition.toLowerCase();
  if (isExchange && row.condition === 'true') delete row.condition;
  if (row.condition === condition) return;
  const message = `${condition} is read as ${row.condition ?? 'no condition'}`;
  remarks.push({ severity: 'warning', key: 'condition', message });
}

function checkScripts(imported: ImportedRow, isExchange: boolean, declared: Set<string>): void {
  for (const key of Object.keys(SCRIPTS) as (keyof typeof SCRIPTS)[]) {
    const text = scriptText(imported.row[key]);
    if (text === undefined || imported.remarks.some((remark) => remark.key === key && remark.severity === 'error'))
      continue;
    const { fault, needs = [] } = text.startsWith(UNCONVERTED_MARK)
      ? { fault: 'it has yet to be converted; rewrite it, and remove the mark' }
      : checkImportedScript(text, SCRIPTS[key], isExchange);
    const missing = needs.filter((name) => !declared.has(name)).join(', ');
    if (fault) markUnconverted(imported, key, text, fault);
    else if (missing) {
      imported.remarks.push({
        severity: 'warning',
        key,
        message: `it needs ${missing}; write that in the common script`,
      });
    }
  }
}

function readEntries(csv: string, declared: Set<string>): { importedRows: ImportedRow[]; final: string[] } {
  const { records, isExchange } = readRecords(csv);
  const checked = <T extends ImportedRow>(imported: T) => {
    readConstantCondition(imported, isExchange);
    checkScripts(imported, isExchange, declared);
    return imported;
  };
  if (!isExchange)
    return { importedRows: readAll(records, (record) => checked(importedRowOf(record, false))), final: [] };
  const importedRows = readAll(records, (record) => checked(fromExchange(importedRowOf(record, true))));
  convertExpiryIntervals(importedRows);
  const final = importedRows.flatMap(({ isEnd, enters }) => (isEnd ? enters : []));
  return { importedRows: importedRows.sort((a, b) => a.order - b.order), final };
}

/** The findings of the import and those that publishing would add, in the order of the file. */
function findingsOf(importedRows: ImportedRow[], table: TableSource): ImportFinding[] {
  const own = importedRows.flatMap(({ line, remarks }, index) =>
    remarks.map(({ severity, key, message }) => ({ severity, line, path: `/rows/${index}/${key}`, message })),
  );
  const unconverted = new Set(own.flatMap(({ severity, path }) => (severity === 'error' ? path : [])));
  const { errors, warnings } = checkTable(table);
  const withLine = (severity: RowFinding['severity']) => (finding: Finding) => {
    const [path = '', index] = /^\/rows\/(\d+)(?:\/\w+)?/.exec(finding.path) ?? [];
    return unconverted.has(path) ? [] : { severity, line: importedRows[Number(index)]?.line, ...finding };
  };
  const all = [...own, ...errors.flatMap(withLine('error')), ...warnings.flatMap(withLine('warning'))];
  return all.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

/** Reads rows from CSV. They replace those of `into`, which keeps its other keys and the spelling of unchanged rows. */
export function importRows(csv: string, into: unknown = { rows: [] }): ImportResult {
  const { rows: oldRows, ...head } = readableTable(into).source;
  const { importedRows, final } = readEntries(csv, new Set(scriptText(head.script)?.match(/[\p{ID_Continue}$]+/gu)));
  const identityOf = (row: RowSource) => rowFingerprint(normalizeRow(row));
  const unchanged = new Map(oldRows.map((row) => [identityOf(row), row]));
  const table = {
    ...head,
    ...(final.length > 0 && { final: [...new Set([...(head.final ?? []), ...final])] }),
    rows: importedRows.map(({ row }) => unchanged.get(identityOf(row)) ?? row),
  };
  return { table, findings: findingsOf(importedRows, table) };
}
