// Turns rows, as JSON or from a spreadsheet, into the content of a list, and refuses whatever could be read in two ways.
import { own } from '../model/json.ts';
import {
  ANY_VALUE,
  boundOf,
  comparable,
  endsOf,
  LIST_LIMITS,
  rangesIn,
  type Cell,
  type ListContent,
  type Range,
} from '../model/list.ts';
import { messageOf, Refusal, type Finding } from '../model/problem.ts';
import { isoDate, parseDecimal, readSheet, type DateOrder, type DecimalMark } from '../runtime/spreadsheet.ts';

const MAX_FAULTS = 100;

/** Rows as they were given. The row -1 is the header. */
export interface GivenRows extends ListContent {
  /** Names a cell as its author would find it. */
  placeOf(this: void, row: number, column: number): { path: string; name: string };
  warnings: string[];
}

export interface ReadingOptions {
  decimal?: DecimalMark;
  dates?: DateOrder;
  overlaps?: boolean;
}

function refuse(problems: Finding[]): never {
  const more =
    problems.length > 1 ? ` There are ${problems.length > MAX_FAULTS ? 'many' : problems.length - 1} more faults.` : '';
  throw new Refusal('bad_request', `The list was not changed. ${problems[0]?.message}.${more}`, {
    problems: problems.slice(0, MAX_FAULTS),
  });
}

function checkSize(rows: number, columns: number): void {
  const excess = rows > LIST_LIMITS.rows ? 'rows' : columns > LIST_LIMITS.columns && 'columns';
  if (excess) throw new Refusal('too_large', `A list can have at most ${LIST_LIMITS[excess]} ${excess}.`);
}

/** The columns that the list has keep their order, which JSON does not promise. With no rows, they all stay. */
export function fromObjects(objects: Record<string, Cell>[], known: string[] = []): GivenRows {
  const names = new Set(objects.length ? [] : known);
  for (const object of objects) for (const name in object) names.add(name);
  const columns = [...new Set([...known.filter((name) => names.has(name)), ...names])];
  checkSize(objects.length, columns.length);
  return {
    columns,
    rows: objects.map((object) => columns.map((column) => own(object, column) ?? null)),
    placeOf: (row, column) => ({
      path: row < 0 ? '/rows' : `/rows/${row}`,
      name: row < 0 ? 'The column' : `In row ${row + 1}, "${columns[column]}"`,
    }),
    warnings: [],
  };
}

const letterOf = (column: number): string =>
  (column < 26 ? '' : letterOf(Math.floor(column / 26) - 1)) + String.fromCharCode(65 + (column % 26));
const filledIn = (cells: string[]) => cells.filter((cell) => cell.trim()).length;

/** A download puts an apostrophe before what a spreadsheet would take for a formula. */
const unescaped = (cell: string) => cell.trim().replace(/^'(?=[=+\-@])/, '');

/** `known` are the list's present columns. They help to find the header, and keep their spelling. */
export function fromCsv(csv: string, known: string[] = []): GivenRows {
  const spelling = new Map(known.map((name) => [comparable(name), name]));
  const scoreOf = (cells: string[], delimiter: string) => {
    const names = cells.filter(
      (cell) => /^\s*\p{L}[^@]*$/u.test(cell) && !/[;\t]/.test(cell.replaceAll(delimiter, '')),
    );
    return names.length + LIST_LIMITS.columns * cells.filter((cell) => spelling.has(comparable(cell))).length;
  };
  const sheet = readSheet(csv, scoreOf);
  if (!sheet) refuse([{ path: '', message: 'The file has no header row; give each column a name in its first row' }]);
  const { header, above, rows } = sheet;
  checkSize(rows.length, filledIn(header.cells));
  const cellAt = (line: number, column: number) => ({
    path: `/lines/${line}`,
    name: `Cell ${letterOf(column)}${line}`,
  });

  const rival = above.find(({ cells }) => filledIn(cells) >= Math.max(2, filledIn(header.cells) - 1));
  if (rival) {
    const message = `Line ${rival.line} or line ${header.line} could be the header; name every column, and remove what is above`;
    refuse([{ path: `/lines/${rival.line}`, message }]);
  }
  const named = header.cells.flatMap((name, index) => (name.trim() ? index : []));
  const strays = rows.flatMap(({ line, cells }) => {
    const index = cells.findIndex((cell, at) => cell.trim() && !header.cells[at]?.trim());
    const { path, name } = cellAt(line, Math.max(0, index));
    return index < 0
      ? []
      : { path, message: `${name} is in a column with no name; name the column, or empty the cell` };
  });
  if (strays.length) refuse(strays);
  return {
    columns: named.map((index) => spelling.get(comparable(header.cells[index])) ?? unescaped(header.cells[index]!)),
    rows: rows.map(({ cells }) => named.map((index) => unescaped(cells[index] ?? ''))),
    placeOf: (row, column) => cellAt((rows[row] ?? header).line, named[column]!),
    warnings: above.map(({ line }) => `Line ${line} was left out, since it is above the header.`),
  };
}

/** An end of a range as a number or an ISO date. A code such as 0420 keeps its zeros. */
function readBound(cell: Cell, { decimal, dates }: ReadingOptions): Cell {
  if (typeof cell === 'number') return cell;
  const text = String(cell ?? '').trim();
  if (text === '' || text === ANY_VALUE) return null;
  if (/^0\d+$/.test(text)) return text;
  const isDate = /^(?:\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4})(?!\d)|\p{L}{3}.*\d{4}$/u.test(text);
  return isDate ? isoDate(text, dates) : parseDecimal(text, decimal);
}

type Fault = [row: number, column: number, message: string];

function* columnFaults({ columns }: ListContent): Generator<Fault> {
  const names = columns.map(comparable);
  const keys = rangesIn(columns).map(({ key }) => key);
  for (const [index, name] of names.entries()) {
    if (!name || name.length > 200) yield [-1, index, 'needs a name of 1 to 200 characters'];
    else if (names.indexOf(name) < index) yield [-1, index, 'is the name of an earlier column too; rename one of them'];
    else if (keys.includes(name))
      yield [-1, index, `is also the name of the range "${name} from" to "${name} to"; rename it`];
  }
}

/** Reads the ends of a range in place. */
function* rangeFaults({ rows }: ListContent, range: Range, options: ReadingOptions): Generator<Fault> {
  let kind: string | undefined;
  for (const [row, cells] of rows.entries()) {
    for (const column of [range.from, range.to]) {
      try {
        const bound = boundOf((cells[column] = readBound(cells[column] ?? null, options)));
        if (bound && bound.kind !== (kind ??= bound.kind))
          yield [row, column, `is a ${bound.kind}, in a range of ${kind}s`];
      } catch (error) {
        yield [row, column, messageOf(error).replace(/--(\w+) (\w+) or --\w+ (\w+)/, 'the option "$1" as $2 or $3')];
      }
    }
    const [from, to] = endsOf(cells, range);
    if (from >= to) yield [row, range.to, 'is not above its "from", so nothing fits; a range ends before its "to"'];
  }
}

/**
 * The columns that choose a row, as far as the list itself shows: as in any decision table, they come before the ranges.
 * Addresses are what a list gives back, wherever they are, and a column with a "*" is always one that chooses.
 */
function choosingColumns({ columns, rows }: ListContent, ranges: Range[]): number[] {
  const ends = ranges.flatMap(({ from, to }) => [from, to]);
  const holds = (column: number, pattern: RegExp) => rows.some((cells) => pattern.test(comparable(cells[column])));
  const chooses = (column: number) =>
    holds(column, /^\*$/) || (column < Math.max(...ends) && !holds(column, /@|^role:/));
  return [...columns.keys()].filter((column) => !ends.includes(column) && chooses(column));
}

/** Rows may share the very same range, as two approvers do, and a row with no range at all is a fallback. */
function* overlapFaults(content: GivenRows, ranges: Range[]): Generator<Fault> {
  const choosing = choosingColumns(content, ranges);
  const boxes = content.rows
    .map((cells, row) => ({
      row,
      ends: ranges.map((range) => endsOf(cells, range)),
      key: choosing.map((column) => comparable(cells[column])).join('\t'),
    }))
    .filter(({ ends }) => ends.flat().some(Number.isFinite));
  // Going along the range with the most different starts keeps the fewest rows open at once.
  const spreads = ranges.map((_, index) => new Set(boxes.map(({ ends }) => ends[index]![0])).size);
  const along = spreads.indexOf(Math.max(...spreads));
  for (const group of Map.groupBy(boxes, ({ key }) => key).values()) {
    const distinct = [...new Map(group.toReversed().map((box) => [box.ends.join(), box])).values()];
    let open: typeof boxes = [];
    for (const box of distinct.sort((a, b) => a.ends[along]![0] - b.ends[along]![0] || a.row - b.row)) {
      open = open.filter(({ ends }) => ends[along]![1] > box.ends[along]![0]);
      const other = open.find(({ ends }) =>
        ends.every(([from, to], index) => from < box.ends[index]![1] && box.ends[index]![0] < to),
      );
      open.push(box);
      if (!other) continue;
      const theirs = content
        .placeOf(other.row, ranges[along]!.to)
        .name.replace(/^In (row \d+).*|^Cell/, (_, row?: string) => row ?? 'cell');
      const fix =
        'end one where the other begins, move any column that tells them apart to the left of the ranges, ' +
        'or have an administrator allow overlaps';
      yield [box.row, ranges[along]!.from, `begins a range that overlaps the one which ends in ${theirs}; ${fix}`];
    }
  }
}

/** Gives the content with its ranges in normal form, or refuses it and names each cell that is at fault. */
export function checkedContent(given: GivenRows, options: ReadingOptions = {}): ListContent {
  const { columns, rows } = given;
  const ranges = rangesIn(columns);
  function refuseAny(faults: Iterable<Fault>): void {
    const problems = Iterator.from(faults)
      .take(MAX_FAULTS + 1)
      .map(([row, column, message]) => {
        const { path, name } = given.placeOf(row, column);
        const cell = JSON.stringify((row < 0 ? columns : rows[row])?.[column] ?? '')
          .slice(0, 100)
          .toWellFormed();
        return { path, message: `${name} (${cell}) ${message}` };
      })
      .toArray();
    if (problems.length) refuse(problems);
  }
  const isTooLong = (cell: Cell) => typeof cell === 'string' && cell.length > LIST_LIMITS.cellLength;
  const tooLong = `is longer than ${LIST_LIMITS.cellLength} characters`;
  refuseAny(columnFaults(given));
  refuseAny(
    rows
      .entries()
      .flatMap(([row, cells]): Fault[] => (cells.some(isTooLong) ? [[row, cells.findIndex(isTooLong), tooLong]] : [])),
  );
  refuseAny(ranges.values().flatMap((range) => rangeFaults(given, range, options)));
  if (ranges.length && !options.overlaps) refuseAny(overlapFaults(given, ranges));
  return { columns, rows };
}

/** Outside ranges a cell stays text, since it may be a code. A script that takes "1.000" for a number gets 1. */
export function numberWarnings({ columns, rows, placeOf }: GivenRows): string[] {
  const isGrouped = (cell: Cell | undefined) =>
    typeof cell === 'string' && /^-?[1-9]\d{0,2}(?:[.,]\d{3})+(?:[.,]\d+)?$|^-?\d+,\d+$/.test(cell);
  return columns.flatMap((_, column) => {
    const row = rows.findIndex((cells) => isGrouped(cells[column]));
    const fix = 'If scripts are to calculate with that column, write its numbers like 1234.5';
    return row < 0 ? [] : `${placeOf(row, column).name} ("${rows[row]?.[column]}") is kept as text. ${fix}.`;
  });
}
