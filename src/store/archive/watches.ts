import type { Queue } from '../claims.ts';
import { query, type Db } from '../sql.ts';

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

/** It runs as soon as it can, after any run that is under way, and tries again what it refused. */
export async function wantWatch(db: Db, id: string, now: Date): Promise<void> {
  await db('watches').insert({ id, due_at: now, wanted: true }).onConflict('id').merge();
  await db('watched_files').where({ watch: id }).whereNotNull('refused_under').update({ refused_under: null });
}

export async function removeWatch(db: Db, id: string): Promise<void> {
  await db('watches').where({ id }).delete();
}

/** It says whether the claim still held. */
export async function finishRun(db: Db, id: string, claim: string, run: WatchRun, next: Date): Promise<boolean> {
  const sql = `
    UPDATE watches SET last_run = ?, due_at = CASE WHEN wanted THEN due_at ELSE ? END, claim = NULL, leased_until = NULL
    WHERE id = ? AND claim = ? RETURNING 1`;
  return (await query(db, sql, [JSON.stringify(run), next, id, claim])).length > 0;
}

export function watchStates(db: Db, ids: string[], now: Date) {
  return query<{ id: string; running: boolean; nextRunAt: Date; lastRun: WatchRun | null }>(
    db,
    `SELECT id, coalesce(leased_until > ?, false) AS running, due_at AS "nextRunAt", last_run AS "lastRun"
     FROM watches WHERE id = ANY (?::text[])`,
    [now, ids],
  );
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
