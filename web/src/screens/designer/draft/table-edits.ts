import type { JSONPath } from 'jsonc-parser';
import type { Json, JsonObject } from '../../../../../src/model/json.ts';
import { keysFor, type RowEvent } from '../../../../../src/model/row.ts';
import { moveIn, replaceAll, setAt } from './json-edits.ts';
import { ANY_STATE, objectOf, textsOf, type DraftRow, type Outline } from './outline.ts';

/** Keeps a script's form, a list of lines or a string. A one-line string becomes a list when it gains a second line. */
export function scriptValue(script: string, was: Json | undefined): Json | undefined {
  if (script === '') return undefined;
  const isList = Array.isArray(was) || (script.includes('\n') && !textsOf(was)[0]?.includes('\n'));
  return isList ? script.split('\n') : script;
}

export const addRow = (text: string, { rows }: Outline, row: JsonObject, place = rows.length): string =>
  moveIn(setAt(text, ['rows', rows.length], row), ['rows'], rows.length, place);

/** Makes a manual row, because one that fired on any edit would move items by accident. A null `from` is a new item. */
export const transitionRow = (from: string | null, to: string): JsonObject =>
  from === null
    ? { event: 'onCreate', newState: to }
    : { name: `Move to ${to}`, event: 'onChange', state: from, manual: true, newState: to };

/** Drops the keys that the old event took and the new one does not. */
export function changeEvent(text: string, { index, event: was }: DraftRow, event: RowEvent): string {
  const dropped = keysFor(was).filter((key) => !keysFor(event).includes(key));
  const changed = setAt(text, ['rows', index, 'event'], event);
  return dropped.reduce((current, key) => setAt(current, ['rows', index, key], undefined), changed);
}

/** Lists a value, or each member if it is an array, with its path. */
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

/** The rows that must be deleted along with a state. */
export const rowsNeeding = ({ rows }: Outline, state: string): DraftRow[] =>
  rows.filter(({ states, newState }) => newState === state || (states.length === 1 && states[0] === state));

/** Rules that name the state are kept, so that no safeguard is dropped silently. The check will report them. */
export function deleteState(text: string, outline: Outline, state: string): string {
  const deletedRows = new Set(rowsNeeding(outline, state).map(({ index }) => index));
  const mentions = placesOf(state, outline.table).filter(
    ([key, index]) => key === 'final' || (key === 'rows' && !deletedRows.has(Number(index))),
  );
  const paths = [...mentions.toReversed(), ...[...deletedRows].toReversed().map((index) => ['rows', index])];
  return paths.reduce((current, path) => setAt(current, path, undefined), text);
}

export const setFinal = (text: string, { final }: Outline, state: string, isFinal: boolean): string =>
  setAt(text, ['final'], isFinal ? [...final, state] : final.filter((one) => one !== state));

export function stateNameError(name: string, { states }: Outline): string | undefined {
  if (name === '') return 'A state needs a name.';
  if (name === ANY_STATE) return '* stands for any state.';
  return states.includes(name) ? 'There is a state of that name already.' : undefined;
}
