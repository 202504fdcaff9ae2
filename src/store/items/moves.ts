import { query, type Db } from '../sql.ts';

const WHERE_NOW = `
  WITH RECURSIVE stops AS (
    SELECT id, deleted, (doc->'movedTo'->>'itemId')::uuid AS next FROM items WHERE id = ?
    UNION ALL
    SELECT i.id, i.deleted, (i.doc->'movedTo'->>'itemId')::uuid FROM stops JOIN items i ON i.id = stops.next)
  SELECT id FROM stops WHERE NOT deleted`;

/** This item or, if it was moved, the one that it has become. Nothing if that was deleted. */
export async function whereNow(db: Db, id: string): Promise<string | undefined> {
  return (await query<{ id: string }>(db, WHERE_NOW, [id], 'where-now'))[0]?.id;
}
