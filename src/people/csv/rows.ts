import { Refusal } from '../../model/problem.ts';
import { readSheet, type SheetRow } from '../../runtime/spreadsheet.ts';
import { columnOf } from './columns.ts';

function knownColumns(cells: string[]): number {
  const columns = cells.flatMap((cell) => columnOf(cell.trim()) ?? []);
  return columns.includes('email') ? columns.length : 0;
}

const trimmed = ({ line, cells }: SheetRow): SheetRow => ({ line, cells: cells.map((cell) => cell.trim()) });

export function readRows(csv: string): { header: SheetRow; rows: SheetRow[] } {
  const sheet = readSheet(csv, knownColumns);
  if (sheet) return { header: trimmed(sheet.header), rows: sheet.rows.map(trimmed) };
  throw new Refusal(
    'bad_request',
    'The file needs a header row with a column "email", and commas, semicolons or tabs.',
  );
}
