import type { TimerEvent } from '../../model/event.ts';
import type { Problem } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { Rows } from '../rows.ts';
import { takeDueTimer } from '../timers.ts';
import type { Turn } from '../turn.ts';

function takeRow(turn: Turn, { again }: TimerEvent): Row | undefined {
  const { table } = turn.situation;
  if (!table || turn.item.deleted) return undefined;
  if (!again) return takeDueTimer(turn, table);
  return again.enteredAt === turn.item.enteredAt ? table.rows[again.row] : undefined;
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
  if (!row) return;
  const { id: itemId, enteredAt } = turn.item;
  turn.entry.row = row.label;
  turn.report('timer', `${row.index} ${enteredAt}`, `The timer of row "${row.label}" failed. ${detail}`, {
    event: { type: 'timer', itemId, again: { row: row.index, enteredAt } },
  });
}
