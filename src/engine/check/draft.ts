import { closest } from 'fastest-levenshtein';
import { Type, type TObject } from 'typebox';
import { isObject, type Json, type JsonObject } from '../../model/json.ts';
import type { Finding } from '../../model/problem.ts';
import type { Row } from '../../model/row.ts';
import { checker, didYouMean, listOf, Strict } from '../../model/schema.ts';
import { MAX_ROWS, RowSchema, TableSchema, type RowSource, type TableSource } from '../../model/table.ts';
import { under } from '../table/fields.ts';

/**
 * A part of a table that may have errors. The other checks go on with its valid keys, so that no error hides another.
 */
interface Draft<T> {
  path: string;
  /** The keys that have the right shape. */
  valid: Partial<T>;
  /** Every value, with misspelt keys corrected. It keeps one typing mistake from being reported as several errors. */
  intended: JsonObject;
  findings: Finding[];
}

export type RowDraft = Draft<RowSource>;
export type TableDraft = Draft<Omit<TableSource, 'rows'>> & { rows: RowDraft[] };

const INLINED = 'is read only by the command line, which inlines the file; put its code in "script"';

const HeadSchema = Strict({ ...TableSchema.properties, rows: Type.Array(Type.Unknown(), { maxItems: MAX_ROWS }) });

const plainly = (finding: Finding): Finding =>
  finding.path === '/scriptFile' ? { ...finding, message: INLINED } : finding;

function drafter<T>(schema: TObject): (value: unknown, path: string) => Draft<T> {
  const check = checker(schema);
  const known = Object.keys(schema.properties);
  // Each key is tried alone, because a long list of findings is cut short.
  const isValid = ([key, value]: [string, Json]) =>
    known.includes(key) && !check({ [key]: value }).findings?.some(({ path }) => path.split('/')[1] === key);
  const respelt = ([key, value]: [string, Json]): [string, Json] => {
    const nearest = closest(key.slice(0, 100).toLowerCase(), known);
    return [didYouMean(key, [nearest]) ? nearest : key, value];
  };

  return (value, path) => {
    const written = isObject(value) ? value : {};
    const { findings } = check(value);
    if (!findings) return { path, valid: written as Partial<T>, intended: written, findings: [] };
    const entries = Object.entries(written);
    const intended = { ...Object.fromEntries(entries.map(respelt)), ...written };
    const valid = Object.fromEntries(entries.filter(isValid)) as Partial<T>;
    return { path, valid, intended, findings: under(path, findings.map(plainly)) };
  };
}

const draftHead = drafter<TableSource>(HeadSchema);
const draftRow = drafter<RowSource>(RowSchema);

export function readDraft(source: unknown): TableDraft {
  const head = draftHead(source, '');
  return { ...head, rows: (head.valid.rows ?? []).map((row, index) => draftRow(row, `/rows/${index}`)) };
}

/** A finding about a row, or about one of its keys. */
export const atRow = ({ index }: Row, message: string, key?: string): Finding => ({
  path: `/rows/${index}${key ? `/${key}` : ''}`,
  message,
});

/** Each element of a value that may be one or a list, with the JSON Pointer to it. */
export const withPaths = <T>(value: T | T[] | undefined, path: string): [T, string][] =>
  listOf(value).map((one, i) => [one, Array.isArray(value) ? `${path}/${i}` : path]);
