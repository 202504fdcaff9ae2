import type { Finding } from '../../../model/problem.ts';
import { sameChoice } from '../../../model/request.ts';
import { MOVING_EVENTS } from '../../../model/row.ts';
import type { Row, RowEvent } from '../../../model/table.ts';
import { ANY_STATE, nameRowWithin, takesOutcome, type RowsFor } from '../../table/rows.ts';
import { firstDelay, isAlwaysShorter } from '../../duration.ts';
import { atRow } from '../draft.ts';
import type { StateGraph } from '../graph.ts';
import type { ScriptAnalysis } from '../scripts/analysis.ts';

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
  for (const state of row.event === 'onCreate' ? [null] : graph.statesOf(row)) {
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
    yield atRow(row, message);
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
    const message = `this timer never fires, because ${cause}; make it shorter than that`;
    yield atRow(row, message, row.after === undefined ? 'every' : 'after');
  }
}

/** Rows that cannot fire as their author expects. */
export function* rowsThatNeverFire(rows: readonly Row[], graph: StateGraph, rowsFor: RowsFor): Generator<Finding> {
  yield* shadowedRows(rows, graph, rowsFor);
  yield* lateTimers(rows, graph, rowsFor);
  for (const row of rows) {
    if (row.by?.length === 0) yield atRow(row, 'is empty, so nobody can fire this row; name who may', 'by');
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

const IN_A_STATE: RowEvent[] = ['onEnter', 'onDelete', ...MOVING_EVENTS];

/** States in which an item stays open for ever. A table that names no final state means them all to be so. */
export function deadEnds(
  final: readonly string[],
  graph: StateGraph,
  rowsFor: RowsFor,
  analysis: ScriptAnalysis,
): Finding[] {
  if (final.length === 0) return [];
  const leaves = (row: Row, state: string) =>
    row.event === 'onDelete' || (row.newState ?? state) !== state || analysis.of(row).removes;
  const isLeft = (state: string) => IN_A_STATE.some((event) => rowsFor(event, state).some((row) => leaves(row, state)));
  const arrivals = graph.moves.filter((move) => !analysis.of(move).removes).reverse();
  return [...new Map(arrivals.map((move) => [move.newState, move.index]))]
    .filter(([state]) => !final.includes(state) && !isLeft(state))
    .map(([state, index]) => ({
      path: `/rows/${index}/newState`,
      message: `"${state}" is not final and no row leaves it, so items stay open; add it to "final", or add a way out`,
    }));
}

/** Where a request that this row opens is answered, as far as the row tells. */
function statesAfter({ event, newState, states }: Row): string[] {
  if (event === 'onExit' || event === 'onDelete') return [];
  return newState === undefined ? states.filter((state) => state !== ANY_STATE) : [newState];
}

export function* untakenOutcomes(rows: readonly Row[], rowsFor: RowsFor, analysis: ScriptAnalysis): Generator<Finding> {
  for (const row of rows) {
    const choices = new Set(analysis.of(row).asks.flatMap((ask) => ask.choices ?? []));
    for (const state of choices.size ? statesAfter(row) : []) {
      const untaken = [...choices]
        .filter((choice) => !takesOutcome(rowsFor, state, choice))
        .map((choice) => `"${choice}"`);
      if (untaken.length === 0) continue;
      const fault = `no row takes the outcome ${untaken.join(' or ')} in "${state}", so it would become an incident`;
      yield atRow(row, `${fault}; add an onReceive row with that "outcome"`, 'action');
    }
  }
}
