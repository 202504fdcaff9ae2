import type { Letter } from '../../model/letter.ts';
import { closeIncidents } from '../operations/incidents.ts';
import { matching, NEW_CYCLE, type OutboxFilter, type OutboxStatus } from './outbox.ts';
import { query, type Db } from '../sql.ts';

const UNCLAIMED = 'claim = NULL, leased_until = NULL';

/** Each may name the time as `now`. */
const CHANGES = {
  hold: `status = 'held', send_at = due_at, due_at = NULL, ${UNCLAIMED}`,
  release: `status = 'queued', due_at = greatest(send_at, now)`,
  hurry: `status = 'queued', due_at = least(due_at, now)`,
  cancel: `status = 'cancelled', due_at = NULL, ${UNCLAIMED}`,
  resend: `status = 'queued', due_at = now, ${NEW_CYCLE}, ${UNCLAIMED}`,
  resendToAll: 'fresh_start = jsonb_array_length(attempts)',
  holdOnReturn: `wanted = coalesce(wanted, 'held')`,
  cancelOnReturn: `wanted = 'cancelled'`,
  releaseOnReturn: `wanted = nullif(wanted, 'held')`,
};
export type Change = keyof typeof CHANGES;

/** Erasure leaves a notice no recipients, and a request no sheet. */
const HAS_CONTENT = `coalesce(letter->>'sheet' <> '', EXISTS (SELECT recipients_of(letter)))`;

/** In order of id, as a commit locks them. A notice in a digest goes where the digest goes. */
export function lockForSteering(
  trx: Db,
  filter: OutboxFilter,
  statuses: OutboxStatus[],
  limit: number,
): Promise<{ id: string; status: OutboxStatus }[]> {
  const rows = matching(trx('outbox').select('id', 'status'), filter).whereIn('status', statuses);
  rows.whereNull('digest_id').whereRaw(`(item_id IS NULL OR ${HAS_CONTENT})`);
  return rows.orderBy('id').limit(limit).forUpdate();
}

export async function changeOutgoing(trx: Db, change: Change, ids: string[], now: Date): Promise<void> {
  if (ids.length === 0) return;
  const sql = `UPDATE outbox SET ${CHANGES[change]} FROM (SELECT ?::timestamptz AS now) clock WHERE id = ANY (?::uuid[])`;
  await query(trx, sql, [now, ids]);
}

export async function replaceLetter(trx: Db, id: string, letter: Letter<string>): Promise<void> {
  await trx('outbox')
    .where({ id })
    .update({ letter: JSON.stringify(letter) });
}

/** `what`: the id of a mail, or the lane of a webhook's calls. */
export const deliveryCause = (what: string): string => `delivery ${what}`;

export async function closeDeliveryIncidents(trx: Db, ids: string[], status: 'retried' | 'dismissed'): Promise<void> {
  const mended = await query<{ lane: string }>(
    trx,
    `SELECT lane FROM outbox WHERE id = ANY (?::uuid[]) AND lane LIKE 'webhook:%'
     EXCEPT SELECT lane FROM outbox WHERE status = 'failed' AND letter->>'kind' = 'webhook'`,
    [ids],
  );
  await closeIncidents(trx, [...ids, ...mended.map(({ lane }) => lane)].map(deliveryCause), status);
}
