import type { Row, RowEvent } from '../../model/table.ts';
import { indexRows, type RowsFor } from '../table/rows.ts';
import { allOf, type Conduct, type Deeds } from '../table/scripts/conduct.ts';
import type { TableScripts } from '../table/scripts/read.ts';
import { guardsOf, type Guards } from './guards.ts';

/** One row firing in one state. */
export interface Step {
  row: Row;
  /** Null on create. */
  from: string | null;
  to: string;
  guards: Guards;
  /** Of its exit rows, its action and its entry rows. */
  deeds: Deeds[];
}

/** A delete ends the item, and so leads nowhere. */
const STEPPING: RowEvent[] = ['onChange', 'onReceive', 'onTimer'];

export const isStepping = ({ event }: Row): boolean => event === 'onCreate' || STEPPING.includes(event);

function remembered<K, V>(make: (key: K) => V): (key: K) => V {
  const made = new Map<K, V>();
  return (key) => made.get(key) ?? made.set(key, make(key)).get(key)!;
}

export type StepsFrom = (state: string | null) => readonly Step[];

/** All that may happen in each state. Every row can fire, even below one that always would, unless `by` is empty. */
export function stepsOf(rows: readonly Row[], scripts: TableScripts, conduct: Conduct): StepsFrom {
  const rowsFor: RowsFor = indexRows(rows);
  const deedsOn = (event: RowEvent) =>
    remembered((state: string) => allOf(rowsFor(event, state).map((row) => conduct.of(row))));
  const [onExit, onEnter] = [deedsOn('onExit'), deedsOn('onEnter')];
  const guards = remembered((row: Row) => guardsOf(scripts.rows.get(row)?.condition));

  function stepOf(row: Row, from: string | null): Step | [] {
    const to = row.newState ?? from;
    if (to === null || row.by?.length === 0) return [];
    const around = row.newState === undefined ? [] : from === null ? [onEnter(to)] : [onExit(from), onEnter(to)];
    return { row, from, to, guards: guards(row), deeds: [conduct.of(row), ...around] };
  }

  return remembered((state) => {
    const events: RowEvent[] = state === null ? ['onCreate'] : STEPPING;
    return events.flatMap((event) => rowsFor(event, state)).flatMap((row) => stepOf(row, state));
  });
}
