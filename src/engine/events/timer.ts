import type { TimerEvent } from '../../model/event.ts';
import type { Problem } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { pairTimerRows } from './migrate-timers.ts';
import { Rows } from '../rows.ts';
import type { Table } from '../table/compile.ts';
import { takeDueTimer } from '../timers.ts';
import type { Turn } from '../context.ts';

type Retry = NonNullable<TimerEvent['again']>;

/** After a migration, the index means a row of the former table. */
function rowToRetry({ item, situation: { formerTable } }: Turn, table: Table, again: Retry): Row | undefined {
  if (again.enteredAt !== item.enteredAt) return undefined;
  if (!formerTable || !again.under) return table.rows[again.row];
  return pairTimerRows({ table: formerTable, state: again.under.state }, { table, state: item.state }).get(again.row);
}

function takeRow(turn: Turn, { again }: TimerEvent): Row | undefined {
  const { table } = turn.situation;
  if (!table || turn.item.deleted) return undefined;
  const row = again ? rowToRetry(turn, table, again) : takeDueTimer(turn, table);
  turn.entry.details.timer = row?.index;
  return row;
}

/** Fires the earliest timer that is due. Any other that is due wakes the item again. */
export async function wake(turn: Turn, event: TimerEvent): Promise<void> {
  const { table } = turn.situation;
  const row = takeRow(turn, event);
  if (!row || !table) return turn.ignore('The item has moved on, and the timer with it.');
  const rows = new Rows(turn, table, {});
  if (await rows.choose([row])) return rows.fire(row);
  turn.ignore(`The timer of row "${row.label}" lapsed, since its condition is false.`);
}

/** The timer moves on all the same, or it would fail again at once, and for ever. */
export function timerFailed(turn: Turn, event: TimerEvent, { detail }: Problem): void {
  const row = takeRow(turn, event);
  const { id: itemId, enteredAt, workflow, state } = turn.item;
  if (!row || !workflow) return;
  turn.entry.row = row.label;
  turn.report(
    'timer',
    `${workflow.version} ${row.index} ${enteredAt}`,
    `The timer of row "${row.label}" failed. ${detail}`,
    {
      event: { type: 'timer', itemId, again: { row: row.index, enteredAt, under: { workflow, state } } },
    },
  );
}
