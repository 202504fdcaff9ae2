import type { Queue } from '../claims.ts';
import type { ThreadMessage } from '../inbox/threads.ts';
import { anyOf, Fragment, sql, type Db } from '../sql.ts';
import { FOLLOW_UPS, SHORT_TEXT } from './indexing.ts';
import { isInPassage, type Term } from './terms.ts';

export type ExtractionSpeed = 'quick' | 'slow';

export interface IndexedPassage {
  text: string;
  words: string;
  wording: string;
}

export interface Extraction {
  status: 'pending' | 'indexed' | 'partial' | 'unsupported' | 'unreadable';
  reason: string | null;
}

/** The id is the hash of a body. */
type Job = { id: string; claim: string };

/** This keeps each statement short. */
const PASSAGES_PER_STATEMENT = 16;

export const extractionsIn = (speed: ExtractionSpeed): Queue<object> => ({
  table: 'extractions',
  name: `extractions-${speed}`,
  returning: 'q.slow',
  where: `slow = ${speed === 'slow'}`,
});

/** The status is saved with the last of the passages. Nothing is written for a file that has been erased meanwhile. */
export async function saveExtraction(db: Db, job: Job, { status, reason }: Extraction, passages: IndexedPassage[]) {
  const left = passages.map((passage, number) => ({ number, ...passage }));
  do {
    const rows = JSON.stringify(left.splice(0, PASSAGES_PER_STATEMENT));
    const changes = left.length
      ? sql`claim = claim`
      : sql`status = ${status}, reason = ${reason}, due_at = NULL, claim = NULL`;
    await sql`
      WITH held AS (UPDATE extractions SET ${changes} WHERE id = ${job.id} AND claim = ${job.claim} RETURNING id),
      surplus AS (DELETE FROM search_passages WHERE hash = (SELECT id FROM held) AND number >= ${passages.length})
      INSERT INTO search_passages SELECT id, r.*
      FROM held, json_to_recordset(${rows}) AS r(number integer, words tsvector, wording text, text text)
      ON CONFLICT (hash, number) DO UPDATE SET (words, wording, text) = (excluded.words, excluded.wording, excluded.text)
    `.rows(db);
  } while (left.length);
}

/** Puts a file back, in the quick or the slow queue. */
export async function requeue(db: Db, { id, claim }: Job, speed: ExtractionSpeed): Promise<void> {
  await db('extractions')
    .where({ id, claim })
    .update({ slow: speed === 'slow', claim: null, leased_until: null });
}

/** While this many files wait to be read, a reindex adds no more. */
const LONG_QUEUE = 50;

export async function isExtractionBehind(db: Db): Promise<boolean> {
  return (
    (await sql`SELECT FROM extractions WHERE due_at IS NOT NULL OFFSET ${LONG_QUEUE} LIMIT 1`.rowsByIndex(db)).length >
    0
  );
}

/** The type that a file has in one of the items that hold it, and the mail that brought it there, if any did. */
export async function declarationOf(db: Db, hash: string): Promise<{ contentType?: string; rawHash?: string }> {
  const holds = (doc: Fragment) => sql`json_array_elements(${doc}->'attachments') file WHERE file->>'hash' = ${hash}`;
  const [found] = await sql`
    SELECT (SELECT file->>'contentType' FROM ${holds(sql`i.doc`)} LIMIT 1) AS "contentType",
      coalesce(
        (SELECT raw_hash FROM messages m JOIN inbox USING (id)
         WHERE item_id = i.id AND EXISTS (SELECT FROM ${holds(sql`m.doc`)}) LIMIT 1),
        i.doc->'origin'->>'rawHash') AS "rawHash"
    FROM items i WHERE id = (SELECT item_id FROM search_files WHERE hash = ${hash} LIMIT 1)
  `.rowsByIndex<{ contentType: string | null; rawHash: string | null }>(db);
  return { contentType: found?.contentType ?? undefined, rawHash: found?.rawHash ?? undefined };
}

/** Gives undefined if the item has not been indexed yet. */
export async function extractionsOf(db: Db, itemId: string): Promise<Map<string, Extraction> | undefined> {
  const rows = await sql`
    SELECT hash, status, reason FROM search_items LEFT JOIN search_files USING (item_id)
    LEFT JOIN extractions ON id = hash WHERE item_id = ${itemId}`.rowsByIndex<Extraction & { hash: string }>(db);
  return rows.length ? new Map(rows.map(({ hash, ...extraction }) => [hash, extraction])) : undefined;
}

export interface Texts {
  id: string;
  text: string | null;
  followUps: ThreadMessage[] | null;
  /** The first passage with a match, from each of the first files that have one. */
  passages: { hash: string; isText: boolean; text: string }[] | null;
}

export function textsMatching(db: Db, ids: string[], terms: Term[], maxFiles: number): Promise<Texts[]> {
  return sql`
    SELECT id, ${new Fragment(SHORT_TEXT)} AS text, ${new Fragment(FOLLOW_UPS)} AS "followUps", (
      SELECT json_agg(hits) FROM (
        SELECT f.hash, is_text AS "isText", p.text FROM search_files f, LATERAL (
          SELECT text FROM search_passages p WHERE p.hash = f.hash AND ${anyOf(...terms.map(isInPassage))}
          ORDER BY number LIMIT 1) p
        WHERE f.item_id = i.id LIMIT ${maxFiles}) hits) AS passages
    FROM items i WHERE id = ANY (${ids}::uuid[])`.rowsByIndex(db);
}
