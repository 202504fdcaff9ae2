import { NIL } from 'uuid';
import type { ItemSummary } from '../../model/item.ts';
import { summarizeBlocks } from '../audit/listing.ts';
import type { ThreadMessage } from '../inbox/threads.ts';
import { query, queryByIndex, queryOne, type Db } from '../sql.ts';

/** A longer text is indexed as files are, in another process. */
const MAX_SHORT_TEXT_BYTES = 32 * 1024;
/** A batch ends with the item that brings it to about this much. */
const BATCH_BYTES = 2 * 2 ** 20;

export interface IndexEntry {
  id: string;
  position: number;
  words: string;
  wording: string;
  measures: object;
  files: { hash: string; isText: boolean }[];
}

/** The text of the item `i`, unless it has none or a long one. */
export const SHORT_TEXT = `CASE WHEN i.text_hash IS NOT NULL THEN (
  SELECT convert_from(body_bytes(b), 'UTF8') FROM bodies b WHERE hash = i.text_hash AND body_size(b) <= ${MAX_SHORT_TEXT_BYTES}) END`;

/** Of a longer thread, only the latest mail is indexed, since each new one has all of it indexed again. */
const MAX_THREAD_BYTES = 2 ** 20;

/** The mail that followed the first of the item `i`, newest first. The first has a `textHash`, and is the item itself. */
export const FOLLOW_UPS = `(
  SELECT json_agg(doc) FROM (
    SELECT doc, sum(length(doc::text)) OVER (ORDER BY id DESC) AS bytes FROM messages
    WHERE item_id = i.id AND doc->'textHash' IS NULL) m
  WHERE bytes <= ${MAX_THREAD_BYTES})`;

/**
 * Reads `candidates` in the order of their `place`, up to the size of a batch. The size of a compressed document is not
 * known without reading it, so it is guessed.
 */
const batchOf = (candidates: string) => `
  SELECT place, is_new AS "isNew", bytes >= ${BATCH_BYTES} AS "isFull", position, doc, ${SHORT_TEXT} AS text,
    CASE WHEN mail_size > 0 THEN ${FOLLOW_UPS} END AS "followUps"
  FROM (
    SELECT *, sum(size + mail_size) OVER (ORDER BY place ROWS UNBOUNDED PRECEDING) AS bytes FROM (
      SELECT *,
        pg_column_size(doc) * CASE WHEN pg_column_compression(doc) IS NULL THEN 1 ELSE 10 END
        + CASE WHEN text_hash IS NULL THEN 0
          ELSE (SELECT least(body_size(b), ${MAX_SHORT_TEXT_BYTES}) FROM bodies b WHERE hash = text_hash) END AS size,
        CASE WHEN position = 1 THEN 0
          ELSE (SELECT coalesce(sum(pg_column_size(m.doc)), 0) FROM messages m WHERE item_id = c.id) END AS mail_size
      FROM (${candidates}) c OFFSET 0) sized) i
  WHERE bytes - size - mail_size < ${BATCH_BYTES} ORDER BY place`;

const CHANGED = batchOf(`
  SELECT seq AS place, is_new, i.* FROM (
    SELECT item_id, min(seq) AS seq, min(position) = 1 AS is_new, max(position) AS last,
      bool_or(position = 1 OR strpos(details, '"changes":{"') > 0 OR strpos(details, '"mail":{') > 0) AS is_changed
    FROM audit WHERE seq > ? AND seq <= ? GROUP BY item_id ORDER BY seq) e,
  LATERAL (
    SELECT id, audit_length AS position, doc, text_hash FROM items WHERE id = item_id AND (is_changed OR deleted)
      AND (is_new OR last > coalesce((SELECT position FROM search_items WHERE item_id = id), 0)) OFFSET 0) i`);

/** Items that have no entry yet are left to the audit trail, which will bring them. */
const INDEXED_AFTER = batchOf(`
  SELECT item_id AS place, false AS is_new, i.*
  FROM (SELECT item_id FROM search_items WHERE item_id > ? ORDER BY item_id LIMIT 200) s,
  LATERAL (SELECT id, audit_length AS position, doc, text_hash FROM items WHERE id = item_id OFFSET 0) i`);

export interface ChangedItem {
  /** Its first entry is among these, so it has not been indexed before. */
  isNew: boolean;
  position: number;
  doc: ItemSummary;
  text: string | null;
  followUps: ThreadMessage[] | null;
}

export interface Progress {
  /** The last audit entry that has been indexed. */
  seq: number;
  /** During a reindex, the last item that it has reached. */
  reindexAfter: string | null;
}

export async function readProgress(db: Db): Promise<Progress> {
  const sql = 'SELECT seq, reindex_after AS "reindexAfter" FROM search_progress';
  return (await queryOne<Progress>(db, sql, [], 'search-progress')) ?? { seq: 0, reindexAfter: null };
}

/** Starts to index every item and read every file again. Search works meanwhile, on the entries that there are. */
export async function startReindex(db: Db): Promise<void> {
  const sql =
    'UPDATE search_progress SET (reindex_after, reindexed, reindex_total) = (SELECT ?::uuid, 0, count(*) FROM search_items)';
  await query(db, sql, [NIL]);
}

/** Null unless a reindex is under way. Items that arrive meanwhile are done too, and add to the total. */
export async function reindexProgress(db: Db): Promise<{ done: number; total: number } | null> {
  const sql = `SELECT reindexed AS done, greatest(reindexed, reindex_total) AS total FROM search_progress
    WHERE reindex_after IS NOT NULL`;
  return (await queryOne<{ done: number; total: number }>(db, sql)) ?? null;
}

/** The next items of a reindex. `last` is null once there are none. */
export async function readForReindex(db: Db, after: string): Promise<{ items: ChangedItem[]; last: string | null }> {
  const items = await query<ChangedItem>(db, INDEXED_AFTER, [after], 'indexed-after');
  return { items, last: items.at(-1)?.doc.id ?? null };
}

/**
 * The items that these entries made, changed or deleted, as they are now, unless they were indexed after the last
 * of those. It may stop short of `last`.
 */
export async function readChanged(
  db: Db,
  after: number,
  last: number,
): Promise<{ items: ChangedItem[]; through: number }> {
  const items = await query<ChangedItem & { place: number; isFull: boolean }>(
    db,
    CHANGED,
    [after, last],
    'changed-items',
  );
  const final = items.at(-1);
  return { items, through: final?.isFull ? final.place : last };
}

const ADD_ENTRIES = `
  INSERT INTO search_items
  SELECT * FROM json_to_recordset(?) AS r(id uuid, position integer, words tsvector, wording text, measures jsonb)`;

/** The lock keeps a body from being swept meanwhile. One that is gone has been erased. */
const ADD_FILES = `
  WITH files AS (
    SELECT r.* FROM json_to_recordset(?) AS r(id uuid, hash text, "isText" boolean),
      LATERAL (SELECT FROM bodies WHERE hash = r.hash FOR KEY SHARE) b),
  queued AS (INSERT INTO extractions (id, due_at) SELECT DISTINCT hash, ?::timestamptz FROM files ON CONFLICT DO NOTHING)
  INSERT INTO search_files SELECT * FROM files ON CONFLICT DO NOTHING`;

const REMOVE = `
  WITH entries AS (DELETE FROM search_items WHERE item_id = ANY (?::uuid[]))
  DELETE FROM search_files WHERE item_id = ANY (?::uuid[]) RETURNING hash`;

/** A file that an earlier item of the reindex holds too, such as a logo, has been read again already. */
const READ_AGAIN = `
  UPDATE extractions SET due_at = ?, slow = false, leased_until = NULL WHERE id = ANY (?::text[]) AND due_at IS NULL
    AND NOT EXISTS (SELECT FROM search_files WHERE hash = id AND item_id <= ?)`;

const ADVANCE = `
  UPDATE search_progress SET seq = ?, reindex_after = ?, reindexed = reindexed + ?
  WHERE seq = ? AND reindex_after IS NOT DISTINCT FROM ? RETURNING 1`;

interface IndexBatch {
  from: Progress;
  to: Progress;
  /** The items whose earlier entries must go. */
  outdated: string[];
  entries: IndexEntry[];
  at: Date;
}

/**
 * If several nodes index the same entries, one advances search_progress and the others write nothing. Each read its
 * items after it had read the progress, so an older version of an item never replaces a newer one.
 */
export function writeBatch(db: Db, { from, to, outdated, entries, at }: IndexBatch): Promise<void> {
  const rows = JSON.stringify(
    entries.map(({ id, position, words, wording, measures }) => ({ id, position, words, wording, measures })),
  );
  const files = entries.flatMap(({ id, files }) => files.map((file) => ({ id, ...file })));
  return db.transaction(async (trx) => {
    const isReindex = from.reindexAfter !== to.reindexAfter;
    const advance = [to.seq, to.reindexAfter, isReindex ? outdated.length : 0, from.seq, from.reindexAfter];
    if ((await query(trx, ADVANCE, advance)).length === 0) return;
    const released = outdated.length ? await query<{ hash: string }>(trx, REMOVE, [outdated, outdated]) : [];
    if (entries.length) await query(trx, ADD_ENTRIES, [rows], 'add-entries');
    if (files.length) await query(trx, ADD_FILES, [JSON.stringify(files), at], 'add-files');
    if (released.length) await removeUnusedExtractions(trx, released);
    if (isReindex) await queryByIndex(trx, READ_AGAIN, [at, files.map(({ hash }) => hash), from.reindexAfter]);
    else await summarizeBlocks(trx, from.seq, to.seq);
  });
}

/** Extracted text is removed when no item has the file any more, even though the audit trail may keep the file. */
async function removeUnusedExtractions(db: Db, released: { hash: string }[]): Promise<void> {
  const sql =
    'DELETE FROM extractions WHERE id = ANY (?::text[]) AND NOT EXISTS (SELECT FROM search_files WHERE hash = id)';
  await queryByIndex(db, sql, [released.map(({ hash }) => hash)]);
}

/** The lock waits for an indexer that is writing, which might otherwise refer to a text just as that is removed. */
export async function eraseFromSearch(trx: Db, itemId: string): Promise<void> {
  await query(trx, 'SELECT FROM search_progress FOR SHARE');
  await trx('search_items').where({ item_id: itemId }).delete();
  await removeUnusedExtractions(
    trx,
    await query(trx, 'DELETE FROM search_files WHERE item_id = ? RETURNING hash', [itemId]),
  );
}
