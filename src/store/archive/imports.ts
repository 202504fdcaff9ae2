import { query, type Db } from '../sql.ts';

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
export interface MailStanding {
  fingerprint: string;
  /** Its turn is still to come, or under way. */
  isAwaited: boolean;
  /** It failed, and will be tried again. */
  isPutOff: boolean;
  isErased: boolean;
  itemId: string | null;
  refusal: string | null;
}

/** One probe each. Given "fingerprint = ANY", the planner reads all the mail of a folder that it believes to be small. */
const WITH_FINGERPRINTS = `id = ANY (ARRAY(
  SELECT (SELECT id FROM inbox WHERE folder = ? AND fingerprint = one) FROM unnest(?::text[]) one))`;

const STANDINGS = `
  SELECT fingerprint, raw_hash IS NULL AS "isErased",
    due_at IS NOT NULL AND (tries = 0 OR claim IS NOT NULL) AS "isAwaited",
    due_at IS NOT NULL AND tries > 0 AND claim IS NULL AS "isPutOff",
    (SELECT item_id FROM messages WHERE id = i.id) AS "itemId",
    (SELECT detail FROM incidents WHERE cause = 'mail ' || i.id AND status IN ('open', 'running')) AS refusal
  FROM inbox i WHERE ${WITH_FINGERPRINTS}`;

export async function mailStandings(db: Db, folder: string, fingerprints: string[]) {
  const rows = await query<MailStanding>(db, STANDINGS, [folder, fingerprints]);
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

interface Forgotten {
  id: string;
  fingerprint: string;
}

/** Makes way for another try at imported mail that reached no item. Mail that was delivered is never touched. */
export const forgetRefusedMail = (db: Db, folder: string, fingerprints: string[]): Promise<Forgotten[]> =>
  query(db, FORGET_REFUSED, [folder, fingerprints]);

const REPOINT_REFUSALS = `
  UPDATE incidents SET remedy = (remedy::jsonb || jsonb_build_object('inboxId', i.id))::json
  FROM json_to_recordset(?) AS old(id text, fingerprint text) JOIN inbox i ON (i.folder, i.fingerprint) = (?, old.fingerprint)
  WHERE remedy->>'inboxId' = old.id`;

/** Ties the incidents of earlier tries to the mail as it is stored now, so that erasing it finds what they quote. */
export async function repointRefusals(db: Db, folder: string, forgotten: Forgotten[]): Promise<void> {
  if (forgotten.length > 0) await query(db, REPOINT_REFUSALS, [JSON.stringify(forgotten), folder]);
}

const IMPORTED_THREAD = `
  SELECT item_id AS id FROM messages m
  WHERE message_id = ANY (?::text[])
    AND (SELECT envelope->'arrival'->>'via' = 'import' FROM inbox WHERE id = m.id)
    AND (SELECT folder = ? AND NOT deleted FROM items WHERE id = m.item_id)`;

/** The newest item in a folder that holds imported mail with one of these Message-IDs. */
export async function findImportedThread(db: Db, folder: string, messageIds: string[]): Promise<string | undefined> {
  const found = await query<{ id: string }>(db, IMPORTED_THREAD, [messageIds, folder], 'find-imported-thread');
  return found
    .map(({ id }) => id)
    .sort()
    .at(-1);
}

/** Those of these items that are in a folder, or were until they were deleted. */
export async function itemsAmong(db: Db, folder: string, ids: string[]): Promise<Set<string>> {
  const sql = 'SELECT id, folder FROM items WHERE id = ANY (?::uuid[])';
  const rows = ids.length ? await query<{ id: string; folder: string }>(db, sql, [ids]) : [];
  return new Set(rows.filter((row) => row.folder === folder).map(({ id }) => id));
}

export async function countWithTimers(db: Db, itemIds: string[]): Promise<number> {
  return (await query(db, 'SELECT FROM timers WHERE id = ANY (?::uuid[])', [itemIds])).length;
}
