import type { ItemSummary } from '../../model/item.ts';
import { summarizeBlocks } from '../audit/listing.ts';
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

/** The size of a compressed document is not known without reading it, so it is guessed. */
const CHANGED = `
  SELECT seq, is_new AS "isNew", bytes >= ${BATCH_BYTES} AS "isFull", position, doc, ${SHORT_TEXT} AS text FROM (
    SELECT *, sum(size) OVER (ORDER BY seq ROWS UNBOUNDED PRECEDING) AS bytes FROM (
      SELECT seq, is_new, position, doc, text_hash,
        pg_column_size(doc) * CASE WHEN pg_column_compression(doc) IS NULL THEN 1 ELSE 10 END
        + CASE WHEN text_hash IS NULL THEN 0
          ELSE (SELECT least(body_size(b), ${MAX_SHORT_TEXT_BYTES}) FROM bodies b WHERE hash = text_hash) END AS size
      FROM (
        SELECT item_id, min(seq) AS seq, min(position) = 1 AS is_new, max(position) AS last,
          bool_or(position = 1 OR strpos(details, '"changes":{"') > 0) AS is_changed
        FROM audit WHERE seq > ? AND seq <= ? GROUP BY item_id ORDER BY seq) e,
      LATERAL (
        SELECT audit_length AS position, doc, text_hash FROM items WHERE id = item_id AND (is_changed OR deleted)
          AND (is_new OR last > coalesce((SELECT position FROM search_items WHERE item_id = id), 0)) OFFSET 0) i
      OFFSET 0) sized) i
  WHERE bytes - size < ${BATCH_BYTES} ORDER BY seq`;

export interface ChangedItem {
  /** Its first entry is among these, so it has not been indexed before. */
  isNew: boolean;
  position: number;
  doc: ItemSummary;
  text: string | null;
}

export async function indexedSeq(db: Db): Promise<number> {
  return (await queryOne<{ seq: number }>(db, 'SELECT seq FROM search_progress', [], 'indexed-seq'))?.seq ?? 0;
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
  const items = await query<ChangedItem & { seq: number; isFull: boolean }>(
    db,
    CHANGED,
    [after, last],
    'changed-items',
  );
  const final = items.at(-1);
  return { items, through: final?.isFull ? final.seq : last };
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

interface IndexBatch {
  after: number;
  through: number;
  /** The items whose earlier entries must go. */
  outdated: string[];
  entries: IndexEntry[];
  at: Date;
}

/**
 * If several nodes index the same entries, one advances search_progress and the others write nothing. Each read its
 * items after it had read the progress, so an older version of an item never replaces a newer one.
 */
export function writeBatch(db: Db, { after, through, outdated, entries, at }: IndexBatch): Promise<void> {
  const rows = JSON.stringify(
    entries.map(({ id, position, words, wording, measures }) => ({ id, position, words, wording, measures })),
  );
  const files = entries.flatMap(({ id, files }) => files.map((file) => ({ id, ...file })));
  return db.transaction(async (trx) => {
    if (!(await trx('search_progress').where({ seq: after }).update({ seq: through }))) return;
    const released = outdated.length ? await query<{ hash: string }>(trx, REMOVE, [outdated, outdated]) : [];
    if (entries.length) await query(trx, ADD_ENTRIES, [rows], 'add-entries');
    if (files.length) await query(trx, ADD_FILES, [JSON.stringify(files), at], 'add-files');
    if (released.length) await removeUnusedExtractions(trx, released);
    await summarizeBlocks(trx, after, through);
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
