// The queries of imports, exports and watched directories.
import type { Queue } from './claims.ts';
import { query, queryByIndex, queryOne, type Db } from './sql.ts';

export interface ImportedDocument {
  key: string;
  itemId: string;
  fieldsHash: string | null;
}

export async function importedDocuments(db: Db, keys: string[]): Promise<Map<string, ImportedDocument>> {
  const sql = 'SELECT key, item_id AS "itemId", fields_hash AS "fieldsHash" FROM imports WHERE key = ANY (?::text[])';
  return new Map((await query<ImportedDocument>(db, sql, [keys])).map((row) => [row.key, row]));
}

/** What has become of a message in a folder's inbox. */
export interface ImportedMailStatus {
  fingerprint: string;
  /** It is waiting to be processed, or is being processed now. */
  isAwaited: boolean;
  /** It failed, and will be tried again. */
  isPutOff: boolean;
  isErased: boolean;
  itemId: string | null;
  refusal: string | null;
}

/**
 * This probes the index once for each fingerprint. With "fingerprint = ANY", the planner would read all the mail of a
 * folder that it believes to be small.
 */
const WITH_FINGERPRINTS = `id = ANY (ARRAY(
  SELECT (SELECT id FROM inbox WHERE folder = ? AND fingerprint = one) FROM unnest(?::text[]) one))`;

const IMPORTED_MAIL_STATUSES = `
  SELECT fingerprint, raw_hash IS NULL AS "isErased",
    due_at IS NOT NULL AND (tries = 0 OR claim IS NOT NULL) AS "isAwaited",
    due_at IS NOT NULL AND tries > 0 AND claim IS NULL AS "isPutOff",
    (SELECT item_id FROM messages WHERE id = i.id) AS "itemId",
    (SELECT detail FROM incidents WHERE cause = 'mail ' || i.id AND status IN ('open', 'running')) AS refusal
  FROM inbox i WHERE ${WITH_FINGERPRINTS}`;

export async function importedMailStatuses(db: Db, folder: string, fingerprints: string[]) {
  const rows = await query<ImportedMailStatus>(db, IMPORTED_MAIL_STATUSES, [folder, fingerprints]);
  return new Map(rows.map((row) => [row.fingerprint, row]));
}

const FORGET_REFUSED = `
  WITH forgotten AS (
    DELETE FROM inbox i
    WHERE ${WITH_FINGERPRINTS} AND due_at IS NULL AND envelope->'arrival'->>'via' = 'import'
      AND (SELECT id FROM messages WHERE id = i.id) IS NULL
    RETURNING id, fingerprint),
  closed AS (
    UPDATE incidents SET status = 'retried'
    WHERE cause = ANY (ARRAY(SELECT 'mail ' || id FROM forgotten)) AND status = 'open')
  SELECT * FROM forgotten`;

type Forgotten = { id: string; fingerprint: string };

/** Removes imported mail that reached no item, so that it can be imported again. Delivered mail is never touched. */
export const forgetRefusedMail = (db: Db, folder: string, fingerprints: string[]): Promise<Forgotten[]> =>
  query(db, FORGET_REFUSED, [folder, fingerprints]);

const REPOINT_REFUSALS = `
  UPDATE incidents SET remedy = (remedy::jsonb || jsonb_build_object('inboxId', i.id))::json
  FROM json_to_recordset(?) AS old(id text, fingerprint text) JOIN inbox i ON (i.folder, i.fingerprint) = (?, old.fingerprint)
  WHERE remedy->>'inboxId' = old.id`;

/** Points the incidents of earlier tries at the new inbox row, so that erasing the mail also erases what they quote. */
export async function repointRefusals(db: Db, folder: string, forgotten: Forgotten[]): Promise<void> {
  if (forgotten.length > 0) await queryByIndex(db, REPOINT_REFUSALS, [JSON.stringify(forgotten), folder]);
}

const IMPORTED_THREAD = `
  SELECT max(item_id::text COLLATE "C") AS id FROM messages m
  WHERE message_id = ANY (?::text[])
    AND (SELECT envelope->'arrival'->>'via' = 'import' FROM inbox WHERE id = m.id)
    AND (SELECT folder = ? AND NOT deleted FROM items WHERE id = m.item_id)`;

/** The newest item in a folder that holds imported mail with one of these Message-IDs. */
export async function findImportedThread(db: Db, folder: string, messageIds: string[]): Promise<string | undefined> {
  const found = await queryOne<{ id: string | null }>(
    db,
    IMPORTED_THREAD,
    [messageIds, folder],
    'find-imported-thread',
  );
  return found?.id ?? undefined;
}

/** Those of these items that are in a folder, or were until they were deleted. */
export async function itemsAmong(db: Db, folder: string, ids: string[]): Promise<Set<string>> {
  const sql = 'SELECT id, folder FROM items WHERE id = ANY (?::uuid[])';
  const rows = ids.length ? await query<{ id: string; folder: string }>(db, sql, [ids]) : [];
  return new Set(rows.filter((row) => row.folder === folder).map(({ id }) => id));
}

export const countWithTimers = async (db: Db, itemIds: string[]): Promise<number> =>
  (await query(db, 'SELECT FROM timers WHERE id = ANY (?::uuid[])', [itemIds])).length;

const RECEIVED = `
  SELECT m.id, m.doc->>'at' AS at, m.doc->>'from' AS "from", (SELECT raw_hash FROM inbox WHERE id = m.id) AS "rawHash"
  FROM messages m WHERE item_id = ?`;

/** The mail that reached an item. */
export const receivedBy = (db: Db, itemId: string) =>
  query<{ id: string; at: string; from: string | null; rawHash: string }>(db, RECEIVED, [itemId], 'received-by');

const REWRITTEN = `
  SELECT FROM audit WHERE chain = ? AND position > 1 AND result = 'applied'
    AND jsonb_exists_any(details::jsonb->'changes', '{subject,text,html,attachments}') LIMIT 1`;

/** Whether more than an item's fields has changed since it was made. */
export const wasRewritten = async (db: Db, itemId: string): Promise<boolean> =>
  (await query(db, REWRITTEN, [itemId])).length > 0;

export interface WatchRun {
  at: string;
  imported: number;
  present: number;
  waiting: number;
  refused: number;
  problems: string[];
}

export const WATCHES: Queue<{ lastRun: WatchRun | null }> = {
  table: 'watches',
  set: 'wanted = false',
  returning: 'q.last_run AS "lastRun"',
};

/** Has a watch run as soon as any current run has ended, and try again the files that it refused. */
export async function requestWatchRun(db: Db, id: string, now: Date): Promise<void> {
  await db('watches').insert({ id, due_at: now, wanted: true }).onConflict('id').merge();
  await db('watched_files').where({ watch: id }).whereNotNull('refused_under').update({ refused_under: null });
}

export async function removeWatch(db: Db, id: string): Promise<void> {
  await db('watches').where({ id }).delete();
}

/** Returns whether the claim still held. */
export async function finishRun(db: Db, id: string, claim: string, run: WatchRun, next: Date): Promise<boolean> {
  const sql = `
    UPDATE watches SET last_run = ?, due_at = CASE WHEN wanted THEN due_at ELSE ? END, claim = NULL, leased_until = NULL
    WHERE id = ? AND claim = ? RETURNING 1`;
  return (await query(db, sql, [JSON.stringify(run), next, id, claim])).length > 0;
}

export function watchStates(db: Db, ids: string[], now: Date) {
  const sql = `SELECT id, coalesce(leased_until > ?, false) AS running, due_at AS "nextRunAt", last_run AS "lastRun"
    FROM watches WHERE id = ANY (?::text[])`;
  return query<{ id: string; running: boolean; nextRunAt: Date; lastRun: WatchRun | null }>(db, sql, [now, ids]);
}

export interface WatchedFile {
  key: string;
  stamp: string;
  /** When it was first seen with this stamp. It is brought forward now and then, for as long as the file is there. */
  seenAt: Date;
  done: boolean;
  refusal: string | null;
  refusedUnder: string | null;
}

export async function watchedFiles(db: Db, watch: string, keys: string[]): Promise<Map<string, WatchedFile>> {
  // The LIMIT keeps this to one probe for each key, whatever the planner believes of the table.
  const sql = `
    SELECT key, stamp, seen_at AS "seenAt", done, refusal, refused_under AS "refusedUnder"
    FROM unnest(?::text[]) one, LATERAL (SELECT * FROM watched_files WHERE watch = ? AND key = one LIMIT 1) found`;
  return new Map((await query<WatchedFile>(db, sql, [keys, watch])).map((row) => [row.key, row]));
}

const REMEMBER = `
  INSERT INTO watched_files (watch, key, stamp, seen_at, done, refusal, refused_under)
  SELECT ?, * FROM json_to_recordset(?)
    AS r(key text, stamp text, "seenAt" timestamptz, done boolean, refusal text, "refusedUnder" text)
  ON CONFLICT (watch, key) DO UPDATE SET (stamp, seen_at, done, refusal, refused_under) =
    (excluded.stamp, excluded.seen_at, excluded.done, excluded.refusal, excluded.refused_under)`;

export async function rememberFiles(db: Db, watch: string, files: WatchedFile[]): Promise<void> {
  if (files.length > 0) await query(db, REMEMBER, [watch, JSON.stringify(files)]);
}

export async function forgetFiles(db: Db, watch: string, seenBefore: Date): Promise<void> {
  await db('watched_files').where({ watch }).where('seen_at', '<', seenBefore).delete();
}
