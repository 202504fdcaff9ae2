import { NIL } from 'uuid';
import { query, type Db } from './sql.ts';

const AT_ONCE = 500;

/** An item's mail is part of its thread, and goes when that is erased. A digest holds no words, and notices name it. */
const PRUNE_MESSAGES = `
  WITH page AS (SELECT id, created_at FROM outbox WHERE id > :after ORDER BY id LIMIT ${AT_ONCE}),
  gone AS (
    DELETE FROM outbox WHERE id = ANY (ARRAY(SELECT id FROM page)) AND status IN ('sent', 'cancelled')
      AND coalesce(tried_at, created_at) < :before AND (item_id IS NULL OR lane LIKE 'webhook:%')
      AND extras->'isDigest' IS NULL AND id <> ALL (ARRAY(SELECT outbox_id FROM bounces))
    RETURNING id),
  unheld AS (DELETE FROM item_bodies WHERE item_id = ANY (ARRAY(SELECT id FROM gone)))
  SELECT max(id::text) AS last FROM page HAVING count(*) = ${AT_ONCE} AND min(created_at) < :before`;

/** The newest stays, since it says how far the record has come. So do those that an endpoint has yet to hear of. */
const PRUNE_EVENTS = `
  DELETE FROM mail_events WHERE seq = ANY (ARRAY(SELECT seq FROM mail_events ORDER BY seq LIMIT ${AT_ONCE}))
    AND at < ? AND seq < (SELECT max(seq) FROM mail_events) AND seq <= ALL (SELECT mail_seq FROM subscriptions)
  RETURNING seq`;

/** Removes what was over and done with before some time. It pauses after each portion. */
export async function* pruneOutbox(db: Db, before: Date): AsyncGenerator<void> {
  for (let after: string | undefined = NIL; after; yield) {
    const { rows }: { rows: { last: string }[] } = await db.raw(PRUNE_MESSAGES, { after, before });
    after = rows[0]?.last;
  }
  while ((await query(db, PRUNE_EVENTS, [before])).length > 0) yield;
}
