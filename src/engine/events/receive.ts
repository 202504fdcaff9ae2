import type { Row } from '../../model/table.ts';
import { sameChoice } from '../requests/terms.ts';
import { whyNotNamed } from '../rights.ts';
import { Rows } from '../rows.ts';
import type { Received } from '../scope.ts';
import type { Turn } from '../turn.ts';

function whyOtherOutcome({ outcome: wanted }: Row, { outcome }: Received): string | undefined {
  if (wanted === undefined || (outcome !== null && sameChoice(wanted, outcome))) return undefined;
  return `it waits for the outcome ${wanted}`;
}

/** Raises onReceive. With no row for it, an answer or other mail is recorded all the same. */
export async function receive(turn: Turn, received: Received): Promise<void> {
  const { item } = turn;
  const { table } = turn.situation;
  if (!table) return;
  const rows = new Rows(turn, table, { received });
  const row = await rows.choose(
    table.rowsFor('onReceive', item.state),
    (one) => whyOtherOutcome(one, received),
    (one) => whyNotNamed(one, turn.actor, item),
  );
  if (row) return rows.fire(row);
  if (received.outcome === null || !item.request) return;
  const request = item.request.id;
  turn.report('outcome', request, `No row takes the outcome "${received.outcome}" in state ${item.state}.`, {
    event: { type: 'outcome', itemId: item.id, request, enteredAt: item.enteredAt },
  });
}

/** Raises onReceive for mail that makes no choice. */
export const receiveMail = (turn: Turn, from: string | null, text: string): Promise<void> =>
  receive(turn, { from, text, via: 'mail', choice: null, comment: null, outcome: null });
