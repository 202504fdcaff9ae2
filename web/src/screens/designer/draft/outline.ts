import { isObject, type Json, type JsonObject } from '../../../../../src/model/json.ts';
import { eventNamed } from '../../../../../src/model/row.ts';
import type { Row } from '../../../../../src/model/table.ts';

export const ANY_STATE = '*';

export interface DraftRow extends Row {
  /** The row as it is written, errors included. */
  source: JsonObject;
}

/** A best-effort reading of a draft, which may be invalid in any way. */
export interface Outline {
  table: JsonObject;
  rows: DraftRow[];
  states: string[];
  final: string[];
  /** The schema of each field. */
  fields: JsonObject;
}

export const objectOf = (value: Json | undefined): JsonObject => (isObject(value) ? value : {});
export const textOf = (value: Json | undefined): string | undefined => (typeof value === 'string' ? value : undefined);
export const textsOf = (value: Json | undefined): string[] =>
  (Array.isArray(value) ? value : [value]).filter((one) => typeof one === 'string');
export const scriptOf = (value: Json | undefined): string | undefined => textsOf(value).join('\n') || undefined;

function rowOf(given: Json, index: number): DraftRow {
  const source = objectOf(given);
  const name = textOf(source.name);
  return {
    source,
    index,
    name,
    label: name ?? `Row ${index + 1}`,
    event: eventNamed(textOf(source.event) ?? '') ?? 'onChange',
    states: [...new Set(textsOf(source.state))],
    condition: scriptOf(source.condition),
    action: scriptOf(source.action),
    newState: textOf(source.newState),
    manual: source.manual === true,
    outcome: textOf(source.outcome),
    by: source.by === undefined ? undefined : textsOf(source.by),
    edits: textsOf(source.edits),
    after: textOf(source.after),
    every: textOf(source.every),
    at: scriptOf(source.at),
  };
}

/** `spare` have been added in the diagram, but may not be named in the table yet. */
export function outlineOf(table: JsonObject, spare: string[] = []): Outline {
  const rows = Array.isArray(table.rows) ? table.rows.map(rowOf) : [];
  const final = textsOf(table.final);
  const named = [...rows.flatMap(({ states, newState = [] }) => states.concat(newState)), ...final, ...spare];
  const states = [...new Set(named)].filter((state) => state !== ANY_STATE);
  return { table, rows, states, final, fields: objectOf(objectOf(table.fields).properties) };
}
