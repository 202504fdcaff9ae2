// The confined process in which `csvOf` reads a workbook.
import { stringify } from 'csv-stringify/sync';
import { serveConfined } from '../runtime/confined-program.ts';
import { sheetsOf } from './xlsx.ts';

serveConfined(async (_input: undefined, file) => {
  const sheets = await sheetsOf(file);
  return { csv: stringify(sheets.find(({ rows }) => rows.some((cells) => cells.some(Boolean)))?.rows ?? []) };
});
