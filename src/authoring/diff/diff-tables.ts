import { diffArrays, structuredPatch } from 'diff';
import { StateGraph } from '../../engine/check/graph.ts';
import { isObject, type Json } from '../../model/json.ts';
import type { Row, SharedScript } from '../../model/table.ts';
import { readableTable } from '../drafts.ts';
import { fingerprint, rowFingerprint, normalizeRow, sortedJson, normalizeTable, type Normalized } from './normalize.ts';
import type { KeyChange, RowChange, TableDiff } from './report.ts';

const having = (needed: string, keys: string[]) => (row: Normalized) =>
  row.has(needed) ? rowFingerprint(row, [needed, ...keys]) : undefined;

/** Rows have no ids, so they are matched between versions by these keys, the most reliable first. */
const MATCH_KEYS: ((row: Normalized) => string | undefined)[] = [
  (row) => rowFingerprint(row),
  having('name', ['event', 'state']),
  having('name', []),
  having('newState', ['event', 'state', 'outcome']),
  having('action', ['event']),
  (row) => (row.has('name') ? undefined : rowFingerprint(row, ['event', 'state'])),
];

/** Maps the index of each row in `after` to its index in `before`, if it was there. */
function pairRows(before: Normalized[], after: Normalized[]): Map<number, number> {
  const pairs = new Map<number, number>();
  const unpaired = new Map(before.entries());
  for (const keyOf of MATCH_KEYS) {
    const candidates = Map.groupBy([...unpaired.keys()].reverse(), (index) => keyOf(before[index]!));
    candidates.delete(undefined);
    for (const [index, row] of after.entries()) {
      const earlier = pairs.has(index) ? undefined : candidates.get(keyOf(row))?.pop();
      if (earlier === undefined) continue;
      pairs.set(index, earlier);
      unpaired.delete(earlier);
    }
  }
  return pairs;
}

/** The smallest set of rows whose moving explains the new order, by their old indexes. */
function movedRows(pairs: Map<number, number>): Set<number> {
  const order = [...pairs].sort(([a], [b]) => a - b).map(([, earlier]) => earlier);
  const sorted = order.toSorted((a, b) => a - b);
  const changes = diffArrays(sorted, order);
  return new Set(changes.flatMap(({ added, value }) => (added ? value : [])));
}

/** A table and, if it is published, the stored scripts that were pinned for it. */
interface DiffOperand {
  source: unknown;
  uses?: SharedScript[];
}

const SCRIPT_KEY = /^(?:script|condition|action|compensate|at|use\/.*)$/;
/** Past this many changed lines a text counts as replaced whole, which keeps the time linear. */
const MAX_EDITS = 1000;

function linesOf(value: Json | undefined): string[] {
  if (value === undefined) return [];
  return (typeof value === 'string' ? value : sortedJson(value, 2)).split('\n');
}

function changedLines(before: string[], after: string[]): string[] {
  const [old, now] = [before, after].map((lines) => lines.map((line) => `${line}\n`).join(''));
  const patch = structuredPatch('', '', old!, now!, '', '', { context: 2, maxEditLength: MAX_EDITS });
  if (!patch) return [...before.map((line) => `-${line}`), ...after.map((line) => `+${line}`)];
  return patch.hunks.flatMap(({ newStart, lines }) => (newStart > 1 ? [`@ line ${newStart}`, ...lines] : lines));
}

function keyChanges(before: Normalized = new Map(), after: Normalized = new Map()): KeyChange[] {
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((key) => {
    const [from, to] = [before.get(key), after.get(key)];
    if (fingerprint(key, from) === fingerprint(key, to)) return [];
    const isText = SCRIPT_KEY.test(key) || isObject(from) || isObject(to);
    return { key, from, to, ...(isText && { lines: changedLines(linesOf(from), linesOf(to)) }) };
  });
}

function rowChanges(before: Normalized[], after: Normalized[]): RowChange[] {
  const pairs = pairRows(before, after);
  const [kept, moved] = [new Set(pairs.values()), movedRows(pairs)];
  const about = (row: Normalized) => ({
    name: row.get('name') as string | undefined,
    event: row.get('event') as string,
    states: (row.get('state') ?? []) as string[],
  });
  const removed = before.flatMap((row, index): RowChange[] =>
    kept.has(index) ? [] : [{ kind: 'removed', ...about(row), from: index + 1, moved: false, keys: keyChanges(row) }],
  );
  const others = after.flatMap((row, index): RowChange[] => {
    const earlier = pairs.get(index);
    const place = { ...about(row), to: index + 1 };
    if (earlier === undefined) return [{ kind: 'added', ...place, moved: false, keys: keyChanges(undefined, row) }];
    const keys = keyChanges(before[earlier], row);
    if (keys.length === 0 && !moved.has(earlier)) return [];
    return [{ kind: keys.length ? 'changed' : 'moved', ...place, from: earlier + 1, moved: moved.has(earlier), keys }];
  });
  return [...removed, ...others];
}

function statesOnlyIn(rows: Row[], others: Row[]): string[] {
  const known = new Set(new StateGraph(others).states);
  return new StateGraph(rows).states.filter((state) => !known.has(state));
}

/** Compares two versions of a table, ignoring differences of spelling that do not change what it does. */
export function diffTables(from: DiffOperand, to: DiffOperand): TableDiff {
  const [before, after] = [readableTable(from.source), readableTable(to.source)];
  // A file has no pinned scripts to compare.
  const [usedBefore, usedAfter] = from.uses && to.uses ? [from.uses, to.uses] : [[], []];
  const keys = keyChanges(normalizeTable(before.source, usedBefore), normalizeTable(after.source, usedAfter));
  const rows = rowChanges(before.source.rows.map(normalizeRow), after.source.rows.map(normalizeRow));
  return {
    same: keys.length + rows.length === 0,
    states: { gained: statesOnlyIn(after.rows, before.rows), lost: statesOnlyIn(before.rows, after.rows) },
    keys,
    rows,
  };
}
