import { diffArrays } from 'diff';
import { rowFingerprint, type Meaning } from './meaning.ts';

const having = (needed: string, keys: string[]) => (row: Meaning) =>
  row.has(needed) ? rowFingerprint(row, [needed, ...keys]) : undefined;

/** Rows have no ids. These say that two are the same row, the surest sign first. */
const LIKENESSES: ((row: Meaning) => string | undefined)[] = [
  (row) => rowFingerprint(row),
  having('name', ['event', 'state']),
  having('name', []),
  having('newState', ['event', 'state', 'outcome']),
  having('action', ['event']),
  (row) => (row.has('name') ? undefined : rowFingerprint(row, ['event', 'state'])),
];

/** For each row of `after` that was there before: its index, and the index that it had. */
export function pairRows(before: Meaning[], after: Meaning[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const unpaired = new Map(before.entries());
  for (const likenessOf of LIKENESSES) {
    const candidates = new Map<string | undefined, number[]>();
    for (const [index, row] of [...unpaired].reverse()) {
      const likeness = likenessOf(row);
      if (!candidates.has(likeness)) candidates.set(likeness, []);
      candidates.get(likeness)!.push(index);
    }
    candidates.delete(undefined);
    for (const [index, row] of after.entries()) {
      const earlier = pairs.has(index) ? undefined : candidates.get(likenessOf(row))?.pop();
      if (earlier === undefined) continue;
      pairs.set(index, earlier);
      unpaired.delete(earlier);
    }
  }
  return pairs;
}

/** The fewest rows whose moving explains the new order, by the index that they had. */
export function movedRows(pairs: Map<number, number>): Set<number> {
  const order = [...pairs].sort(([a], [b]) => a - b).map(([, earlier]) => earlier);
  const changes = diffArrays(
    order.toSorted((a, b) => a - b),
    order,
  );
  return new Set(changes.flatMap(({ added, value }) => (added ? value : [])));
}
