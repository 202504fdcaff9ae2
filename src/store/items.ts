import type { ChainEnd } from '../model/audit.ts';
import type { Item, ItemSummary } from '../model/item.ts';
import { during, given, page, query, type Db, type Page, type PageQuery, type Period } from './sql.ts';

export interface StoredItem {
  item: Item;
  chain: ChainEnd;
}

interface ItemRow {
  doc: Item;
  text: string | null;
  length: number;
  hash: string;
}

const LOAD = `
  SELECT doc, audit_length AS length, audit_hash AS hash,
    CASE WHEN text_hash IS NOT NULL THEN (SELECT convert_from(body_bytes(b), 'UTF8') FROM bodies b WHERE hash = text_hash) END AS text
  FROM items WHERE id = ANY (?::uuid[])`;

/** Deleted items too. */
export async function loadItems(db: Db, ids: readonly string[]): Promise<StoredItem[]> {
  if (ids.length === 0) return [];
  const rows = await query<ItemRow>(db, LOAD, [`{${ids.join()}}`], 'load-items');
  return rows.map(({ doc, text, length, hash }) => ({
    item: Object.assign(doc, { text: text ?? '' }),
    chain: { length, hash },
  }));
}

export const loadItem = async (db: Db, id: string): Promise<Item | undefined> => (await loadItems(db, [id]))[0]?.item;

/** The caller's keys (see `audienceOf`), or null for someone who reads everything. */
export type Keys = string[] | null;

export interface ItemFilter extends Period {
  folder?: string;
  state?: string;
  open?: boolean;
}

export async function listItems(db: Db, keys: Keys, filter: ItemFilter & PageQuery): Promise<Page<ItemSummary>> {
  const { folder, state, open } = filter;
  const rows = db('items')
    .select('doc')
    .where(given({ folder, state, open, deleted: false }));
  if (keys) rows.whereRaw('audience && ?::text[]', [keys]);
  const found = await page<{ doc: Item }>(during(rows, 'created_at', filter), filter, ['id', 'desc'], (r) => r.doc.id);
  return { ...found, rows: found.rows.map((row) => row.doc) };
}

export const isLive = async (db: Db, id: string): Promise<boolean> =>
  (await query(db, 'SELECT FROM items WHERE id = ? AND NOT deleted', [id], 'is-live')).length > 0;

/** The open requests of the items that any of these people was asked about. */
export function openRequestsOf(db: Db, people: string[]): Promise<Pick<Item, 'id' | 'folder' | 'request'>[]> {
  return query(
    db,
    `SELECT id, folder, doc->'request' AS request FROM items
     WHERE audience && ?::text[] AND NOT deleted AND doc->'request'->>'status' = 'open'`,
    [people],
  );
}
