import type { ChainEnd } from '../model/audit.ts';
import type { Item, ItemSummary } from '../model/item.ts';
import { sql } from './fragments.ts';
import { huntForItems, type ItemFilter, type Keys } from './items-hunt.ts';
import { itemsOn, listsForKeys } from './items-lists.ts';
import { findMatches } from './leads.ts';
import { givenList, query, type Db, type Page, type PageQuery } from './sql.ts';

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
  FROM items WHERE id = ANY ${givenList('uuid')}`;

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

export type { ItemFilter, Keys };

/** A page ends early once its items come to this much. */
const PAGE_BYTES = 8 * 2 ** 20;

/** The first of these ids that fit on a page, one at least. Recursion is the only way to stop reading at a sum. */
export async function loadPage(db: Db, ids: string[]): Promise<ItemSummary[]> {
  const rows = await sql`
    WITH RECURSIVE given(ids) AS MATERIALIZED (SELECT ${`{${ids.join()}}`}::uuid[]), loaded(place, doc, bytes) AS (
      SELECT 0, NULL::json, 0
      UNION ALL
      SELECT place + 1, i.doc, bytes + octet_length(i.doc::text)
      FROM loaded, given, items i WHERE i.id = ids[place + 1] AND bytes < ${PAGE_BYTES})
    SELECT doc FROM loaded WHERE place > 0`.rows<{ doc: ItemSummary }>(db);
  return rows.map(({ doc }) => doc);
}

/** In order of creation: newest first, unless told otherwise. */
export async function listItems(
  db: Db,
  keys: Keys,
  filter: ItemFilter & PageQuery,
  descending = true,
): Promise<Page<ItemSummary>> {
  const ids = await findMatches(db, await huntForItems(db, keys, filter, descending), filter.limit + 1, filter.cursor);
  const rows = await loadPage(db, ids.slice(0, filter.limit));
  return { rows, next: ids.length > rows.length ? (ids[rows.length - 1] ?? null) : null };
}

/** The open requests of the items that any of these people was asked about. */
export function openRequestsOf(db: Db, people: string[]): Promise<Pick<Item, 'id' | 'folder' | 'request'>[]> {
  return sql`
    SELECT id, folder, doc->'request' AS request FROM items
    WHERE id = ANY (ARRAY(${itemsOn(listsForKeys(people))}))
      AND audience && ${people}::text[] AND NOT deleted AND doc->'request'->>'status' = 'open'`.rows(db);
}

/** What each item's document holds at the first of these paths that leads somewhere, as text and cut short. */
export function valuesAt(db: Db, ids: string[], paths: string[][]): Promise<{ id: string; value: string | null }[]> {
  const value = paths.reduceRight((later, path) => sql`coalesce(doc #>> ${path}::text[], ${later})`, sql`NULL`);
  return sql`SELECT id, left(${value}, 100) AS value FROM items WHERE id = ANY (${`{${ids.join()}}`}::uuid[])`.rows(db);
}
