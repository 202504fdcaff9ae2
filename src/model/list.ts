// Lists: tables of values that people keep, and that scripts look things up in.
import type { JsonObject } from './json.ts';
import { parseIsoTime } from './time.ts';

export const LIST_LIMITS = { rows: 200_000, columns: 100, bytes: 25 * 2 ** 20, cellLength: 10_000 };

export type Cell = string | number | boolean | null;

/** The content of a list. Each row has a cell for each column. */
export interface ListContent {
  columns: string[];
  rows: Cell[][];
}

/** Who made a version of a list, and when. */
export interface ListStamp {
  version: number;
  by: string;
  at: string;
}

/** One version of a list. It never changes. */
export interface List extends ListContent, ListStamp {
  name: string;
  editors: string[];
  /** Its ranges may overlap. */
  overlaps: boolean;
  /** For each row, the version in which it was added, changed or moved. */
  since: number[];
}

export interface ListQuery {
  list: string;
  values: JsonObject;
  /** Gives every row that fits, and not only the first. */
  all: boolean;
}

/** The rows that fit, each with its number, counting from 1, and with the change that made it what it is. */
export interface ListAnswer extends ListStamp {
  columns: string[];
  rows: { number: number; cells: Cell[]; changed: ListStamp }[];
}

/** What an audit entry records of the look-ups in one list. It holds no cell, since an item's readers may not see those. */
export interface ListUse extends ListStamp {
  list: string;
  rows: ({ row: number } & ListStamp)[];
}

/** Values and names are compared in this form, in which letter case and outer spaces do not count. */
export const comparable = (value: Cell | undefined): string =>
  String(value ?? '')
    .trim()
    .normalize()
    .toLowerCase();

export const ANY_VALUE = '*';

export const rowObject = (columns: string[], cells: Cell[]): Record<string, Cell> =>
  Object.fromEntries(columns.map((column, index) => [column, cells[index] ?? null]));

/** The columns `KEY from` and `KEY to`, by their indexes. */
export interface Range {
  key: string;
  from: number;
  to: number;
}

/** It takes both columns to make a range, so "Reports to" alone is none. */
export function rangesIn(columns: string[]): Range[] {
  const names = columns.map(comparable);
  return names.flatMap((name, from) => {
    const key = /^(.+) from$/.exec(name)?.[1];
    const to = names.indexOf(`${key} to`);
    return key && to >= 0 ? { key, from, to } : [];
  });
}

/** A number or a date, as ranges compare it. */
export interface Bound {
  kind: 'number' | 'date';
  value: number;
}

export function boundOf(cell: Cell): Bound | undefined {
  if (typeof cell === 'number') return { kind: 'number', value: cell };
  if (typeof cell !== 'string') return undefined;
  // "1.000" is left out, since it may mean a thousand.
  if (/^(?!-?[1-9]\d{0,2}\.\d{3}$)-?\d+(?:\.\d+)?$/.test(cell.trim())) return { kind: 'number', value: Number(cell) };
  const time = parseIsoTime(cell.trim());
  return time === undefined ? undefined : { kind: 'date', value: time };
}

/** The ends of a row's range. An empty cell leaves that end open. */
export const endsOf = (cells: Cell[], { from, to }: Range): [from: number, to: number] => [
  boundOf(cells[from] ?? null)?.value ?? -Infinity,
  boundOf(cells[to] ?? null)?.value ?? Infinity,
];
