import type { Finding } from '../../model/problem.ts';
import type { Row, RowEvent } from '../../model/table.ts';
import { sameChoice } from '../requests/terms.ts';
import type { StateGraph } from './graph.ts';
import { ANY_STATE, type RowsFor } from './rows.ts';
import type { Conduct } from './scripts/conduct.ts';

const IN_A_STATE: RowEvent[] = ['onEnter', 'onChange', 'onReceive', 'onTimer', 'onDelete'];

/** States in which an item stays open for ever. A table that names no final state means them all to be so. */
export function deadEnds(final: readonly string[], graph: StateGraph, rowsFor: RowsFor, conduct: Conduct): Finding[] {
  if (final.length === 0) return [];
  const isLeft = (state: string) =>
    IN_A_STATE.some((event) =>
      rowsFor(event, state).some(
        (row) => event === 'onDelete' || (row.newState ?? state) !== state || conduct.of(row).removes,
      ),
    );
  const arrivals = graph.moves.filter((move) => !conduct.of(move).removes).reverse();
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

export function* untakenOutcomes(rows: readonly Row[], rowsFor: RowsFor, conduct: Conduct): Generator<Finding> {
  for (const row of rows) {
    const choices = new Set(conduct.of(row).asks.flatMap((ask) => ask.choices ?? []));
    for (const state of choices.size ? statesAfter(row) : []) {
      const takes = (choice: string) =>
        rowsFor('onReceive', state).some(({ outcome }) => outcome === undefined || sameChoice(outcome, choice));
      const untaken = [...choices].filter((choice) => !takes(choice)).map((choice) => `"${choice}"`);
      if (untaken.length === 0) continue;
      const fault = `no row takes the outcome ${untaken.join(' or ')} in "${state}", so it would become an incident`;
      yield { path: `/rows/${row.index}/action`, message: `${fault}; add an onReceive row with that "outcome"` };
    }
  }
}
