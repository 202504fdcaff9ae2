import { Type } from 'typebox';
import { isObject, type JsonObject } from '../../model/json.ts';
import type { Finding } from '../../model/problem.ts';
import { checker, didYouMean, pointerStep, Strict } from '../../model/schema.ts';
import { MAX_ROWS, RowSchema, TableSchema, type RowSource, type TableSource } from '../../model/table.ts';
import { under } from './fields.ts';

/** A part of a table that may be faulty. The other checks go on with what is sound, so that no fault hides another. */
export interface Draft<T> {
  path: string;
  /** The keys that have the right shape. */
  sound: Partial<T>;
  /** Every value, a misspelt key's under its right name. It keeps one slip from being reported as several. */
  meant: JsonObject;
  findings: Finding[];
}

export type RowDraft = Draft<RowSource>;
export type TableDraft = Draft<Omit<TableSource, 'rows'>> & { rows: RowDraft[] };

const NOT_BUILT = new Map([
  ['use', 'shared scripts are not supported yet; put their code in "script"'],
  ['scriptFile', 'is read only by the command line, which inlines the file; put its code in "script"'],
  ['compensate', 'needs privileged mode, which is not supported yet; remove it'],
]);
const NO_PRIVILEGE = 'privileged mode is not supported yet; remove "mode" to run the table restricted';

const checkRow = checker(RowSchema);
const checkHead = checker(
  Strict({ ...TableSchema.properties, rows: Type.Array(Type.Unknown(), { maxItems: MAX_ROWS }) }),
);

function draftOf<T>(value: unknown, path: string, known: string[], shapeFindings: Finding[] = []): Draft<T> {
  const entries = Object.entries(isObject(value) ? value : {}).filter(([, one]) => one !== undefined);
  const faulty = new Set(shapeFindings.map((finding) => `/${finding.path.split('/')[1]}`));
  const sound = entries.filter(([key]) => known.includes(key) && !faulty.has(pointerStep(key)));
  const misspelt = entries.flatMap(([key, one]) => {
    const rightKey = known.includes(key) ? undefined : known.find((name) => didYouMean(key, [name]));
    return rightKey ? [[rightKey, one] as const] : [];
  });
  const meant = Object.fromEntries([...misspelt, ...entries]);
  const findings = shapeFindings.map((finding) => {
    const isPrivileged = finding.path === '/mode' && meant.mode === 'privileged';
    return {
      ...finding,
      message: isPrivileged ? NO_PRIVILEGE : (NOT_BUILT.get(finding.path.slice(1)) ?? finding.message),
    };
  });
  return { path, sound: Object.fromEntries(sound) as Partial<T>, meant, findings: under(path, findings) };
}

export function readDraft(source: unknown): TableDraft {
  const head = draftOf<TableSource>(source, '', Object.keys(TableSchema.properties), checkHead(source).findings);
  const rows: unknown[] = head.sound.rows ?? [];
  const rowKeys = Object.keys(RowSchema.properties);
  return { ...head, rows: rows.map((row, i) => draftOf(row, `/rows/${i}`, rowKeys, checkRow(row).findings)) };
}
