import { Type, type Static } from 'typebox';
import { pendingOf } from '../../engine/requests/view.ts';
import type { Table } from '../../engine/table/compile.ts';
import type { ItemSummary } from '../../model/item.ts';

const Text = Type.String();

export const TimerView = Type.Object({
  number: Type.Integer({ description: "Its row's place in the table, from 1." }),
  row: Text,
  dueAt: Text,
  newState: Type.Optional(Text),
});
export type TimerView = Static<typeof TimerView>;

/** The timers that are running, soonest first. */
export function timersOf(item: Pick<ItemSummary, 'timers'> | null | undefined, table: Table | undefined): TimerView[] {
  const running = (item?.timers ?? []).flatMap(({ row: index, dueAt }) => {
    const row = table?.rows[index];
    return row && dueAt !== null ? { row, dueAt } : [];
  });
  return running
    .sort((a, b) => a.dueAt - b.dueAt || a.row.index - b.row.index)
    .map(({ row: { index, label, newState }, dueAt }) => ({
      number: index + 1,
      row: label,
      dueAt: new Date(dueAt).toISOString(),
      newState,
    }));
}

/** Whose answers and which timers an item is waiting for. */
export const waitingOf = (item: ItemSummary, table: Table | undefined): { people: string[]; timers: TimerView[] } => ({
  people: item.request?.status === 'open' ? pendingOf(item.request) : [],
  timers: timersOf(item, table),
});
