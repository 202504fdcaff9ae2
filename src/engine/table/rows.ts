import { normalPrincipal } from '../../model/address.ts';
import { sameChoice } from '../../model/request.ts';
import { NOTIFYING_EVENTS, ROW_EVENTS, type Row, type RowEvent } from '../../model/row.ts';
import { listOf } from '../../model/schema.ts';
import type { RowSource, SharedScript, TableSource } from '../../model/table.ts';

export const ANY_STATE = '*';

export const scriptText = (script: string | string[] | undefined): string | undefined =>
  Array.isArray(script) ? script.join('\n') : script;

/** The common script, with the stored scripts that it builds on in front. */
export const joinScripts = (uses: readonly SharedScript[], own: TableSource['script']): string | undefined =>
  uses.length ? [...uses.map(({ source }) => source), scriptText(own) ?? ''].join('\n;') : scriptText(own);

/** Whether the scripts write an object with the key `fields` anywhere, as they must for a task. */
export const namesFieldsOption = (common: TableSource['script'], rows: readonly Row[]): boolean =>
  [scriptText(common), ...rows.map(({ action }) => action)].some((text) =>
    /[{,]\s*['"]?fields['"]?\s*[:,}]/.test(text ?? ''),
  );

export function rowOf(source: Omit<RowSource, 'event'>, event: RowEvent, index: number): Row {
  return {
    index,
    label: source.name ?? `row ${index + 1}`,
    name: source.name,
    event,
    states: [...new Set(listOf(source.state))],
    condition: scriptText(source.condition),
    action: scriptText(source.action),
    compensate: scriptText(source.compensate),
    newState: source.newState,
    manual: source.manual ?? false,
    outcome: source.outcome,
    by: source.by?.map(normalPrincipal),
    edits: source.edits ?? [],
    after: source.after,
    every: source.every,
    at: scriptText(source.at),
  };
}

/** Whether firing the row can leave the item in another state than it was in. */
export const changesState = ({ states, newState }: Row): boolean =>
  newState !== undefined && states.some((state) => state !== newState);

/** Whether one event tries both rows, so that conditions decide which of them fires. */
export function areAlternatives(a: Row, b: Row): boolean {
  if (a.event !== b.event || a.manual !== b.manual || a.after !== b.after || a.every !== b.every || a.at !== b.at)
    return false;
  if (a.manual && (a.name ?? a.newState) !== (b.name ?? b.newState)) return false;
  if (a.outcome !== b.outcome && a.outcome?.toLowerCase() !== b.outcome?.toLowerCase()) return false;
  const isAnywhere = ({ states }: Row) => states.length === 0 || states.includes(ANY_STATE);
  return isAnywhere(a) || isAnywhere(b) || a.states.some((state) => b.states.includes(state));
}

export type RowsFor = (event: RowEvent, state: string | null) => readonly Row[];

/** Sorts rows by event and state once, keeping their order. The state is null for onCreate. */
export function indexRows(rows: readonly Row[]): RowsFor {
  const byEvent = new Map(ROW_EVENTS.map((event) => [event, indexByState(rows.filter((row) => row.event === event))]));
  return (event, state) => {
    const { named, elsewhere } = byEvent.get(event)!;
    return (state !== null && named.get(state)) || elsewhere;
  };
}

function indexByState(rows: readonly Row[]): { named: Map<string, Row[]>; elsewhere: Row[] } {
  const named = new Map<string, Row[]>();
  const elsewhere: Row[] = [];
  for (const row of rows) {
    if (row.event === 'onCreate' || row.states.includes(ANY_STATE)) {
      for (const list of [elsewhere, ...named.values()]) list.push(row);
      continue;
    }
    for (const state of row.states) named.getOrInsertComputed(state, () => [...elsewhere]).push(row);
  }
  return { named, elsewhere };
}

/** Names a row in the middle of a sentence. Names may repeat, so the number is given too. */
export const nameRowWithin = ({ name, index }: Row): string =>
  `row ${index + 1}${name === undefined ? '' : ` "${name}"`}`;

/** The rows that can change an item and leave its request open. An answer's script renews nothing. */
export const renewingRows = (rowsFor: RowsFor, state: string | null): Row[] =>
  [
    ...rowsFor('onChange', state),
    ...rowsFor('onReceive', state).filter(({ action, outcome }) => action !== undefined && outcome === undefined),
    ...NOTIFYING_EVENTS.flatMap((event) => rowsFor(event, state)).filter(({ action }) => action !== undefined),
  ].filter(({ newState }) => newState === undefined);

/** Whether some onReceive row of the state would take this outcome. */
export const takesOutcome = (rowsFor: RowsFor, state: string | null, choice: string): boolean =>
  rowsFor('onReceive', state).some(({ outcome }) => outcome === undefined || sameChoice(outcome, choice));
