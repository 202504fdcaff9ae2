import { query, type Db } from '../sql.ts';

const RECEIVED = `
  SELECT m.id, m.doc->>'at' AS at, m.doc->>'from' AS "from", (SELECT raw_hash FROM inbox WHERE id = m.id) AS "rawHash"
  FROM messages m WHERE item_id = ?`;

/** The mail that reached an item. */
export const receivedBy = (db: Db, itemId: string) =>
  query<{ id: string; at: string; from: string | null; rawHash: string }>(db, RECEIVED, [itemId], 'received-by');

const REWRITTEN = `
  SELECT FROM audit WHERE chain = ? AND position > 1 AND result = 'applied'
    AND jsonb_exists_any(details::jsonb->'changes', '{subject,text,html,attachments}') LIMIT 1`;

/** Whether more than an item's fields has changed since it was made. */
export const wasRewritten = async (db: Db, itemId: string): Promise<boolean> =>
  (await query(db, REWRITTEN, [itemId])).length > 0;
