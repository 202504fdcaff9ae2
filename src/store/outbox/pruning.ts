import { NIL } from 'uuid';
import { query, queryByIndex, type Db } from '../sql.ts';

const BATCH_SIZE = 500;

/**
 * What failed is finished once its incident is closed. Mail to a suppressed address may have raised none, so it stays,
 * unless it only told of something that is kept.
 */
const IS_FINISHED = `(status IN ('sent', 'cancelled') OR status = 'failed'
  AND NOT EXISTS (SELECT FROM incidents WHERE cause = 'delivery ' || o.lane AND status IN ('open', 'running'))
  AND (NOT attempts @> '[{"recipients": [{"status": "suppressed"}]}]'
    OR letter->>'kind' = 'alert' OR letter->'refuses' IS NOT NULL))`;

/**
 * An item's mail is its thread, and its reply tokens are the ids of these rows, so it always stays. Notices name their
 * digest, which has their attempts. A bounce, an open incident or an endpoint that is behind may yet look a message up.
 */
const IS_UNNEEDED = `
  (item_id IS NULL OR lane LIKE 'webhook:%' AND NOT EXISTS (SELECT FROM legal_holds h WHERE h.item_id = o.item_id))
  AND extras->'isDigest' IS NULL
  AND id <> ALL (ARRAY(SELECT outbox_id FROM bounces))
  AND NOT EXISTS (SELECT FROM returned_mail WHERE outbox_id = o.id)
  AND NOT EXISTS (
    SELECT FROM incidents WHERE cause IN ('delivery ' || o.id, 'filing ' || o.id) AND status IN ('open', 'running'))
  AND NOT EXISTS (SELECT FROM mail_events WHERE outbox_id = o.id AND seq > (SELECT min(mail_seq) FROM subscriptions))`;

const PRUNE_MESSAGES = `
  WITH page AS (SELECT id, created_at FROM outbox WHERE id > :after ORDER BY id LIMIT ${BATCH_SIZE}),
  gone AS (
    DELETE FROM outbox o WHERE id = ANY (ARRAY(SELECT id FROM page)) AND coalesce(tried_at, created_at) < :before
      AND ${IS_FINISHED} AND ${IS_UNNEEDED}
    RETURNING id),
  released AS (DELETE FROM item_bodies WHERE item_id = ANY (ARRAY(SELECT id FROM gone)))
  SELECT max(id::text) AS last FROM page HAVING count(*) = ${BATCH_SIZE} AND min(created_at) < :before`;

/** The newest event stays, since it marks the current position. So do those that a webhook has yet to be told of. */
const PRUNE_EVENTS = `
  DELETE FROM mail_events WHERE seq = ANY (ARRAY(SELECT seq FROM mail_events ORDER BY seq LIMIT ${BATCH_SIZE}))
    AND at < ? AND seq < (SELECT max(seq) FROM mail_events) AND seq <= ALL (SELECT mail_seq FROM subscriptions)
  RETURNING seq`;

/** Removes the messages and events that were finished before some time. It yields after each batch. */
export async function* pruneOutbox(db: Db, before: Date): AsyncGenerator<void> {
  for (let after: string | undefined = NIL; after; yield) {
    const rows: { last: string }[] = await queryByIndex(db, PRUNE_MESSAGES, { after, before });
    after = rows[0]?.last;
  }
  while ((await query(db, PRUNE_EVENTS, [before])).length > 0) yield;
}
