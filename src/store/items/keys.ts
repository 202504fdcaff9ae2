// The index behind `find`.
import type { ItemSummary } from '../../model/item.ts';
import { keyText, MAX_FOUND } from '../../model/keys.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { page, queryOne, sql, type Db, type Page } from '../sql.ts';

export const keyHash = (folder: string, text: string): string => sha256(`${folder} ${text}`);

type Keyed = Pick<ItemSummary, 'id' | 'folder' | 'fields' | 'deleted'>;

export function keyHashesOf(keys: readonly string[][], item: Keyed | undefined): string[] {
  if (!item || item.deleted) return [];
  return keys.flatMap((names) => keyText(names, item.fields) ?? []).map((text) => keyHash(item.folder, text));
}

// One more than a script gets, since its own item may be among them.
const WITH_KEY = `
  SELECT ARRAY(SELECT item_id::text FROM item_keys k WHERE k.key = wanted ORDER BY item_id LIMIT ${MAX_FOUND + 1}) AS ids,
    coalesce((SELECT max(turn) FROM key_turns k WHERE k.key = wanted), 0) AS turn
  FROM (SELECT ?::sha256 AS wanted) given`;

/** The oldest items with this key, and the last turn that was taken on it, as of one moment. */
export const idsWithKey = async (db: Db, key: string): Promise<{ ids: string[]; turn: number }> =>
  (await queryOne<{ ids: string[]; turn: number }>(db, WITH_KEY, [key], 'ids-with-key'))!;

/** The fields of a folder's items, a page at a time. */
export function pageOfFields(
  db: Db,
  folder: string,
  cursor: string | undefined,
  withDeleted = false,
): Promise<Page<Keyed>> {
  const rows = db('items')
    .select('id', 'folder', db.raw(`false AS deleted, doc->'fields' AS fields`))
    .where({ folder });
  if (!withDeleted) rows.where({ deleted: false });
  return page<Keyed>(rows, { limit: 2000, cursor }, ['id', 'asc'], 'octet_length(fields::text)');
}

/** An item that changes meanwhile may be left with a key that it no longer has. `find` checks each item that it loads. */
export async function addKeys(db: Db, keys: readonly string[][], items: Keyed[]): Promise<void> {
  const rows = items.flatMap((item) => keyHashesOf(keys, item).map((key) => ({ key, id: item.id })));
  await sql`
    INSERT INTO item_keys (key, item_id)
    SELECT * FROM unnest(${rows.map(({ key }) => key)}::text[], ${rows.map(({ id }) => id)}::uuid[])
    ON CONFLICT DO NOTHING`.rows(db);
}
