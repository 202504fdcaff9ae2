import type { Table } from '../../engine/table/compile.ts';
import type { Entry } from '../../model/audit.ts';
import { ROW_EVENTS, type Row } from '../../model/table.ts';

/**
 * An audit entry knows rows by their labels, which need not be unique. Only onChange rows are asked for by label,
 * so any other can be given a label of its own.
 */
export function labelApart({ rows }: Table): void {
  const counts = new Map<string, number>();
  for (const { label } of rows) counts.set(label, (counts.get(label) ?? 0) + 1);
  for (const row of rows) {
    if (row.event !== 'onChange' && counts.get(row.label)! > 1) row.label += ` (row ${row.index + 1})`;
  }
}

/** The rows that an entry shows to have fired. One that called `fail()` did its job, and one that broke did not. */
export function rowsFired(table: Table, { event, row, from, result, details }: Entry): Row[] {
  const rowEvent = ROW_EVENTS.find((one) => one === event);
  if (!rowEvent || row === null || (result !== 'applied' && details.code !== 'refused')) return [];
  const candidates = table.rowsFor(rowEvent, from);
  const chosen = candidates.slice(details.tried?.length).find(({ label }) => label === row);
  const ran = new Set(details.ran);
  if (!chosen || ran.size === 0) return chosen ? [chosen] : [];
  const around = [...table.rowsFor('onExit', from), ...table.rowsFor('onEnter', chosen.newState ?? null)];
  return [chosen, ...around.filter(({ label }) => ran.has(label))];
}
