import { CsvError, parse, type Options } from 'csv-parse/sync';
import { Refusal } from '../model/problem.ts';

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
export function readSheet(csv: string, scoreOf: (cells: string[]) => number) {
  // The parser would count a CRLF inside quotes as two lines.
  const text = csv.replace(/\r\n?/g, '\n');
  const candidates = DELIMITERS.flatMap((delimiter) =>
    rowsOf(text, { delimiter, to: HEAD_ROWS, skip_records_with_error: true }).map((header) => ({
      header,
      delimiter,
      score: scoreOf(header.cells),
    })),
  );
  const [best] = candidates.sort((a, b) => b.score - a.score);
  if (!best?.score) return undefined;
  const { header, delimiter } = best;
  try {
    return { header, rows: rowsOf(text, { delimiter }).filter(({ line }) => line > header.line) };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return refuseSheet([{ line: Number(error.lines), message: error.message }]);
  }
}
