// What differs between two versions of a list, row by row.
import { Type, type Static } from 'typebox';
import { rowObject, type ListContent } from '../model/list.ts';

export const RowSchema = Type.Record(
  Type.String(),
  Type.Union([Type.String(), Type.Number(), Type.Boolean(), Type.Null()]),
);

export const RowChange = Type.Object({
  kind: Type.Enum(['added', 'changed', 'moved', 'removed']),
  row: Type.Integer({ description: 'From 1: its place in the new version or, if it was removed, in the old.' }),
  from: Type.Optional(RowSchema),
  to: Type.Optional(RowSchema),
});
export type RowChange = Static<typeof RowChange>;

/** The longest run of these numbers that rises, by patience sorting. */
function longestRising(numbers: number[]): Set<number> {
  const tails: number[] = [];
  const before = new Map<number, number | undefined>();
  for (const number of numbers) {
    let [low, high] = [0, tails.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (tails[middle]! < number) low = middle + 1;
      else high = middle;
    }
    before.set(number, tails[low - 1]);
    tails[low] = number;
  }
  const run = new Set<number>();
  for (let number = tails.at(-1); number !== undefined; number = before.get(number)) run.add(number);
  return run;
}

/** Two rows are the same if their filled cells are, whatever the order of the columns. */
function fingerprintsOf({ columns, rows }: ListContent): string[] {
  const order = [...columns.keys()].sort((a, b) => (columns[a]! < columns[b]! ? -1 : 1));
  return rows.map((cells) =>
    JSON.stringify(order.flatMap((at) => ((cells[at] ?? '') === '' ? [] : [columns[at], cells[at]]))),
  );
}

/**
 * Compares two versions. `kept` gives, for each new row, the old row that it still is. The first row that fits wins a
 * look-up, so a row that has moved past others counts as a change.
 */
export function compareLists(
  before: ListContent,
  after: ListContent,
): { changes: RowChange[]; kept: (number | undefined)[] } {
  const old = fingerprintsOf(before);
  const unmatched = Map.groupBy([...old.keys()].reverse(), (row) => old[row]!);
  const matches = fingerprintsOf(after).map((fingerprint) => unmatched.get(fingerprint)?.pop());
  const inPlace = longestRising(matches.filter((row) => row !== undefined));
  const gone = [...unmatched.values()].flat().sort((a, b) => a - b);
  const [was, is] = [before, after].map(
    ({ columns, rows }) =>
      (row: number) =>
        rowObject(columns, rows[row]!),
  );

  const changes: RowChange[] = [];
  const anchors = [...inPlace].reverse();
  let [nextGone, nextAnchor] = [0, 0];
  const isInGap = () => (gone[nextGone] ?? Infinity) < (anchors[nextAnchor] ?? Infinity);
  function closeGap(): void {
    for (; isInGap(); nextGone++)
      changes.push({ kind: 'removed', row: gone[nextGone]! + 1, from: was!(gone[nextGone]!) });
    nextAnchor++;
  }
  for (const [index, match] of matches.entries()) {
    const row = index + 1;
    if (match !== undefined && inPlace.has(match)) closeGap();
    else if (match !== undefined) changes.push({ kind: 'moved', row, to: is!(index) });
    // A new row that stands where an old one stood is taken for that one.
    else if (isInGap()) changes.push({ kind: 'changed', row, from: was!(gone[nextGone++]!), to: is!(index) });
    else changes.push({ kind: 'added', row, to: is!(index) });
  }
  closeGap();
  return { changes, kept: matches.map((match) => (match !== undefined && inPlace.has(match) ? match : undefined)) };
}

export function countsOf(changes: RowChange[]): Record<RowChange['kind'], number> {
  const counts = { added: 0, changed: 0, moved: 0, removed: 0 };
  for (const { kind } of changes) counts[kind]++;
  return counts;
}
