import { Refusal } from '../../model/problem.ts';
import { eventNamed } from '../../model/row.ts';
import { didYouMean, suggest } from '../../model/schema.ts';
import { MAX_ROWS, ROW_EVENTS, type RowEvent, type RowSource } from '../../model/table.ts';
import { readSheet, refuseSheet, type SheetRow } from '../../runtime/spreadsheet.ts';
import { CellError, CODECS, ROW_KEYS, unescapeCell } from './cells.ts';

const EXCHANGE_COLUMNS = {
  Caption: 'name',
  EventType: 'event',
  CurrentState: 'state',
  CompensatingAction: 'compensate',
  EvaluationOrder: 'order',
  ExpiryInterval: 'expiry',
  Flags: 'flags',
  TransitionACL: 'acl',
} as const;

/** These columns do not affect what a row does. */
const IGNORED_COLUMN = /^(?:#.*|id|groupid|designtoolfields|notes?|comments?|remarks?)$/s;

type Column = keyof RowSource | (typeof EXCHANGE_COLUMNS)[keyof typeof EXCHANGE_COLUMNS];

/** The cells of one row that are not empty. */
export interface SheetRecord {
  line: number;
  cells: Partial<Record<Column, string>>;
}

const folded = (heading: string) => heading.toLowerCase().replace(/[\s_-]/g, '');

const exchangeColumns = new Map(Object.entries(EXCHANGE_COLUMNS).map(([name, column]) => [folded(name), column]));
const columnOf = (heading: string): Column | undefined =>
  ROW_KEYS.find((key) => folded(key) === folded(heading)) ?? exchangeColumns.get(folded(heading));

function headerScore(headings: string[]): number {
  const columns = headings.flatMap((heading) => columnOf(heading) ?? []);
  return columns.includes('event') ? columns.length : 0;
}

/** Unknown columns are errors: if a misspelt "condition" were ignored, every row would fire unconditionally. */
function* columnErrors(header: SheetRow, rows: SheetRow[]) {
  const seen = new Set<Column>();
  const filled = new Set(rows.flatMap(({ cells }) => cells.flatMap((cell, index) => (cell.trim() ? index : []))));
  for (const [index, heading] of header.cells.entries()) {
    const column = columnOf(heading);
    if (column && seen.has(column)) yield { line: header.line, message: `"${heading}" is there twice; remove one` };
    if (column) seen.add(column);
    if (column || !heading.trim() || !filled.has(index) || IGNORED_COLUMN.test(folded(heading))) continue;
    const fix = didYouMean(heading, [...ROW_KEYS, ...Object.keys(EXCHANGE_COLUMNS)]);
    const message = `no column "${heading.slice(0, 80)}"; ${fix ?? 'to have it passed over, put # before its name'}`;
    yield { line: header.line, message };
  }
  for (const { line, cells } of rows) {
    const stray = cells.findIndex((cell, index) => cell.trim() && !header.cells[index]?.trim());
    if (stray < 0) continue;
    const message = `cell ${stray + 1} has no heading; name its column, or quote a cell that holds a separator`;
    yield { line, message };
  }
}

export function readRecords(csv: string): { records: SheetRecord[]; isExchange: boolean } {
  const sheet = readSheet(csv, headerScore);
  if (!sheet) {
    const need = 'a header row with a column "event" or "EventType", and commas, semicolons or tabs';
    throw new Refusal('bad_request', `The file needs ${need}.`);
  }
  const { header, rows } = sheet;
  if (rows.length === 0) refuseSheet([{ line: header.line, message: 'there are no rows under the header' }]);
  if (rows.length > MAX_ROWS) throw new Refusal('too_large', `A table holds up to ${MAX_ROWS} rows.`);
  const faults = [...columnErrors(header, rows)];
  if (faults.length) refuseSheet(faults);

  const columns = header.cells.map(columnOf);
  const records = rows.map(({ line, cells }) => {
    const pairs = cells.map((cell, index) => [columns[index], unescapeCell(cell)]);
    return { line, cells: Object.fromEntries(pairs.filter((pair) => !pair.includes(undefined))) };
  });
  return { records, isExchange: header.cells.some((heading) => exchangeColumns.has(folded(heading))) };
}

/** No script, principal or duration can start with this, so a table that contains it cannot be published. */
export const UNCONVERTED_MARK = 'TO CONVERT: ';

export const marked = (text: string): string => (text.startsWith(UNCONVERTED_MARK) ? text : UNCONVERTED_MARK + text);

type ScriptKey = 'condition' | 'action' | 'compensate' | 'at';

export interface RowFinding {
  severity: 'error' | 'warning';
  key: string;
  message: string;
}

/** A row that has been read from a spreadsheet, with what the import found wrong with it. */
export interface ImportedRow extends SheetRecord {
  row: RowSource;
  event: RowEvent;
  remarks: RowFinding[];
}

/** Exchange's EventType column numbers these from 1. */
const EXCHANGE_EVENTS = ['onCreate', 'onChange', 'onDelete', 'onEnter', 'onExit', 'onTimer', 'onReceive'];

function eventOf(text: string | undefined, isExchange: boolean): RowEvent {
  if (text === undefined) throw new CellError('the row has no event; give it one, or remove the row');
  const numbered = isExchange ? EXCHANGE_EVENTS[Number(text) - 1] : undefined;
  const event = eventNamed(numbered ?? text.replace(/^onExpiry$/i, 'onTimer'));
  if (!event) throw new CellError(`no event "${text.slice(0, 80)}"; ${suggest(text, ROW_EVENTS)}`);
  return event;
}

function valueOf(key: keyof RowSource, text: string) {
  try {
    return CODECS[key].read(text);
  } catch (error) {
    throw error instanceof CellError ? new CellError(`${key}: ${error.message}`) : error;
  }
}

export function importedRowOf({ line, cells }: SheetRecord, isExchange: boolean): ImportedRow {
  const event = eventOf(cells.event, isExchange);
  const values = ROW_KEYS.flatMap((key) => (cells[key] === undefined ? [] : [[key, valueOf(key, cells[key])]]));
  return { line, cells, event, row: { ...Object.fromEntries(values), event }, remarks: [] };
}

/** Keeps what could not be converted in the row, where it stops the table from being published. */
export function markUnconverted(imported: ImportedRow, key: ScriptKey | 'after', text: string, why: string) {
  if (key === 'after') imported.row.after = marked(text);
  else imported.row[key] = CODECS[key].read(marked(text));
  imported.remarks.push({ severity: 'error', key, message: why });
}
