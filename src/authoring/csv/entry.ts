import { eventNamed } from '../../engine/table/rows.ts';
import { suggest } from '../../model/schema.ts';
import { ROW_EVENTS, type RowEvent, type RowSource } from '../../model/table.ts';
import { CellFault, CODECS, ROW_KEYS } from './cells.ts';
import type { SheetRecord } from './records.ts';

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
