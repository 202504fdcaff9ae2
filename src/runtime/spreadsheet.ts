import { CsvError, parse, type Options } from 'csv-parse/sync';
import { Refusal } from '../model/problem.ts';
import { parseIsoTime } from '../model/time.ts';

const DELIMITERS = [',', ';', '\t'];
/** The header is among this many rows from the top, empty ones aside. */
const HEAD_ROWS = 20;
const MAX_FAULTS = 100;

export interface SheetRow {
  /** Where it starts in the file. */
  line: number;
  cells: string[];
}

export function refuseSheet(faults: { line: number; message: string }[]): never {
  const problems = faults.slice(0, MAX_FAULTS).map(({ line, message }) => ({ path: `/lines/${line}`, message }));
  throw new Refusal('bad_request', `Nothing was imported. Line ${faults[0]?.line}: ${faults[0]?.message}`, {
    problems,
  });
}

function rowsOf(text: string, options: Options): SheetRow[] {
  const rows: SheetRow[] = [];
  parse(text, {
    ...options,
    bom: true,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    skip_records_with_empty_values: true,
    on_record(cells: string[], { lines }) {
      rows.push({ line: lines + 1 - cells.join('').split('\n').length, cells });
      return cells;
    },
  });
  return rows;
}

/** The header is the row, and the delimiter the one, with the highest score. Undefined where none scores. */
export function readSheet(csv: string, scoreOf: (cells: string[], delimiter: string) => number) {
  // The parser would count a CRLF inside quotes as two lines.
  const text = csv.replace(/\r\n?/g, '\n');
  const candidates = DELIMITERS.flatMap((delimiter) =>
    rowsOf(text, { delimiter, to: HEAD_ROWS, skip_records_with_error: true }).map((header) => ({
      header,
      delimiter,
      score: scoreOf(header.cells, delimiter),
    })),
  );
  const [best] = candidates.sort((a, b) => b.score - a.score || a.header.line - b.header.line);
  if (!best?.score) return undefined;
  const { header, delimiter } = best;
  try {
    const all = rowsOf(text, { delimiter });
    return {
      header,
      above: all.filter(({ line }) => line < header.line),
      rows: all.filter(({ line }) => line > header.line),
    };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return refuseSheet([{ line: Number(error.lines), message: error.message }]);
  }
}

// Values as people type them into a spreadsheet. Each refusal completes a sentence that begins with the cell.

export type DateOrder = 'dmy' | 'mdy';

const MONTHS = 'january february march april may june july august september october november december'.split(' ');
const monthNamed = (word: string): number => MONTHS.findIndex((name) => [name, name.slice(0, 3)].includes(word)) + 1;

/** Each way to read three parts as a year, a month and a day. */
function readingsOf([a = '', b = '', c = '']: string[], order: DateOrder | undefined): (string | number)[][] {
  if (/^\d{4}$/.test(a)) return [[a, b, c]];
  if (monthNamed(a)) return [[c, monthNamed(a), b]];
  if (monthNamed(b)) return [[c, monthNamed(b), a]];
  const byOrder = { dmy: [c, b, a], mdy: [c, a, b] };
  return order ? [byOrder[order]] : Object.values(byOrder);
}

/** A spreadsheet may write a date with the time 00:00, which as the end of a period would leave out its day. */
const MIDNIGHT = /[ T]0?0:00(?::00)?$/;

/** Gives ISO 8601. The order of day and month is taken from `order`, and never guessed. */
export function isoDate(cell: string, order: DateOrder | undefined): string {
  const text = cell.replace(MIDNIGHT, '');
  const iso = text.replace(' ', 'T');
  if (parseIsoTime(iso) !== undefined) return iso;

  const parts = text.toLowerCase().split(/[\s,./-]+/);
  const readings = parts.length === 3 ? readingsOf(parts, order) : [];
  const spelled = readings.map((reading) => reading.map((part) => String(part).padStart(2, '0')).join('-'));
  const [date, other] = new Set(spelled.filter((one) => one.length === 10 && parseIsoTime(one) !== undefined));
  if (!date)
    throw new Refusal('bad_request', `is no date${order ? ` in ${order} order` : ''}; write it like 2027-03-31`);
  if (!other) return date;
  const fix = 'write it as one of those, or give the order with --dates dmy or --dates mdy';
  throw new Refusal('bad_request', `could be ${date} or ${other}; ${fix}`);
}

const YES = ['yes', 'y', 'true', '1', 'active', 'enabled'];
const NO = ['no', 'n', 'false', '0', 'inactive', 'disabled', 'deactivated', 'suspended', 'archived'];

export function parseYesNo(cell: string): boolean {
  const word = cell.toLowerCase();
  if (YES.includes(word) || NO.includes(word)) return YES.includes(word);
  throw new Refusal('bad_request', 'is neither yes nor no; write one of those');
}

export type DecimalMark = 'point' | 'comma';

const NUMBER_WITH = {
  point: /^([+-]?)(\d*|[1-9]\d{0,2}(?:[,\s'’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$/,
  comma: /^([+-]?)(\d*|[1-9]\d{0,2}(?:[.\s'’]\d{3})+)(?:,(\d+))?$/,
};
/** A number holds no more than this exactly. */
const MAX_DIGITS = 15;

/** The decimal mark is taken from `mark`, or from a number that can be read in one way only. */
export function parseDecimal(cell: string, mark: DecimalMark | undefined): number {
  const readings = (mark ? [NUMBER_WITH[mark]] : Object.values(NUMBER_WITH)).flatMap((pattern) => {
    const [, sign = '', whole = '', fraction = ''] = pattern.exec(cell.replace('−', '-')) ?? [];
    const digits = whole.replace(/\D/g, '');
    if (digits.length > MAX_DIGITS) throw new Refusal('bad_request', 'has too many digits for a number');
    return digits || fraction ? Number(`${sign}0${digits}.${fraction}`) : [];
  });
  const [number, other] = new Set(readings);
  if (number === undefined) {
    throw new Refusal('bad_request', `is no number; write it like 1234${mark === 'comma' ? ',' : '.'}50`);
  }
  if (other === undefined) return number;
  throw new Refusal('bad_request', `could be ${number} or ${other}; give --decimal point or --decimal comma`);
}
