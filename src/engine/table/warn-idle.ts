import type { Finding } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { sameChoice } from '../requests/terms.ts';
import { firstDelay, isAlwaysShorter } from '../time/duration.ts';
import type { StateGraph } from './graph.ts';
import { nameRowWithin, ANY_STATE, type RowsFor } from './rows.ts';

const statesOf = (row: Row, graph: StateGraph) => (row.states.includes(ANY_STATE) ? graph.states : row.states);

/** Without `by`, a change or delete is open only to those who may change the item, so it does not cover a `by`. */
function admitsAllOf({ by, event }: Row, later: Row): boolean {
  if (!by) return !later.by || event === 'onCreate' || event === 'onReceive';
  return later.by !== undefined && (by.includes('anyone') || later.by.every((principal) => by.includes(principal)));
}

function isTriedFor(earlier: Row, later: Row): boolean {
  if (earlier.outcome !== undefined) return later.outcome !== undefined && sameChoice(earlier.outcome, later.outcome);
  if (!later.manual) return !earlier.manual;
  return later.name === undefined ? earlier.newState === later.newState : earlier.name === later.name;
}

function shadows(earlier: Row, later: Row): boolean {
  if (earlier.index >= later.index || earlier.condition !== undefined) return false;
  return isTriedFor(earlier, later) && admitsAllOf(earlier, later);
}

/** For a row that is kept from firing in every one of its states: the row that does so in the last. */
function blockerOf(row: Row, graph: StateGraph, rowsFor: RowsFor, blocks: (other: Row) => boolean): Row | undefined {
  let blocker: Row | undefined;
  for (const state of row.event === 'onCreate' ? [null] : statesOf(row, graph)) {
    blocker = rowsFor(row.event, state).find(blocks);
    if (!blocker) break;
  }
  return blocker;
}

function* shadowedRows(rows: readonly Row[], graph: StateGraph, rowsFor: RowsFor): Generator<Finding> {
  for (const row of rows) {
    if (row.event === 'onEnter' || row.event === 'onExit' || row.event === 'onTimer') continue;
    const blocker = blockerOf(row, graph, rowsFor, (other) => shadows(other, row));
    if (!blocker) continue;
    const fix = 'move this row above it, or give that one a condition';
    const message = `${nameRowWithin(blocker)} comes first and has no condition, so it is chosen in place of this row; ${fix}`;
    yield { path: `/rows/${row.index}`, message };
  }
}

function* lateTimers(rows: readonly Row[], graph: StateGraph, rowsFor: RowsFor): Generator<Finding> {
  const delays = new Map(rows.filter((row) => row.event === 'onTimer').map((row) => [row, firstDelay(row)]));
  for (const [row, delay] of delays) {
    const leavesSooner = (other: Row) => {
      const sooner = other.newState !== undefined && other.condition === undefined && delays.get(other);
      return Boolean(delay && sooner && isAlwaysShorter(sooner, delay));
    };
    const blocker = blockerOf(row, graph, rowsFor, leavesSooner);
    if (!blocker) continue;
    const cause = `${nameRowWithin(blocker)} leaves the state after ${blocker.after ?? blocker.every}`;
    const path = `/rows/${row.index}/${row.after === undefined ? 'every' : 'after'}`;
    yield { path, message: `this timer never fires, because ${cause}; make it shorter than that` };
  }
}

/** Rows that cannot fire as their author expects. */
export function* idleRows(rows: readonly Row[], graph: StateGraph, rowsFor: RowsFor): Generator<Finding> {
  yield* shadowedRows(rows, graph, rowsFor);
  yield* lateTimers(rows, graph, rowsFor);
  for (const { index } of rows.filter((row) => row.by?.length === 0)) {
    yield { path: `/rows/${index}/by`, message: 'is empty, so nobody can fire this row; name who may' };
  }
}

/** States that only lead to each other. */
export function unreachedStates(graph: StateGraph): Finding[] {
  const reached = graph.reachableFrom(graph.initial);
  const lost = new Map(graph.moves.filter((move) => !reached.has(move.newState)).map((move) => [move.newState, move]));
  return [...lost].map(([state, { index }]) => ({
    path: `/rows/${index}/newState`,
    message: `no new item can ever reach "${state}"; add a row that leads there from a state in use`,
  }));
}
