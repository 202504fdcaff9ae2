import type { JSONPath } from 'jsonc-parser';
import type { Json, JsonObject } from '../../../../../src/model/json.ts';
import { keysFor, type RowEvent } from '../../../../../src/model/row.ts';
import { moveIn, replaceAll, setAt } from './json-edits.ts';
import { ANY_STATE, objectOf, textsOf, type DraftRow, type Outline } from './outline.ts';

/** A list of lines stays one, and a string stays one unless it was a single line and is no longer. */
export function scriptValue(script: string, was: Json | undefined): Json | undefined {
  if (script === '') return undefined;
  const isList = Array.isArray(was) || (script.includes('\n') && !textsOf(was)[0]?.includes('\n'));
  return isList ? script.split('\n') : script;
}

export const addRow = (text: string, { rows }: Outline, row: JsonObject, place = rows.length): string =>
  moveIn(setAt(text, ['rows', rows.length], row), ['rows'], rows.length, place);

/** A manual row, since one that took any edit would move items that nobody meant to move. Null is the start. */
export const transitionRow = (from: string | null, to: string): JsonObject =>
  from === null
    ? { event: 'onCreate', newState: to }
    : { name: `Move to ${to}`, event: 'onChange', state: from, manual: true, newState: to };

/** Drops the keys that the old event took and the new one does not. */
export function changeEvent(text: string, { index, event: was }: DraftRow, event: RowEvent): string {
  const dropped = keysFor(was).filter((key) => !keysFor(event).includes(key));
  const changed = setAt(text, ['rows', index, 'event'], event);
  return dropped.reduce((sofar, key) => setAt(sofar, ['rows', index, key], undefined), changed);
}

/** Each member of what may be one value or a list, with its path. */
const eachOf = (value: Json | undefined, path: JSONPath): [Json | undefined, JSONPath][] =>
  Array.isArray(value) ? value.map((one, index) => [one, [...path, index]]) : [[value, path]];

const KEYS_WITH_STATES = new Set(['final', 'state', 'newState', 'in']);
const KEYS_ABOVE_STATES = new Set(['rows', 'rules', 'onlyThrough', 'onlyAfter']);

/** Every place where a table names a state, scripts aside. */
function placesOf(state: string, holder: JsonObject, path: JSONPath = []): JSONPath[] {
  return Object.entries(holder).flatMap(([key, value]) =>
    eachOf(value, [...path, key]).flatMap(([one, place]) => {
      if (KEYS_ABOVE_STATES.has(key)) return placesOf(state, objectOf(one), place);
      return KEYS_WITH_STATES.has(key) && one === state ? [place] : [];
    }),
  );
}

export const renameState = (text: string, { table }: Outline, from: string, to: string): string =>
  replaceAll(text, placesOf(from, table), to);

/** The rows that have no point without a state. */
export const rowsNeeding = ({ rows }: Outline, state: string): DraftRow[] =>
  rows.filter(({ states, newState }) => newState === state || (states.length === 1 && states[0] === state));

/** Rules stay as they are, so that no safeguard goes unnoticed: the check will point at them. */
export function deleteState(text: string, outline: Outline, state: string): string {
  const doomed = new Set(rowsNeeding(outline, state).map(({ index }) => index));
  const mentions = placesOf(state, outline.table).filter(
    ([key, index]) => key === 'final' || (key === 'rows' && !doomed.has(Number(index))),
  );
  const paths = [...mentions.toReversed(), ...[...doomed].toReversed().map((index) => ['rows', index])];
  return paths.reduce((sofar, path) => setAt(sofar, path, undefined), text);
}

export const setFinal = (text: string, { final }: Outline, state: string, isFinal: boolean): string =>
  setAt(text, ['final'], isFinal ? [...final, state] : final.filter((one) => one !== state));

export function whyNoStateName(name: string, { states }: Outline): string | undefined {
  if (name === '') return 'A state needs a name.';
  if (name === ANY_STATE) return '* stands for any state.';
  return states.includes(name) ? 'There is a state of that name already.' : undefined;
}
