// Streams rows to the caller as CSV or XLSX. In either, text stays text and is never taken for a formula.
import { Type } from 'typebox';
import type { Cell } from '../model/list.ts';
import { asBuffer } from '../runtime/bytes.ts';
import type { HttpReply } from './route.ts';

export const SheetFormat = Type.Enum(['csv', 'xlsx'], { description: 'Download it as a spreadsheet.' });

type Pages = AsyncIterable<Cell[][]> | Iterable<Cell[][]>;

async function* csvOf(columns: string[], pages: Pages): AsyncGenerator<Buffer> {
  const { stringify } = await import('csv-stringify/sync');
  // 1.125 could be read as a thousand and more, and 1.1250 cannot.
  const number = (value: number) => ({
    value: String(value).replace(/^-?[1-9]\d{0,2}\.\d{3}$/, '$&0'),
    escape_formulas: false,
  });
  // Spreadsheets need the byte order mark to see UTF-8, and some split at semicolons that are not in quotes.
  const options = {
    escape_formulas: true,
    quoted_match: /[;\t]/,
    record_delimiter: 'windows',
    cast: { number, boolean: String },
  };
  yield Buffer.from(stringify([columns], { ...options, bom: true }));
  for await (const rows of pages) yield Buffer.from(stringify(rows, { ...options, quote_record_delimiter: true }));
}

/** Excel refuses a workbook that has a longer cell. */
const MAX_CELL_LENGTH = 32_767;

async function* xlsxOf(columns: string[], pages: Pages): AsyncGenerator<Buffer> {
  const { writeXlsxStream } = await import('hucre/xlsx');
  const fitted = (cell: Cell) =>
    typeof cell === 'string' && cell.length > MAX_CELL_LENGTH
      ? `${cell.slice(0, MAX_CELL_LENGTH - 1).toWellFormed()}…`
      : cell;
  async function* rows() {
    for await (const page of pages) for (const cells of page) yield cells.map(fitted);
  }
  const sheet = {
    name: 'Buckslip',
    columns: columns.map((header) => ({ header, width: 22 })),
    freezePane: { rows: 1 },
  };
  for await (const bytes of writeXlsxStream(rows(), sheet)) yield asBuffer(bytes);
}

const FORMATS = {
  csv: { write: csvOf, contentType: 'text/csv' },
  xlsx: { write: xlsxOf, contentType: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet' },
};

export function sheetReply(format: keyof typeof FORMATS, name: string, columns: string[], pages: Pages): HttpReply {
  const { write, contentType } = FORMATS[format];
  return { file: { bytes: write(columns, pages), filename: `${name}.${format}`, contentType } };
}
