import type { Finding } from '../../model/problem.ts';
import { didYouMean, listOf } from '../../model/schema.ts';
import type { Row } from '../../model/table.ts';
import { parseDuration, roughMs } from '../time/duration.ts';
import type { TableDraft } from './draft.ts';
import { StateGraph } from './graph.ts';
import { ANY_STATE, eventNamed } from './rows.ts';

// A suggestion is compared with every state, so only the first faults get one.
const MAX_SUGGESTIONS = 100;

/** A row whose event cannot be read may be the one that creates. */
function missingCreate({ sound, rows }: TableDraft): Finding[] {
  const events = rows.map((row) => eventNamed(row.sound.event ?? ''));
  const mayCreate = (i: number) => events[i] === 'onCreate' || (!events[i] && rows[i]?.meant.state === undefined);
  if (!('rows' in sound) || rows.some((_, i) => mayCreate(i))) return [];
  const message = 'has no onCreate row, so no item can be made; add { "event": "onCreate", "newState": "Open" }';
  return [{ path: '/rows', message }];
}

function statesNamed(value: string | string[] | undefined, path: string): { state: string; path: string }[] {
  return listOf(value).map((state, i) => ({ state, path: Array.isArray(value) ? `${path}/${i}` : path }));
}

function unknownStates({ sound, rows }: TableDraft): Finding[] {
  if (!('rows' in sound)) return [];
  const known = new Set(rows.flatMap(({ meant }) => listOf(meant.newState)).filter((one) => typeof one === 'string'));
  const inRows = rows
    .filter((row) => eventNamed(row.sound.event ?? '') !== 'onCreate')
    .flatMap((row) => statesNamed(row.sound.state, `${row.path}/state`))
    .filter(({ state }) => state !== ANY_STATE);
  return [...statesNamed(sound.final, '/final'), ...inRows]
    .filter(({ state }) => !known.has(state))
    .map(({ state, path }, i) => {
      const near = i < MAX_SUGGESTIONS ? didYouMean(state, [...known]) : undefined;
      return {
        path,
        message: `no row leads to "${state}"; ${near ?? 'add a row with it as "newState", or remove it'}`,
      };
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
