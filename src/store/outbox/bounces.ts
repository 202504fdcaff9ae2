import { isoText, page, query, type Db, type Page, type PageQuery } from '../sql.ts';
import { OUTBOX_COLUMNS, type OutboxMessage } from './outbox.ts';

export interface Bounce {
  id: string;
  outboxId: string;
  failures: { recipient: string | null; reason: string }[];
  at: string;
}

const TAKE = `
  WITH claimed AS (
    UPDATE outbox q SET claim = ? WHERE id = ANY (ARRAY(
      SELECT id FROM outbox WHERE id = ANY (ARRAY(SELECT outbox_id FROM bounces)) AND status <> 'sending'
      ORDER BY id LIMIT 100 FOR UPDATE SKIP LOCKED))
    RETURNING q.id, q.claim, ${OUTBOX_COLUMNS}),
  taken AS (DELETE FROM bounces WHERE outbox_id = ANY (ARRAY(SELECT id FROM claimed)) RETURNING *)
  SELECT claimed.*, (
    SELECT coalesce(json_agg(json_build_object('failures', failures, 'at', at) ORDER BY id), '[]')
    FROM taken WHERE outbox_id = claimed.id) AS bounces
  FROM claimed`;

export type Bounced = OutboxMessage & { claim: string; bounces: Pick<Bounce, 'failures' | 'at'>[] };

/** Takes the waiting reports, with their messages. Those about mail that is still being sent stay for later. */
export const takeBounces = (trx: Db, claim: string): Promise<Bounced[]> => query(trx, TAKE, [claim]);

/** An address that gets no mail but alerts. If the entry was added automatically, only mail from sets is stopped. */
export interface StoredSuppression {
  address: string;
  reason: string;
  /** This is null if the entry was added automatically, because a server said that there is no such mailbox. */
  addedBy: string | null;
  at: string;
}

const COLUMNS = `address, reason, added_by AS "addedBy", ${isoText('at')} AS at`;

export function listSuppressions(db: Db, filter: { q?: string } & PageQuery): Promise<Page<StoredSuppression>> {
  const rows = db('suppressions').select(db.raw(COLUMNS));
  if (filter.q) rows.whereRaw('strpos(address, ?) > 0', [filter.q]);
  return page(rows, filter, ['address', 'asc']);
}

export async function saveSuppression(db: Db, { addedBy, ...entry }: StoredSuppression): Promise<void> {
  await db('suppressions')
    .insert({ ...entry, added_by: addedBy })
    .onConflict('address')
    .merge();
}

/** Returns whether the address was on the list. */
export const removeSuppression = async (db: Db, address: string): Promise<boolean> =>
  (await db('suppressions').where({ address }).delete()) > 0;
