import { stringify } from 'csv-stringify/sync';
import type { RowSource } from '../../model/table.ts';
import { readableTable } from '../drafts.ts';
import { CODECS, escapeCell, ROW_KEYS } from './cells.ts';

function cellOf(row: RowSource, key: keyof RowSource): string | undefined {
  const codec: { write(value: RowSource[typeof key]): string } = CODECS[key];
  return row[key] === undefined ? undefined : escapeCell(codec.write(row[key]));
}

/** A table's rows as CSV (RFC 4180), with a column for every key that a row can have. */
export function exportRows(table: unknown): string {
  const records = readableTable(table).source.rows.map((row) => ROW_KEYS.map((key) => cellOf(row, key)));
  // Spreadsheets need the byte order mark to see UTF-8, and some split at semicolons that are not in quotes.
  return stringify([ROW_KEYS, ...records], { bom: true, quoted_string: true, record_delimiter: 'windows' });
}
