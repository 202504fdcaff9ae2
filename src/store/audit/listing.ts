// Lists audit entries by filter. An index on the trail would slow every commit, so the search indexer later summarizes
// each block of entries in audit_blocks, and a filter reads only the blocks that may hold a match.
import type { Result } from '../../model/audit.ts';
import { MAX_PAGE_BYTES } from '../../model/limits.ts';
import { spellingsOf } from '../../runtime/networks.ts';
import { findMatches, type CandidateSearch } from '../candidates.ts';
import { type ReaderKeys, itemsOn, listsForKeys } from '../items/item-lists.ts';
import { allOf, Fragment, query, sql, unionOf, type Db, type Page, type PageQuery, type Period } from '../sql.ts';
import { LINK_COLUMNS, settledSeq, type StoredLink } from './entries.ts';

const BLOCK_SIZE = 128;

/** The item that an entry created. It is text, because PostgreSQL has no min or max of UUIDs. */
const CREATED_ITEM = 'CASE position WHEN 1 THEN item_id::text COLLATE "C" END';

/** The condition lets this use an index. The penalty on a table scan would swamp all other costs in the plan. */
const FIRST_UNSUMMARIZED = sql`(SELECT (seq + 1) / ${BLOCK_SIZE} * ${BLOCK_SIZE} FROM search_progress WHERE only_row)`;

const SUMMARIZE = `
  INSERT INTO audit_blocks
  SELECT block, min(first_at), max(last_at), min(first_item)::uuid, max(last_item)::uuid,
    array_agg(DISTINCT mark) FILTER (WHERE mark IS NOT NULL)
  FROM (
    SELECT seq / ${BLOCK_SIZE} AS block, folder, actor, result, event, item_id IS NULL AS itemless,
      min(at) AS first_at, max(at) AS last_at, min(${CREATED_ITEM}) AS first_item, max(${CREATED_ITEM}) AS last_item
    FROM audit WHERE seq >= ? AND seq < ? GROUP BY 1, 2, 3, 4, 5, 6) kinds,
  unnest(ARRAY['folder ' || folder, 'actor ' || actor, 'result ' || result, 'event ' || event,
    CASE WHEN itemless THEN 'itemless ' || actor END]) mark
  GROUP BY block`;

const overlaps = ({ since, until }: Period) =>
  allOf(since && sql`last_at >= ${since}`, until && sql`first_at < ${until}`);

/** Summarizes the blocks that the entries between these two seqs have completed. */
export async function summarizeBlocks(trx: Db, after: number, through: number): Promise<void> {
  const [start, end] = [after, through].map((seq) => Math.floor((seq + 1) / BLOCK_SIZE) * BLOCK_SIZE);
  if (start !== end) await query(trx, SUMMARIZE, [start, end], 'summarize-blocks');
}

interface EntryFilter extends Period {
  folder?: string;
  actor?: string;
  result?: Result;
  event?: string;
  /** The actor of entries that have no item, such as refused submissions. */
  itemless?: string;
}

/** Entries are sealed, so those of release 0.1.0 keep a Unicode domain as it was typed. */
const isBy = (actor: string): Fragment => sql`actor = ANY (${spellingsOf(actor)}::text[])`;

const isEntryWanted = ({ folder, actor, result, event, itemless, since, until }: EntryFilter): Fragment =>
  allOf(
    folder !== undefined && sql`folder = ${folder}`,
    actor !== undefined && isBy(actor),
    result !== undefined && sql`result = ${result}`,
    event !== undefined && sql`event = ${event}`,
    itemless !== undefined && sql`item_id IS NULL AND ${isBy(itemless)}`,
    since && sql`at >= ${since}`,
    until && sql`at < ${until}`,
  );

/**
 * The first entries past a seq. It reads the blocks that may hold one, and then the entries that have no block yet. The
 * lateral join keeps the order within each block. An outer ORDER BY seq would have all blocks read and sorted.
 */
function entriesPast(
  filter: EntryFilter,
  past: string | undefined,
  count: number | null,
  descending = false,
): Fragment {
  const { folder, actor, result, event, itemless } = filter;
  const [above = '0', below = Number.MAX_SAFE_INTEGER] = descending ? [undefined, past] : [past, undefined];
  const direction = descending ? sql`DESC` : sql`ASC`;
  const marks = Object.entries({ folder, actor, result, event, itemless }).flatMap(([name, value]) =>
    value === undefined ? [] : sql`marks && ${spellingsOf(value).map((one) => `${name} ${one}`)}::text[]`,
  );
  const mayHoldOne = allOf(
    sql`block BETWEEN ${above}::bigint / ${BLOCK_SIZE} AND ${below}::bigint / ${BLOCK_SIZE}`,
    ...marks,
    overlaps(filter),
  );
  return sql`
    SELECT id FROM (
      SELECT block * ${BLOCK_SIZE} AS start, (block + 1) * ${BLOCK_SIZE} AS stop FROM audit_blocks WHERE ${mayHoldOne}
      UNION ALL SELECT ${FIRST_UNSUMMARIZED}, ${Number.MAX_SAFE_INTEGER}
      ORDER BY start ${direction} OFFSET 0) blocks,
    LATERAL (
      SELECT seq AS id FROM audit WHERE seq >= greatest(start, ${above}::bigint + 1) AND seq < least(stop, ${below}::bigint)
        AND ${isEntryWanted(filter)} IS TRUE
      ORDER BY seq ${direction} LIMIT ${count}) entries
    ORDER BY start ${direction} LIMIT ${count}`;
}

/** The lowest and highest id of the items that were created in this period, going by their first entries. */
export async function idsMadeIn(db: Db, period: Period): Promise<[first: string | null, last: string | null]> {
  const [found] = await sql`
    WITH made AS (
      SELECT first_item, last_item FROM audit_blocks WHERE block >= 0 AND ${overlaps(period)}
      UNION ALL SELECT item_id, item_id FROM audit WHERE seq >= ${FIRST_UNSUMMARIZED} AND (position = 1 AND ${isEntryWanted(period)}) IS TRUE)
    SELECT (SELECT first_item FROM made ORDER BY 1 LIMIT 1) AS first,
      (SELECT last_item FROM made ORDER BY 1 DESC NULLS LAST LIMIT 1) AS last`.rowsByIndex<
    Record<string, string | null>
  >(db);
  return [found?.first ?? null, found?.last ?? null];
}

type Filter = Omit<EntryFilter, 'itemless'> & { item?: string; descending?: boolean };
type Reader = { keys: ReaderKeys; email: string };

function entryCandidates({ keys, email }: Reader, filter: Filter, settled: number): CandidateSearch {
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
    ordered: [
      ({ after, count, isPast }) =>
        item
          ? sql`SELECT id FROM (${ofItem}) e WHERE ${isPast(sql`id`)}`
          : entriesPast(filter, after, count, descending),
    ],
    unordered: ofOwnItems ? [unionOf(ofOwnItems, entriesPast({ itemless: email }, undefined, null))] : [],
    check: sql`c.id <= ${settled} AND (SELECT ${allOf(isEntryWanted(filter), mayRead)} FROM audit WHERE seq = c.id)`,
  };
}

/** Someone with keys sees the entries of the items that they may read, and their own refused submissions. */
export async function listEntries(db: Db, reader: Reader, filter: Filter & PageQuery): Promise<Page<StoredLink>> {
  const candidates = entryCandidates(reader, filter, await settledSeq(db));
  const seqs = await findMatches(db, candidates, filter.limit + 1, filter.cursor);
  const order = filter.descending ? sql`ORDER BY seq DESC` : sql`ORDER BY seq`;
  const rows = await sql`
    SELECT ${new Fragment(LINK_COLUMNS)} FROM (
      SELECT *, sum(octet_length(details)) OVER (${order} ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW) AS bytes
      FROM audit WHERE seq = ANY (${seqs.slice(0, filter.limit)}::bigint[])) audit
    WHERE coalesce(bytes, 0) < ${MAX_PAGE_BYTES} ${order}`.rowsByIndex<StoredLink>(db);
  return { rows, next: seqs.length > rows.length ? (seqs[rows.length - 1] ?? null) : null };
}
