import { OUTBOX_COLUMNS, type OutboxMessage } from './outbox.ts';
import { query, type Db } from '../sql.ts';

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
