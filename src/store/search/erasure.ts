import { query, type Db } from '../sql.ts';

/** Extracted text goes when the last item lets go of it, even though the audit trail may keep the file. */
export const dropUnwantedTexts = (db: Db, released: { hash: string }[]): Promise<unknown> =>
  query(
    db,
    'DELETE FROM extractions WHERE id = ANY (?::text[]) AND NOT EXISTS (SELECT FROM search_files WHERE hash = id)',
    [released.map(({ hash }) => hash)],
  );

/** It waits for an indexer that is writing, which might otherwise add a holder of a text just as that is dropped. */
export async function eraseFromSearch(trx: Db, itemId: string): Promise<void> {
  await query(trx, 'SELECT FROM search_progress FOR SHARE');
  await trx('search_items').where({ item_id: itemId }).delete();
  await dropUnwantedTexts(trx, await query(trx, 'DELETE FROM search_files WHERE item_id = ? RETURNING hash', [itemId]));
}
