// The CSV file that gives fields to imported files: the sender reads its rows, and the server gives its cells types.
import { isUtf8 } from 'node:buffer';
import { dirname, posix, relative } from 'node:path';
import { isObject, own, type Json, type JsonObject } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import { listOf } from '../model/schema.ts';
import { parseMoment } from '../model/time.ts';
import { parseDecimal, parseYesNo, isoDate, readSheet, refuseSheet, type SheetRow } from '../runtime/spreadsheet.ts';
import type { FoundFile } from './files.ts';
import type { ImportOptions } from './protocol.ts';

/** The headings that the column of files may have, the most likely first. */
const FILE_HEADINGS = ['file', 'filename', 'path', 'filepath', 'document', 'attachment'];

interface FieldRow {
  line: number;
  file: string;
  subject?: string;
  cells: Record<string, string>;
}

const normalHeading = (heading: string) => heading.toLowerCase().replace(/[\s_-]/g, '');
const normalPath = (path: string) => posix.normalize(path.replaceAll('\\', '/')).normalize();

function fileColumn(headings: string[]): number | undefined {
  const all = headings.map(normalHeading);
  return FILE_HEADINGS.map((heading) => all.indexOf(heading)).find((index) => index >= 0);
}

function rowOf(headings: string[], column: number, { line, cells: given }: SheetRow): FieldRow {
  const row: FieldRow = { line, file: '', cells: {} };
  const cells: [string, string][] = [];
  for (const [index, cell] of given.map((one) => one.trim()).entries()) {
    const heading = headings[index];
    if (!cell) continue;
    if (!heading) {
      const fix = 'add one, or put quotes round a cell that holds the delimiter';
      refuseSheet([{ line, message: `${JSON.stringify(cell.slice(0, 80))} has no heading; ${fix}.` }]);
    }
    if (index === column) row.file = normalPath(cell);
    else if (normalHeading(heading) === 'subject') row.subject = cell;
    else cells.push([heading, cell]);
  }
  if (!row.file) refuseSheet([{ line, message: 'It names no file; add one, or remove the line.' }]);
  return { ...row, cells: Object.fromEntries(cells) };
}

/** A CSV file with a row of fields for each file. */
export class FieldSheet {
  readonly path: string;
  readonly rows = new Map<string, FieldRow>();
  readonly #byLowerCase = new Map<string, FieldRow>();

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
      this.#byLowerCase.set(row.file.toLowerCase(), row);
    }
  }

  /**
   * A row may give its file's path in full, relative to the sheet, or relative to the folder that is being imported.
   */
  rowFor({ name, path }: FoundFile): FieldRow | undefined {
    const names = [path, relative(dirname(this.path), path), name].map(normalPath);
    const find = (rows: Map<string, FieldRow>, keys: string[]) => keys.map((key) => rows.get(key)).find(Boolean);
    const lowerCase = names.map((one) => one.toLowerCase());
    return find(this.rows, names) ?? find(this.#byLowerCase, lowerCase);
  }
}

function textOf(bytes: Buffer): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return bytes.toString();
  throw new Refusal('bad_request', 'It is not UTF-8 text. Save it as "CSV UTF-8".');
}

const lettersAndDigits = (text: string) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

const asSchema = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});

/** Merges a schema with the one that its local `$ref` points to. */
function resolveRef(schema: Json | undefined, root: JsonObject): JsonObject {
  const { $ref } = asSchema(schema);
  if (typeof $ref !== 'string' || !$ref.startsWith('#/')) return asSchema(schema);
  const steps = $ref.split('/').slice(1);
  return { ...steps.reduce((within, step) => asSchema(within[step]), root), ...asSchema(schema) };
}

function parseCell(cell: string, given: Json | undefined, root: JsonObject, options: ImportOptions): Json {
  const schema = resolveRef(given, root);
  const choices = Array.isArray(schema.enum) ? schema.enum : [];
  if (choices.includes(cell)) return cell;
  const choice = choices.find((one) => typeof one !== 'object' && String(one).toLowerCase() === cell.toLowerCase());
  if (choice !== undefined) return choice;

  if (schema.format === 'date') return isoDate(cell, options.dates);
  if (schema.format === 'date-time') return parseMoment('It', isoDate(cell, options.dates)).toISOString();
  const types = listOf(schema.type);
  if (types.includes('string')) return cell;
  if (types.includes('number') || types.includes('integer')) return parseDecimal(cell, options.decimal);
  if (types.includes('boolean')) return parseYesNo(cell);
  if (!types.includes('array')) return cell;
  const items = resolveRef(schema.items, root);
  // In a list of numbers a comma is no separator, since it may be part of a number.
  const parts = cell.split(items.type === 'number' ? /[;|\n]/ : /[,;|\n]/).flatMap((one) => one.trim() || []);
  // A cell cannot hold nested lists. Stopping here also ends the recursion of a schema that refers to itself.
  return parts.map((one) => (listOf(items.type).includes('array') ? one : parseCell(one, items, root, options)));
}

/** A heading stands for the field with that name or title, however it is spaced and capitalised. */
function fieldFor(heading: string, properties: JsonObject): string {
  if (Object.hasOwn(properties, heading)) return heading;
  const isMeant = (text: Json | undefined) =>
    typeof text === 'string' && lettersAndDigits(text) === (lettersAndDigits(heading) || heading);
  const names = Object.keys(properties);
  return names.find(isMeant) ?? names.find((name) => isMeant(asSchema(properties[name]).title)) ?? heading;
}

/** Converts a row's cells to the types in a table's `fields` schema. A cell that it does not describe stays text. */
export function fieldsOf(cells: Record<string, string>, schema: JsonObject, options: ImportOptions): JsonObject {
  const properties = asSchema(schema.properties);
  const fields = new Map<string, Json>();
  for (const [heading, cell] of Object.entries(cells)) {
    const name = fieldFor(heading, properties);
    try {
      if (fields.has(name)) throw new Refusal('bad_request', `is a second value for ${name}; remove one column`);
      fields.set(name, parseCell(cell, own(properties, name) as Json | undefined, schema, options));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      throw new Refusal('invalid_fields', `${heading} ${JSON.stringify(cell.slice(0, 80))} ${error.message}.`);
    }
  }
  return Object.fromEntries(fields);
}
