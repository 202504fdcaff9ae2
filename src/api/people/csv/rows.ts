import { CsvError, parse, type Options } from 'csv-parse/sync';
import { Refusal } from '../../../model/problem.ts';
import { refuseFile } from '../../../sinks/administration/import-users.ts';
import { columnOf } from './columns.ts';

const DELIMITERS = [',', ';', '\t'];
/** The header is among this many rows from the top, empty ones aside. */
const HEAD_ROWS = 20;

export interface Row {
  line: number;
  cells: string[];
}

function rowsOf(text: string, options: Options): Row[] {
  const rows: Row[] = [];
  parse(text, {
    ...options,
    bom: true,
    relax_column_count: true,
    relax_quotes: true,
    ltrim: true,
    skip_records_with_empty_values: true,
    on_record(cells: string[], { lines }) {
      rows.push({ line: lines, cells: cells.map((cell) => cell.trim()) });
      return cells;
    },
  });
  return rows;
}

/** The header is the row, and the delimiter the one, with which the most columns are known. */
function findHeader(text: string): { header: Row; delimiter: string } {
  const candidates = DELIMITERS.flatMap((delimiter) =>
    rowsOf(text, { delimiter, to: HEAD_ROWS, skip_records_with_error: true }).map((header) => {
      const columns = header.cells.flatMap((cell) => columnOf(cell) ?? []);
      return { header, delimiter, known: columns.includes('email') ? columns.length : 0 };
    }),
  );
  const [best] = candidates.sort((a, b) => b.known - a.known);
  if (best?.known) return best;
  throw new Refusal(
    'bad_request',
    'The file needs a header row with a column "email", and commas, semicolons or tabs.',
  );
}

export function readRows(csv: string): { header: Row; rows: Row[] } {
  // The parser would count a CRLF inside quotes as two lines.
  const text = csv.replace(/\r\n?/g, '\n');
  const { header, delimiter } = findHeader(text);
  try {
    return { header, rows: rowsOf(text, { delimiter }).filter((row) => row.line > header.line) };
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return refuseFile([{ line: Number(error.lines), message: error.message }]);
  }
}
