import type { Row } from '../../model/table.ts';
import type { Table } from '../table/compile.ts';

/** A state in one version of a table. */
export interface Place {
  table: Table;
  state: string | null;
}

const when = ({ after, every, at }: Row) => [after, every, at];
const what = ({ action, newState }: Row) => [action, newState];
const isDated = (row: Row) => row.at !== undefined;

/** What makes two rows the same timer, surest first. Two rows with different names must agree in all else. */
const LIKENESSES: { of: (row: Row) => unknown[] | undefined; isWeak?: true }[] = [
  { of: (row) => [row.name, when(row), what(row), row.condition] },
  { of: (row) => (row.name === undefined ? undefined : [row.name, when(row)]) },
  { of: (row) => (row.name === undefined ? undefined : [row.name]) },
  { of: (row) => [when(row), what(row), row.condition] },
  { of: (row) => [when(row), row.action], isWeak: true },
  { of: (row) => [what(row), row.every === undefined], isWeak: true },
  { of: (row) => [when(row), row.newState], isWeak: true },
];

function pairAmong(pairs: Map<number, Row>, old: readonly Row[], next: readonly Row[]): void {
  for (const { of, isWeak } of LIKENESSES) {
    const keyOf = (row: Row) => of(row) && JSON.stringify([isDated(row), of(row)]);
    const taken = new Set(pairs.values());
    const free = new Map<string | undefined, Set<Row>>();
    for (const row of next) {
      const key = keyOf(row);
      if (key && !taken.has(row)) free.set(key, (free.get(key) ?? new Set<Row>()).add(row));
    }
    for (const row of old.filter(({ index }) => !pairs.has(index))) {
      const alike = free.get(keyOf(row));
      for (const twin of alike ?? []) {
        if (isWeak && row.name !== undefined && twin.name !== undefined) continue;
        pairs.set(row.index, twin);
        alike?.delete(twin);
        break;
      }
    }
  }
}

/**
 * What became of each timer row, by its old index. `at` rows are followed in other states too, since an item
 * remembers the dates that they have fired for.
 */
export function pairTimerRows(old: Place, next: Place): Map<number, Row> {
  const pairs = new Map<number, Row>();
  pairAmong(pairs, old.table.rowsFor('onTimer', old.state), next.table.rowsFor('onTimer', next.state));
  pairAmong(pairs, old.table.rows.filter(isDated), next.table.rows.filter(isDated));
  return pairs;
}
