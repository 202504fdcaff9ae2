import { MAX_PAGE_BYTES } from '../../model/limits.ts';
import { entriesPast, isEntryWanted, type EntryFilter } from './blocks.ts';
import { LINK_COLUMNS, settledSeq, type StoredLink } from './entries.ts';
import { allOf, Fragment, sql, unionOf } from '../fragments.ts';
import type { Keys } from '../search/items.ts';
import { itemsOn, listsForKeys } from '../items/lists.ts';
import { findMatches, type Hunt } from '../search/leads.ts';
import type { Db, Page, PageQuery } from '../sql.ts';

type Filter = Omit<EntryFilter, 'itemless'> & { item?: string; descending?: boolean };
type Reader = { keys: Keys; email: string };

function huntForEntries({ keys, email }: Reader, filter: Filter, settled: number): Hunt {
  const { item, descending = false } = filter;
  const mayRead =
    keys &&
    sql`CASE WHEN item_id IS NULL THEN folder IS NOT NULL AND actor = ${email}
      ELSE (SELECT audience && ${keys}::text[] FROM items WHERE id = item_id) END`;
  const ofOwnItems =
    keys &&
    sql`SELECT seq AS id FROM (${itemsOn(listsForKeys(keys))}) own,
      LATERAL (SELECT seq FROM audit WHERE chain = own.id OFFSET 0) entries`;
  const ofItem = sql`SELECT seq AS id FROM audit WHERE chain = ${item} OFFSET 0`;
  return {
    type: 'bigint',
    descending,
    walks: [
      ({ after, count, isPast }) =>
        item
          ? sql`SELECT id FROM (${ofItem}) e WHERE ${isPast(sql`id`)}`
          : entriesPast(filter, after, count, descending),
    ],
    gathers: ofOwnItems ? [unionOf(ofOwnItems, entriesPast({ itemless: email }, undefined, null))] : [],
    check: sql`c.id <= ${settled} AND (SELECT ${allOf(isEntryWanted(filter), mayRead)} FROM audit WHERE seq = c.id)`,
  };
}

/** Someone with keys sees the entries of the items that they may read, and their own refused submissions. */
export async function listEntries(db: Db, reader: Reader, filter: Filter & PageQuery): Promise<Page<StoredLink>> {
  const hunt = huntForEntries(reader, filter, await settledSeq(db));
  const seqs = await findMatches(db, hunt, filter.limit + 1, filter.cursor);
  const order = filter.descending ? sql`ORDER BY seq DESC` : sql`ORDER BY seq`;
  const rows = await sql`
    SELECT ${new Fragment(LINK_COLUMNS)} FROM (
      SELECT *, sum(octet_length(details)) OVER (${order} ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS bytes
      FROM audit WHERE seq = ANY (${seqs.slice(0, filter.limit)}::bigint[])) audit
    WHERE coalesce(bytes, 0) < ${MAX_PAGE_BYTES} ${order}`.rows<StoredLink>(db);
  return { rows, next: seqs.length > rows.length ? (seqs[rows.length - 1] ?? null) : null };
}
