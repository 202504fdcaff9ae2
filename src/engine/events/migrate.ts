import type { Allowance, Event, MigrateEvent } from '../../model/event.ts';
import type { Item, Timer } from '../../model/item.ts';
import { own } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import type { Row, WorkflowRef } from '../../model/table.ts';
import type { EventContext } from '../context.ts';
import { nextOccurrence } from '../duration.ts';
import { closeRequest } from '../requests/open.ts';
import { isAdmin } from '../rights.ts';
import { checkFields, RowRunner } from '../rows.ts';
import type { Table } from '../table/compile.ts';
import { takesOutcome } from '../table/rows.ts';
import { scheduleOf, timerSince } from '../timers.ts';

/** A state in one version of a table. */
interface TableState {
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
function carryTimers(ctx: EventContext, old: TableState, next: TableState): void {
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
function noteDueTimers(ctx: EventContext, table: Table): void {
  for (const { row: index, dueAt } of ctx.item.timers) {
    const row = table.rows[index];
    if (!row || dueAt === null || dueAt > ctx.input.now) continue;
    ctx.note(`The timer of row "${row.label}" is due at once${row.newState ? `, and leads to ${row.newState}` : ''}.`);
  }
}

/** The version that an event needs besides the one that decides it. */
export function formerWorkflowOf(event: Event, item: Item | null): WorkflowRef | undefined {
  if (event.type === 'migrate') return item?.workflow ?? undefined;
  const failedUnder = event.type === 'timer' ? event.again?.under?.workflow : undefined;
  return failedUnder?.version === item?.workflow?.version ? undefined : failedUnder;
}

const hasState = (table: Table, state: string | null): boolean => table.rows.some((row) => row.newState === state);

/** One item on its way from one version to another. */
interface Migration {
  ctx: EventContext;
  event: MigrateEvent;
  old: TableState;
  next: TableState;
  /** It goes to another step of the work, and not to the same step under a new name. */
  moves: boolean;
}

function requireAllowance({ event }: Migration, allowance: Allowance, fact: string): void {
  if (!event.allow.includes(allowance)) throw new Refusal('conflict', `${fact} Allow "${allowance}" to go ahead.`);
}

function migrateOpenness(migration: Migration, open: boolean): void {
  const { ctx, next } = migration;
  if (open === ctx.item.open) return;
  const fact = open
    ? `The work was over, and ${next.state} is no final state.`
    : `${next.state} is a final state, so the migration ends the work.`;
  requireAllowance(migration, open ? 'reopen' : 'finish', fact);
  ctx.note(fact);
  ctx.item.open = open;
  if (!open) close(ctx);
}

function close(ctx: EventContext): void {
  if (ctx.item.request?.status === 'open') ctx.note('The open request is closed, with no outcome.');
  closeRequest(ctx);
}

/** A request that stays open keeps its id, and with it its tokens and answers. */
function migrateRequest(migration: Migration): void {
  const { ctx, event, old, next, moves } = migration;
  const { request } = ctx.item;
  if (request?.status !== 'open') return;
  // Which rows of the new version would ask is worked out when an edit needs it.
  request.occasion = moves ? undefined : request.occasion && { ...request.occasion, scripts: undefined };
  request.escalations = undefined;
  const { choices } = request.terms;
  const takes = ({ table, state }: TableState, choice: string) => takesOutcome(table.rowsFor, state, choice);
  const untaken = choices.filter((choice) => !takes(next, choice));
  if (untaken.length === choices.length && choices.some((choice) => takes(old, choice))) {
    const fact = `It has an open request, and no row takes an outcome in ${next.state}.`;
    requireAllowance(migration, 'close-request', fact);
    return close(ctx);
  }
  if (moves) {
    if (event.allow.includes('close-request') && !event.allow.includes('move-request')) return close(ctx);
    const fact = `The request that was made in ${old.state} stays open, and its answers then decide ${next.state}.`;
    requireAllowance(migration, 'move-request', fact);
    ctx.note(fact);
  }
  if (untaken.length) ctx.note(`No row takes the outcome ${untaken.join(' or ')} in ${next.state}.`);
}

/** Changes the item's state, with a note, so that nobody who reads the audit trail takes a state map for a decision. */
function enterState({ ctx, event, old, next, moves }: Migration): void {
  if (old.state === next.state) return;
  const how = moves ? `MOVED the item from ${old.state} to` : `renamed the state ${old.state} to`;
  ctx.note(`A state map of ${event.actor.email} ${how} ${next.state}. No row and no answer decided this.`);
  ctx.item.state = next.state;
  if (!moves) return;
  // This keeps an outcome or a timer that failed in the old state from being retried in the new one.
  ctx.item.enteredAt = ctx.item.version + 1;
  ctx.item.stateSince = ctx.at;
  if (next.table.rowsFor('onEnter', next.state).length) ctx.note(`The onEnter rows of ${next.state} do not run.`);
}

/** Puts an item on another version of its table. No row fires, so nobody is asked twice; only `at` expressions run. */
export async function migrate(ctx: EventContext, event: MigrateEvent): Promise<void> {
  const { item, entry } = ctx;
  const { table, formerTable } = ctx.input;
  const { to, states, reason } = event;
  if (!isAdmin(event.actor)) throw new Refusal('forbidden', 'Only administrators can migrate an item.');
  if (!table || !formerTable || item.state === null || item.workflow?.name !== to.name) {
    throw new Refusal('conflict', `The item is not on the table ${to.name}.`);
  }
  if (item.workflow.version === to.version) return ctx.ignore(`The item is already on version ${to.version}.`);

  const old = { table: formerTable, state: item.state };
  const next = { table, state: own(states, item.state) ?? item.state };
  if (!hasState(table, next.state)) {
    throw new Refusal('conflict', `Version ${to.version} has no state ${next.state}. Map it to one that it has.`);
  }
  const rows = new RowRunner(ctx, table, {});
  checkFields(ctx, table);

  const moves = old.state !== next.state && (hasState(table, old.state) || hasState(formerTable, next.state));
  const migration = { ctx, event, old, next, moves };
  enterState(migration);
  migrateOpenness(migration, !table.final.has(next.state));
  migrateRequest(migration);

  entry.result = 'applied';
  entry.details.migrated = { from: item.workflow.version, to: to.version };
  entry.details.comment = reason;
  entry.details.workflow = item.workflow = to;

  carryTimers(ctx, old, next);
  if (!event.withoutScripts) await rows.setAtTimers(next.state);
  else if (table.rowsFor('onTimer', next.state).some((row) => row.at !== undefined)) {
    ctx.note('Its "at" rows are privileged scripts, so their dates are not known before it is applied.');
  }
  noteDueTimers(ctx, table);
}
