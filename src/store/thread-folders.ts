import { query, type Db } from './sql.ts';

/** The folders of the items that are named, or that hold one of these messages. */
export async function foldersCited(db: Db, cited: { itemIds: string[]; messageIds: string[] }): Promise<string[]> {
  const rows = await query<{ folder: string }>(
    db,
    `SELECT DISTINCT folder FROM items
     WHERE id = ANY (?::uuid[] || ARRAY(SELECT item_id FROM messages WHERE message_id = ANY (?::text[])))
       AND NOT deleted`,
    [cited.itemIds, cited.messageIds],
    'folders-cited',
  );
  return rows.map(({ folder }) => folder);
}
