import type { Allowance, Event, MigrateEvent } from '../../model/event.ts';
import type { Item } from '../../model/item.ts';
import { own } from '../../model/json.ts';
import { Refusal } from '../../model/problem.ts';
import type { WorkflowRef } from '../../model/table.ts';
import type { EventContext } from '../context.ts';
import { closeRequest } from '../requests/open.ts';
import { isAdmin } from '../rights.ts';
import { checkFields, RowRunner } from '../rows.ts';
import type { Table } from '../table/compile.ts';
import { takesOutcome } from '../table/rows.ts';
import { carryTimers, noteDueTimers, type TableState } from './migrate-timers.ts';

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
