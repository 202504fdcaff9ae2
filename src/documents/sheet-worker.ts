// The confined process in which `csvOf` reads a workbook.
import { stringify } from 'csv-stringify/sync';
import { strFromU8, unzipSync } from 'fflate';
import { serveConfined } from '../runtime/confined-program.ts';
import { sheetsOf } from './xlsx.ts';

/** A code such as 0420 is often the number 420 in the format "0000". The usual reader gives no formats, so this one does. */
async function withLeadingZeros(file: Buffer, sheet: { name: string; rows: string[][] }): Promise<string[][]> {
  const [styles] = Object.values(unzipSync(file, { filter: ({ name }) => name === 'xl/styles.xml' }));
  if (!styles || !/formatCode="00+"/.test(strFromU8(styles))) return sheet.rows;
  const { readXlsx } = await import('hucre/xlsx');
  const cells = (await readXlsx(file, { readStyles: true, sheets: [sheet.name] })).sheets[0]?.cells;
  const zerosAt = (y: number, x: number) => /^0+$/.exec(cells?.get(`${y},${x}`)?.style?.numFmt ?? '')?.[0].length ?? 0;
  return sheet.rows.map((row, y) =>
    row.map((text, x) => (/^\d+$/.test(text) ? text.padStart(zerosAt(y, x), '0') : text)),
  );
}

serveConfined(async (_input: undefined, file) => {
  const sheet = (await sheetsOf(file)).find(({ rows }) => rows.length > 0);
  return { csv: stringify(sheet ? await withLeadingZeros(file, sheet) : []) };
});
