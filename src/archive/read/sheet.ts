import { isUtf8 } from 'node:buffer';
import { dirname, posix, relative } from 'node:path';
import { Refusal } from '../../model/problem.ts';
import { readSheet, refuseSheet, type SheetRow } from '../../runtime/spreadsheet.ts';
import type { Found } from './walk.ts';

/** What the column of files may be called, the likeliest first. */
const FILE_HEADINGS = ['file', 'filename', 'path', 'filepath', 'document', 'attachment'];

export interface Row {
  line: number;
  file: string;
  subject?: string;
  cells: Record<string, string>;
}

const plain = (heading: string) => heading.toLowerCase().replace(/[\s_-]/g, '');
const normal = (path: string) => posix.normalize(path.replaceAll('\\', '/')).normalize();

function fileColumn(headings: string[]): number | undefined {
  const all = headings.map(plain);
  return FILE_HEADINGS.map((heading) => all.indexOf(heading)).find((index) => index >= 0);
}

function rowOf(headings: string[], column: number, { line, cells: given }: SheetRow): Row {
  const row: Row = { line, file: '', cells: {} };
  const cells: [string, string][] = [];
  for (const [index, cell] of given.map((one) => one.trim()).entries()) {
    const heading = headings[index];
    if (!cell) continue;
    if (!heading) {
      const fix = 'add one, or put quotes round a cell that holds the delimiter';
      refuseSheet([{ line, message: `${JSON.stringify(cell.slice(0, 80))} has no heading; ${fix}.` }]);
    }
    if (index === column) row.file = normal(cell);
    else if (plain(heading) === 'subject') row.subject = cell;
    else cells.push([heading, cell]);
  }
  if (!row.file) refuseSheet([{ line, message: 'It names no file; add one, or remove the line.' }]);
  return { ...row, cells: Object.fromEntries(cells) };
}

/** A CSV file with a row of fields for each file. */
export class FieldSheet {
  readonly path: string;
  readonly rows = new Map<string, Row>();
  readonly #inAnyCase = new Map<string, Row>();

  constructor(path: string, bytes: Buffer) {
    this.path = path;
    const sheet = readSheet(textOf(bytes), (cells) =>
      fileColumn(cells) === undefined ? 0 : cells.filter(Boolean).length,
    );
    const headings = sheet?.header.cells.map((cell) => cell.trim()) ?? [];
    const column = fileColumn(headings);
    if (!sheet || column === undefined) {
      throw new Refusal('bad_request', 'It needs a header row with a column "file", and commas, semicolons or tabs.');
    }
    const twice = headings.find((heading, index) => heading && headings.indexOf(heading) < index);
    if (twice) refuseSheet([{ line: sheet.header.line, message: `Two columns are called "${twice}"; rename one.` }]);
    for (const given of sheet.rows) {
      const row = rowOf(headings, column, given);
      const first = this.rows.get(row.file);
      if (first) refuseSheet([{ line: row.line, message: `${row.file} is on line ${first.line} too; remove one.` }]);
      this.rows.set(row.file, row);
      this.#inAnyCase.set(row.file.toLowerCase(), row);
    }
  }

  /** A row names its file from the folder that is imported, from the sheet's own folder, or in full. */
  rowFor({ name, path }: Found): Row | undefined {
    const names = [path, relative(dirname(this.path), path), name].map(normal);
    const find = (rows: Map<string, Row>, keys: string[]) => keys.map((key) => rows.get(key)).find(Boolean);
    return (
      find(this.rows, names) ??
      find(
        this.#inAnyCase,
        names.map((one) => one.toLowerCase()),
      )
    );
  }
}

function textOf(bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new Refusal('bad_request', 'It is not UTF-8 text. Save it as "CSV UTF-8".');
}
