import type { Finding } from '../../model/problem.ts';
import { eventNamed, KEY_PLACES, WITH_ACTOR } from '../../model/row.ts';
import { didYouMean, listOf, suggest } from '../../model/schema.ts';
import { ROW_EVENTS, type Row, type RowSource } from '../../model/table.ts';
import { ANY_STATE, changesState, rowOf } from '../table/rows.ts';
import { DURATION_EXAMPLES, parseDuration, roughMs } from '../duration.ts';
import { withPaths, type RowDraft, type TableDraft } from './draft.ts';
import { StateGraph } from './graph.ts';
import { checkScript } from './scripts/parse.ts';

type Key = keyof RowSource;
/** A key of the row, or null for the row as a whole, and what is wrong with it. */
type Fault = [key: Key | null, message: string];
type Has = (key: Key) => boolean;

function* misplacedKeys({ event, manual }: Row, valid: Partial<RowSource>): Generator<Fault> {
  for (const [key, events] of KEY_PLACES) {
    if (valid[key] === undefined || events.includes(event) || (key === 'manual' && !manual)) continue;
    yield [key, `"${key}" has no meaning on an ${event} row; remove it, or make the row ${events.join(' or ')}`];
  }
}

function* stateFaults(row: Row, valid: Partial<RowSource>, has: Has): Generator<Fault> {
  if (row.newState === ANY_STATE) yield ['newState', 'cannot be "*"; name one state, or remove it to stay'];
  if (row.event === 'onCreate') {
    if (valid.state !== undefined) yield ['state', 'a new item has no state yet; remove it, and use "newState"'];
    if (!has('newState')) yield ['newState', 'is required on an onCreate row; name the state that items start in'];
  } else if (!has('state') || (valid.state !== undefined && row.states.length === 0)) {
    yield ['state', `is required on an ${row.event} row; name a state, a list of states, or "*" for any`];
  }
}

function* changeFaults(row: Row, has: Has, isManual: boolean): Generator<Fault> {
  if (row.manual && !has('name') && !has('newState')) {
    yield ['manual', 'nobody can ask for a row that has neither "name" nor "newState"; give it a name'];
  }
  if (changesState(row) && !isManual && !has('condition')) {
    yield [null, `any edit would move the item to "${row.newState}"; add a "condition", or "manual": true`];
  }
}

function* timerFaults(row: Row, has: Has): Generator<Fault> {
  const hasDuration = has('after') || has('every');
  if (!hasDuration && !has('at')) yield [null, 'the timer has no time; add "after", "every" or "at"'];
  if (hasDuration && has('at')) yield ['at', 'cannot be combined with "after" or "every"; use a row for each'];
  for (const key of ['after', 'every'] as const) {
    const text = row[key];
    if (text === undefined) continue;
    const duration = parseDuration(text);
    if (!duration) {
      yield [key, `"${text.slice(0, 80)}" is no usable duration; write one such as ${DURATION_EXAMPLES}`];
    } else if (key === 'every' && roughMs(duration) === 0) {
      yield [key, 'a timer cannot repeat with no pause; give an interval such as "1h"'];
    }
  }
}

function* compensationFaults({ compensate, action }: Partial<RowSource>, isPrivileged: boolean): Generator<Fault> {
  if (compensate === undefined) return;
  if (!isPrivileged) yield ['compensate', 'needs "mode": "privileged"; a restricted event undoes itself, so remove it'];
  else if (action === undefined) yield ['compensate', 'has no action to undo; add "action", or remove it'];
}

function* faultsOf({ valid, intended }: RowDraft): Generator<Fault> {
  if (valid.event === undefined) return;
  const event = eventNamed(valid.event);
  if (!event) {
    yield ['event', `no event "${valid.event.slice(0, 80)}"; ${suggest(valid.event, ROW_EVENTS)}`];
    return;
  }
  const row = rowOf(valid, event, 0);
  const has: Has = (key) => intended[key] !== undefined;
  yield* misplacedKeys(row, valid);
  yield* stateFaults(row, valid, has);
  if (event === 'onChange') yield* changeFaults(row, has, Boolean(intended.manual));
  if (event === 'onTimer') yield* timerFaults(row, has);
  if (WITH_ACTOR.includes(event) && valid.edits && !has('by')) {
    yield ['edits', 'lists what those in "by" may set, and the row has no "by"; add "by", or remove "edits"'];
  }
}

/** What is wrong with one row, whatever the other rows say. */
export function checkRow(draft: RowDraft, isPrivileged: boolean): Finding[] {
  const { path, valid } = draft;
  return [
    ...draft.findings,
    ...[...faultsOf(draft), ...compensationFaults(valid, isPrivileged)].map(([key, message]) => ({
      path: key ? `${path}/${key}` : path,
      message,
    })),
    ...checkScript(valid.condition, 'expression', `${path}/condition`, isPrivileged),
    ...checkScript(valid.at, 'expression', `${path}/at`, isPrivileged),
    ...checkScript(valid.action, 'action', `${path}/action`, isPrivileged),
    ...checkScript(valid.compensate, 'action', `${path}/compensate`, isPrivileged),
  ];
}

// A suggestion is compared with every state, so only the first faults get one.
const MAX_SUGGESTIONS = 100;

/** A row whose event cannot be read may be the one that creates. */
function missingCreate({ valid, rows }: TableDraft): Finding[] {
  const events = rows.map((row) => eventNamed(row.valid.event ?? ''));
  const mayCreate = (i: number) => events[i] === 'onCreate' || (!events[i] && rows[i]?.intended.state === undefined);
  if (!('rows' in valid) || rows.some((_, i) => mayCreate(i))) return [];
  const message = 'has no onCreate row, so no item can be made; add { "event": "onCreate", "newState": "Open" }';
  return [{ path: '/rows', message }];
}

function unknownStates({ valid, rows }: TableDraft): Finding[] {
  if (!('rows' in valid)) return [];
  const known = new Set(
    rows.flatMap(({ intended }) => listOf(intended.newState)).filter((one) => typeof one === 'string'),
  );
  const inRows = rows
    .filter((row) => eventNamed(row.valid.event ?? '') !== 'onCreate')
    .flatMap((row) => withPaths(row.valid.state, `${row.path}/state`))
    .filter(([state]) => state !== ANY_STATE);
  return [...withPaths(valid.final, '/final'), ...inRows]
    .filter(([state]) => !known.has(state))
    .map(([state, path], i) => {
      const near = i < MAX_SUGGESTIONS ? didYouMean(state, [...known]) : undefined;
      const fix = near ?? 'add a row with it as "newState", or remove it';
      return { path, message: `no row leads to "${state}"; ${fix}` };
    });
}

function isInstant(row: Row): boolean {
  const delay = row.event === 'onTimer' ? parseDuration(row.after ?? '') : null;
  return delay !== null && roughMs(delay) === 0;
}

function instantCycles(rows: readonly Row[]): Finding[] {
  const graph = new StateGraph(rows.filter(isInstant));
  return graph.moves
    .filter(({ states, newState }) => {
      const reached = graph.reachableFrom([newState]);
      return states.some((state) => state === ANY_STATE || reached.has(state));
    })
    .map(({ index, newState }) => ({
      path: `/rows/${index}/after`,
      message: `timers with no delay lead from "${newState}" back to this row without end; give one of them a delay`,
    }));
}

/** What is wrong with how the rows fit together. `rows` are those whose event could be read. */
export const checkStates = (table: TableDraft, rows: readonly Row[]): Finding[] => [
  ...missingCreate(table),
  ...unknownStates(table),
  ...instantCycles(rows),
];
