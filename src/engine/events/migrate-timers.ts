import type { Timer } from '../../model/item.ts';
import type { Row } from '../../model/table.ts';
import type { EventContext } from '../context.ts';
import type { Table } from '../table/compile.ts';
import { nextOccurrence } from '../time/duration.ts';
import { scheduleOf, timerSince } from '../timers.ts';

/** A state in one version of a table. */
export interface TableState {
  table: Table;
  state: string | null;
}

const when = ({ after, every, at }: Row) => [after, every, at];
const what = ({ action, newState }: Row) => [action, newState];
const isDated = (row: Row) => row.at !== undefined;

/**
 * The ways to recognise a timer in a new version, surest first. A weak rule never pairs two rows that both have names.
 */
const MATCH_RULES: { of: (row: Row) => unknown[] | undefined; isWeak?: true }[] = [
  { of: (row) => [row.name, when(row), what(row), row.condition] },
  { of: (row) => (row.name === undefined ? undefined : [row.name, when(row)]) },
  { of: (row) => (row.name === undefined ? undefined : [row.name]) },
  { of: (row) => [when(row), what(row), row.condition] },
  { of: (row) => [when(row), row.action], isWeak: true },
  { of: (row) => [what(row), row.every === undefined], isWeak: true },
  { of: (row) => [when(row), row.newState], isWeak: true },
];

function pairAmong(pairs: Map<number, Row>, old: readonly Row[], next: readonly Row[]): void {
  for (const { of, isWeak } of MATCH_RULES) {
    const keyOf = (row: Row) => of(row) && JSON.stringify([isDated(row), of(row)]);
    const taken = new Set(pairs.values());
    const free = new Map<string | undefined, Set<Row>>();
    for (const row of next) {
      const key = keyOf(row);
      if (key && !taken.has(row)) free.getOrInsert(key, new Set()).add(row);
    }
    for (const row of old.filter(({ index }) => !pairs.has(index))) {
      const alike = free.get(keyOf(row));
      const match = alike?.values().find(({ name }) => !isWeak || row.name === undefined || name === undefined);
      if (match && alike?.delete(match)) pairs.set(row.index, match);
    }
  }
}

/**
 * What became of each timer row, by its old index. `at` rows are followed in other states too, since an item
 * remembers the dates that they have fired for.
 */
export function pairTimerRows(old: TableState, next: TableState): Map<number, Row> {
  const pairs = new Map<number, Row>();
  pairAmong(pairs, old.table.rowsFor('onTimer', old.state), next.table.rowsFor('onTimer', next.state));
  pairAmong(pairs, old.table.rows.filter(isDated), next.table.rows.filter(isDated));
  return pairs;
}

/** The time that has passed counts towards the new duration. An `after` row that has fired has no timer left. */
function carried(timer: Timer | undefined, row: Row, table: Table, now: number): Timer | undefined {
  if (!timer) return row.every === undefined ? undefined : timerSince(now, row, table);
  if (timer.since === undefined) return { ...timer, row: row.index };
  const fresh = timerSince(timer.since, row, table);
  if (timer.first === undefined) return fresh;
  if (row.every === undefined) return undefined;
  // An occurrence that was due, and has yet to fire, is not lost.
  const after = Math.min(now, (timer.dueAt ?? Infinity) - 1);
  const dueAt = nextOccurrence(scheduleOf(timer.since, row), after, table.calendar);
  return { ...fresh, dueAt, first: fresh.dueAt };
}

/**
 * Gives the item the timers of its new version. `at` rows keep only the dates that they have fired for, so the caller
 * must then set them.
 */
export function carryTimers(ctx: EventContext, old: TableState, next: TableState): void {
  const { item, input } = ctx;
  const pairs = pairTimerRows(old, next);
  const rows = next.table.rowsFor('onTimer', next.state);
  const timers = new Map(item.timers.map((timer) => [timer.row, timer]));
  const formerIndexes = new Map(Array.from(pairs, ([index, row]) => [row, index]));

  item.timers = [];
  for (const { row: index, dueAt, fired } of timers.values()) {
    const match = pairs.get(index);
    if (match && fired) item.timers.push({ row: match.index, dueAt: null, fired });
    if (dueAt === null || (match && rows.includes(match))) continue;
    ctx.note(`The timer of row "${old.table.rows[index]?.label}" has no successor, and is cancelled.`);
  }
  for (const row of rows.filter(({ at }) => at === undefined)) {
    const index = formerIndexes.get(row);
    if (index === undefined) ctx.note(`The timer of row "${row.label}" is new, and counts from the migration.`);
    const timer =
      index === undefined
        ? timerSince(input.now, row, next.table)
        : carried(timers.get(index), row, next.table, input.now);
    if (timer) item.timers.push(timer);
  }
}

/** A shorter duration or a past date may move many items at once, so a dry run must show it. */
export function noteDueTimers(ctx: EventContext, table: Table): void {
  for (const { row: index, dueAt } of ctx.item.timers) {
    const row = table.rows[index];
    if (!row || dueAt === null || dueAt > ctx.input.now) continue;
    ctx.note(`The timer of row "${row.label}" is due at once${row.newState ? `, and leads to ${row.newState}` : ''}.`);
  }
}
