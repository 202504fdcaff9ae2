import { Refusal } from '../../model/problem.ts';
import { eventNamed } from '../../model/row.ts';
import { didYouMean, suggest } from '../../model/schema.ts';
import { MAX_ROWS, ROW_EVENTS, type RowEvent, type RowSource } from '../../model/table.ts';
import { readSheet, refuseSheet, type SheetRow } from '../../runtime/spreadsheet.ts';
import { CellFault, CODECS, ROW_KEYS, textOf } from './cells.ts';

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

/** They say nothing of what a row does. */
const IDLE_COLUMN = /^(?:#.*|id|groupid|designtoolfields|notes?|comments?|remarks?)$/s;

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

/** A column that was passed over could be the conditions, misspelt, and every row would then hold. */
function* columnFaults(header: SheetRow, rows: SheetRow[]) {
  const seen = new Set<Column>();
  const filled = new Set(rows.flatMap(({ cells }) => cells.flatMap((cell, index) => (cell.trim() ? index : []))));
  for (const [index, heading] of header.cells.entries()) {
    const column = columnOf(heading);
    if (column && seen.has(column)) yield { line: header.line, message: `"${heading}" is there twice; remove one` };
    if (column) seen.add(column);
    if (column || !heading.trim() || !filled.has(index) || IDLE_COLUMN.test(folded(heading))) continue;
    const fix = didYouMean(heading, [...ROW_KEYS, ...Object.keys(EXCHANGE_COLUMNS)]);
    const message = `no column "${heading.slice(0, 80)}"; ${fix ?? 'to have it passed over, put # before its name'}`;
    yield { line: header.line, message };
  }
  for (const { line, cells } of rows) {
    const stray = cells.findIndex((cell, index) => cell.trim() && !header.cells[index]?.trim());
    if (stray < 0) continue;
    yield {
      line,
      message: `cell ${stray + 1} has no heading; name its column, or quote a cell that holds a separator`,
    };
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
  const faults = [...columnFaults(header, rows)];
  if (faults.length) refuseSheet(faults);

  const columns = header.cells.map(columnOf);
  const records = rows.map(({ line, cells }) => {
    const entries = cells.map((cell, index) => [columns[index], textOf(cell)]);
    return { line, cells: Object.fromEntries(entries.filter((entry) => !entry.includes(undefined))) };
  });
  return { records, isExchange: header.cells.some((heading) => exchangeColumns.has(folded(heading))) };
}

/** No script, principal or duration can start so. A table that holds it cannot be published. */
export const MARK = 'TO CONVERT: ';

export const marked = (text: string): string => (text.startsWith(MARK) ? text : MARK + text);

export interface Remark {
  severity: 'error' | 'warning';
  key: string;
  message: string;
}

/** A row on its way from a sheet into a table. */
export interface Entry extends SheetRecord {
  row: RowSource;
  event: RowEvent;
  remarks: Remark[];
}

/** As the EventType column numbers them, from 1. */
const EXCHANGE_EVENTS = ['onCreate', 'onChange', 'onDelete', 'onEnter', 'onExit', 'onTimer', 'onReceive'];

function eventOf(text: string | undefined, isExchange: boolean): RowEvent {
  if (text === undefined) throw new CellFault('the row has no event; give it one, or remove the row');
  const numbered = isExchange ? EXCHANGE_EVENTS[Number(text) - 1] : undefined;
  const event = eventNamed(numbered ?? text.replace(/^onExpiry$/i, 'onTimer'));
  if (!event) throw new CellFault(`no event "${text.slice(0, 80)}"; ${suggest(text, ROW_EVENTS)}`);
  return event;
}

function valueOf(key: keyof RowSource, text: string) {
  try {
    return CODECS[key].read(text);
  } catch (error) {
    throw error instanceof CellFault ? new CellFault(`${key}: ${error.message}`) : error;
  }
}

export function entryOf({ line, cells }: SheetRecord, isExchange: boolean): Entry {
  const event = eventOf(cells.event, isExchange);
  const values = ROW_KEYS.flatMap((key) => (cells[key] === undefined ? [] : [[key, valueOf(key, cells[key])]]));
  return { line, cells, event, row: { ...Object.fromEntries(values), event }, remarks: [] };
}

/** Keeps what could not be converted in the row, where it stops the table from being published. */
export function hold(
  entry: Entry,
  key: 'condition' | 'action' | 'compensate' | 'at' | 'after',
  text: string,
  why: string,
) {
  if (key === 'after') entry.row.after = marked(text);
  else entry.row[key] = CODECS[key].read(marked(text));
  entry.remarks.push({ severity: 'error', key, message: why });
}
