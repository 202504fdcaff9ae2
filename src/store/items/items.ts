import type { ChainEnd } from '../../model/audit.ts';
import type { Incident } from '../../model/incident.ts';
import type { Item, ItemSummary } from '../../model/item.ts';
import { MAX_PAGE_BYTES } from '../../model/limits.ts';
import type { Request } from '../../model/request.ts';
import { findMatches } from '../candidates.ts';
import type { Queue } from '../claims.ts';
import { itemsOn, listsForKeys, type ReaderKeys } from './item-lists.ts';
import { given, givenList, page, query, queryOne, sql, type Db, type Page, type PageQuery } from '../sql.ts';
import { itemCandidates, type ItemFilter } from './listing.ts';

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

/** The size of an item with its text, for a statement on `items`. */
const ITEM_BYTES = `octet_length(doc::text)
  + CASE WHEN text_hash IS NULL THEN 0 ELSE coalesce((SELECT body_size(b) FROM bodies b WHERE hash = text_hash), 0) END`;

const TEXT = `(SELECT convert_from(body_bytes(b), 'UTF8') FROM bodies b WHERE hash = text_hash)`;

const LOAD = `
  SELECT doc, audit_length AS length, audit_hash AS hash, CASE WHEN text_hash IS NOT NULL THEN ${TEXT} END AS text
  FROM items WHERE id = ANY ${givenList('uuid')}`;

/** An item that does not fit comes as its id and size. OFFSET 0 has each size worked out only once. */
const LOAD_WITHIN = `
  SELECT CASE WHEN fits THEN doc END AS doc, length, hash,
    CASE WHEN fits AND text_hash IS NOT NULL THEN ${TEXT} END AS text, CASE WHEN NOT fits THEN id END AS id, bytes
  FROM (
    SELECT *, sum(bytes) OVER (ROWS UNBOUNDED PRECEDING) <= ? AS fits FROM (
      SELECT id, doc, text_hash, audit_length AS length, audit_hash AS hash, ${ITEM_BYTES} AS bytes
      FROM items WHERE id = ANY ${givenList('uuid')} OFFSET 0) sized) summed`;

const storedItemOf = ({ doc, text, length, hash }: ItemRow): StoredItem => ({
  item: Object.assign(doc, { text: text ?? '' }),
  chain: { length, hash },
});

/** Loads deleted items too. */
export async function loadItems(db: Db, ids: readonly string[]): Promise<StoredItem[]> {
  if (ids.length === 0) return [];
  return (await query<ItemRow>(db, LOAD, [`{${ids.join()}}`], 'load-items')).map(storedItemOf);
}

/** The items if together they are no larger than `maxBytes`, and otherwise the size of each. */
export async function loadItemsWithin(
  db: Db,
  ids: readonly string[],
  maxBytes: number,
): Promise<{ loaded: StoredItem[]; sizes?: undefined } | { loaded?: undefined; sizes: Map<string, number> }> {
  if (ids.length === 0) return { loaded: [] };
  type Row = ItemRow & { id: string | null; bytes: number };
  const rows = await query<Row>(db, LOAD_WITHIN, [maxBytes, `{${ids.join()}}`], 'load-items-within');
  if (rows.every(({ id }) => id === null)) return { loaded: rows.map(storedItemOf) };
  return { sizes: new Map(rows.map(({ id, doc, bytes }) => [id ?? doc.id, bytes])) };
}

/** The requests of these items as far as an answer depends on them, by item. The rest of an item may be large. */
export async function requestsOf(db: Db, ids: readonly string[]): Promise<Map<string, Request>> {
  if (ids.length === 0) return new Map();
  type Row = { id: string; request: Request };
  const rows = await sql`
    SELECT id, (doc->'request')::jsonb #- '{terms,text}' #- '{terms,html}' #- '{terms,attachments}' AS request
    FROM items WHERE id = ANY (${ids}::uuid[]) AND json_typeof(doc->'request') = 'object'`.rows<Row>(db);
  return new Map(rows.map(({ id, request }) => [id, request]));
}

export const loadItem = async (db: Db, id: string): Promise<Item | undefined> => (await loadItems(db, [id]))[0]?.item;

/** For a caller that has no use for the text, which may be tens of megabytes. */
export const loadSummary = async (db: Db, id: string): Promise<ItemSummary | undefined> =>
  (await queryOne<{ doc: ItemSummary }>(db, 'SELECT doc FROM items WHERE id = ?', [id], 'load-summary'))?.doc;

/**
 * Loads as many of these items as fit on a page, and at least one. Only recursion can stop reading at a running total.
 */
export async function loadPage(db: Db, ids: string[]): Promise<ItemSummary[]> {
  const rows = await sql`
    WITH RECURSIVE given(ids) AS MATERIALIZED (SELECT ${`{${ids.join()}}`}::uuid[]), loaded(place, doc, bytes) AS (
      SELECT 0, NULL::json, 0
      UNION ALL
      SELECT place + 1, i.doc, bytes + octet_length(i.doc::text)
      FROM loaded, given, items i WHERE i.id = ids[place + 1] AND bytes < ${MAX_PAGE_BYTES})
    SELECT doc FROM loaded WHERE place > 0`.rowsByIndex<{ doc: ItemSummary }>(db);
  return rows.map(({ doc }) => doc);
}

/** Lists items in order of creation. */
export async function listItems(db: Db, keys: ReaderKeys, filter: ItemFilter & PageQuery, descending = true) {
  const ids = await findMatches(
    db,
    await itemCandidates(db, keys, filter, descending),
    filter.limit + 1,
    filter.cursor,
  );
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

/**
 * A timer waits for mail that reached its folder before it fell due, so that after downtime an answer given in time
 * is not overtaken by an expiry. Mail that has already failed once holds up nothing.
 */
export const TIMERS: Queue<{ folder: string }> = {
  table: 'timers',
  returning: 'q.folder',
  where: `NOT EXISTS (
    SELECT FROM inbox i
    WHERE i.folder = q.folder AND i.due_at IS NOT NULL AND i.received_at <= q.due_at AND i.due_at = i.received_at)`,
};

/** Which items a migration is about. */
interface MigrationSelection {
  table: string;
  /** Items on this version are done. */
  to: number;
  from?: number;
  folder?: string;
  items?: string[];
  includeClosed?: boolean;
}

export interface ItemToMigrate {
  id: string;
  state: string;
  version: number;
}

/**
 * `limit` counts the items that are looked at, so commits need not maintain an index for this, and a page may be empty.
 * The caller loads the items together, so their size can end a page early.
 */
export async function findItemsToMigrate(
  db: Db,
  selection: MigrationSelection,
  paging: PageQuery,
): Promise<Page<ItemToMigrate>> {
  const { table, to, from, folder, items, includeClosed } = selection;
  const live = db('items')
    .select('id', 'state', db.raw(`doc->'workflow' AS workflow, ${ITEM_BYTES} AS bytes`))
    .where(given({ folder, deleted: false, open: includeClosed ? undefined : true }));
  if (items) live.whereIn('id', items);
  const { rows, next } = await page<Pick<Item, 'id' | 'workflow'> & { state: string }>(
    live,
    paging,
    ['id', 'asc'],
    'bytes',
  );
  const onTable = rows.flatMap(({ id, state, workflow }) =>
    workflow?.name === table ? { id, state, version: workflow.version } : [],
  );
  return { rows: onTable.filter(({ version }) => version !== to && version === (from ?? version)), next };
}

export type UnresolvedIncident = Pick<Incident, 'id' | 'kind' | 'detail'> & { itemId: string };

/** The incidents of these items that are open, or whose work is under way. */
export const unresolvedIncidents = (db: Db, itemIds: string[]): Promise<UnresolvedIncident[]> =>
  db('incidents')
    .select('id', 'kind', 'detail', { itemId: 'item_id' })
    .whereIn('item_id', itemIds)
    .whereIn('status', ['open', 'running'])
    .orderBy('id');
