import { checkTable } from '../../engine/check/check.ts';
import { scriptText } from '../../engine/table/rows.ts';
import type { Finding } from '../../model/problem.ts';
import type { RowSource, TableSource } from '../../model/table.ts';
import { refuseSheet } from '../../runtime/spreadsheet.ts';
import { rowFingerprint, rowMeaning } from '../diff/meaning.ts';
import { readableTable } from '../drafts.ts';
import { CellFault } from './cells.ts';
import { fromExchange, judgeScript, timeExpiries } from './exchange.ts';
import { entryOf, hold, MARK, readRecords, type Entry, type Remark, type SheetRecord } from './read-rows.ts';

export interface ImportFinding extends Finding {
  severity: Remark['severity'];
  /** Of the CSV file. A finding about the whole table has none. */
  line?: number;
}

export interface Imported {
  /** While a finding is an error, it cannot be published. */
  table: TableSource;
  findings: ImportFinding[];
}

const SCRIPTS = { condition: 'expression', at: 'expression', action: 'action', compensate: 'action' } as const;

function readAll<T>(records: SheetRecord[], read: (record: SheetRecord) => T): T[] {
  const faults: { line: number; message: string }[] = [];
  const entries = records.flatMap((record) => {
    try {
      return [read(record)];
    } catch (error) {
      if (!(error instanceof CellFault)) throw error;
      faults.push({ line: record.line, message: error.message });
      return [];
    }
  });
  return faults.length ? refuseSheet(faults) : entries;
}

/** Exchange demands a condition, so TRUE there stands for none. A spreadsheet also writes `true` so. */
function readTruth({ row, remarks }: Entry, isExchange: boolean): void {
  const { condition } = row;
  if (typeof condition !== 'string' || !/^(?:true|false)$/i.test(condition)) return;
  row.condition = condition.toLowerCase();
  if (isExchange && row.condition === 'true') delete row.condition;
  if (row.condition === condition) return;
  remarks.push({
    severity: 'warning',
    key: 'condition',
    message: `${condition} is read as ${row.condition ?? 'no condition'}`,
  });
}

function judgeScripts(entry: Entry, isExchange: boolean, declared: Set<string>): void {
  for (const key of Object.keys(SCRIPTS) as (keyof typeof SCRIPTS)[]) {
    const text = scriptText(entry.row[key]);
    if (text === undefined || entry.remarks.some((remark) => remark.key === key && remark.severity === 'error'))
      continue;
    const { fault, needs = [] } = text.startsWith(MARK)
      ? { fault: 'it has yet to be converted; rewrite it, and remove the mark' }
      : judgeScript(text, SCRIPTS[key], isExchange);
    const missing = needs.filter((name) => !declared.has(name)).join(', ');
    if (fault) hold(entry, key, text, fault);
    else if (missing) {
      entry.remarks.push({ severity: 'warning', key, message: `it needs ${missing}; write that in the common script` });
    }
  }
}

function readEntries(csv: string, declared: Set<string>): { entries: Entry[]; final: string[] } {
  const { records, isExchange } = readRecords(csv);
  const judged = <T extends Entry>(entry: T) => {
    readTruth(entry, isExchange);
    judgeScripts(entry, isExchange, declared);
    return entry;
  };
  if (!isExchange) return { entries: readAll(records, (record) => judged(entryOf(record, false))), final: [] };
  const entries = readAll(records, (record) => judged(fromExchange(entryOf(record, true))));
  timeExpiries(entries);
  const final = entries.flatMap(({ isEnd, enters }) => (isEnd ? enters : []));
  return { entries: entries.sort((a, b) => a.order - b.order), final };
}

/** What the import found, and what publishing would find besides, in the order of the file. */
function findingsOf(entries: Entry[], table: TableSource): ImportFinding[] {
  const own = entries.flatMap(({ line, remarks }, index) =>
    remarks.map(({ severity, key, message }) => ({ severity, line, path: `/rows/${index}/${key}`, message })),
  );
  const held = new Set(own.flatMap(({ severity, path }) => (severity === 'error' ? path : [])));
  const { errors, warnings } = checkTable(table);
  const placed = (severity: Remark['severity']) => (finding: Finding) => {
    const [path = '', index] = /^\/rows\/(\d+)(?:\/\w+)?/.exec(finding.path) ?? [];
    return held.has(path) ? [] : { severity, line: entries[Number(index)]?.line, ...finding };
  };
  const all = [...own, ...errors.flatMap(placed('error')), ...warnings.flatMap(placed('warning'))];
  return all.sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
}

/** Reads rows from CSV. They replace those of `into`, which keeps its other keys and the spelling of unchanged rows. */
export function importRows(csv: string, into: unknown = { rows: [] }): Imported {
  const { rows: oldRows, ...head } = readableTable(into).source;
  const { entries, final } = readEntries(csv, new Set(scriptText(head.script)?.match(/[\p{ID_Continue}$]+/gu)));
  const identityOf = (row: RowSource) => rowFingerprint(rowMeaning(row));
  const unchanged = new Map(oldRows.map((row) => [identityOf(row), row]));
  const table = {
    ...head,
    ...(final.length > 0 && { final: [...new Set([...(head.final ?? []), ...final])] }),
    rows: entries.map(({ row }) => unchanged.get(identityOf(row)) ?? row),
  };
  return { table, findings: findingsOf(entries, table) };
}
