import type { TimerEvent } from '../../model/event.ts';
import type { Problem } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { pairTimerRows } from './migrate.ts';
import { RowRunner } from '../rows.ts';
import type { Table } from '../table/compile.ts';
import { takeDueTimer } from '../timers.ts';
import type { EventContext } from '../context.ts';

type Retry = NonNullable<TimerEvent['again']>;

/** After a migration, the index means a row of the former table. */
function rowToRetry({ item, input: { formerTable } }: EventContext, table: Table, again: Retry): Row | undefined {
  if (again.enteredAt !== item.enteredAt) return undefined;
  if (!formerTable || !again.under) return table.rows[again.row];
  return pairTimerRows({ table: formerTable, state: again.under.state }, { table, state: item.state }).get(again.row);
}

function takeRow(ctx: EventContext, { again }: TimerEvent): Row | undefined {
  const { table } = ctx.input;
  if (!table || ctx.item.deleted) return undefined;
  const row = again ? rowToRetry(ctx, table, again) : takeDueTimer(ctx, table);
  ctx.entry.details.timer = row?.index;
  return row;
}

/** Fires the earliest timer that is due. If another is due too, the item gets another timer event. */
export async function fireTimer(ctx: EventContext, event: TimerEvent): Promise<void> {
  const { table } = ctx.input;
  const row = takeRow(ctx, event);
  if (!row || !table) return ctx.ignore('The item has moved on, and the timer with it.');
  const rows = new RowRunner(ctx, table, {});
  if (await rows.choose([row])) return rows.fire(row);
  ctx.ignore(`The timer of row "${row.label}" lapsed, since its condition is false.`);
}

/** Raises an incident. The timer moves on all the same, or else it would fail again at once, and for ever. */
export function timerFailed(ctx: EventContext, failed: TimerEvent, { detail }: Problem): void {
  const row = takeRow(ctx, failed);
  const { id: itemId, enteredAt, workflow, state } = ctx.item;
  if (!row || !workflow) return;
  ctx.entry.row = row.label;
  const again = { row: row.index, enteredAt, under: { workflow, state } };
  const cause = `${workflow.version} ${row.index} ${enteredAt}`;
  const event = { type: 'timer', itemId, again } as const;
  ctx.report('timer', cause, `The timer of row "${row.label}" failed. ${detail}`, { event });
}
