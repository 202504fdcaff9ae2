import type { LeftoverReason } from '../../model/source.ts';
import type { Lease } from './sources.ts';
import { query, type Db } from '../sql.ts';

/** A lease, and the mailbox that UIDs are meant in. */
export type Position = Lease & { generation: string };

export interface Leftover {
  uid: number;
  reason: LeftoverReason;
}

/** What became of some messages. */
export interface Progress {
  /** Those of the messages that have been stored. */
  fingerprints: string[];
  left: Leftover[];
  /** The UIDs with which there is no more to do. */
  done: number[];
}

/** UIDs of another mailbox or UIDVALIDITY mean nothing (RFC 9051 §2.3.1.1). The fingerprints stay. */
export async function startGeneration(db: Db, { name, node, generation }: Position): Promise<void> {
  await query(
    db,
    `WITH s AS (UPDATE sources SET generation = ?, last_uid = 0 WHERE name = ? AND node = ? RETURNING name)
     DELETE FROM source_leftovers WHERE source = (SELECT name FROM s)`,
    [generation, name, node],
  );
}

export async function knownFingerprints(db: Db, source: string, fingerprints: string[]): Promise<Set<string>> {
  const rows = await query<{ fingerprint: string }>(
    db,
    // Each is looked up by itself: on a young table the planner would rather read all of the source's.
    `SELECT m.fingerprint FROM unnest(?::text[]) wanted,
       LATERAL (SELECT fingerprint FROM source_messages WHERE source = ? AND fingerprint = wanted LIMIT 1) m`,
    [fingerprints, source],
    'known-fingerprints',
  );
  return new Set(rows.map(({ fingerprint }) => fingerprint));
}

const SAVE_PROGRESS = `
  WITH s AS (
    UPDATE sources SET last_uid = greatest(last_uid, ?), taken = taken + ?
    WHERE name = ? AND node = ? AND generation = ? RETURNING name),
  taken AS (INSERT INTO source_messages SELECT name, unnest(?::text[]) FROM s ON CONFLICT DO NOTHING),
  done AS (DELETE FROM source_leftovers WHERE source = (SELECT name FROM s) AND uid = ANY (?::bigint[])),
  left_over AS (
    INSERT INTO source_leftovers SELECT name, uid, reason FROM s, json_to_recordset(?) AS r(uid bigint, reason text)
    ON CONFLICT (source, uid) DO UPDATE SET reason = excluded.reason)
  SELECT FROM s`;

/** It says whether the position was still the node's. */
export async function saveProgress(
  db: Db,
  position: Position,
  { fingerprints, left, done }: Progress,
): Promise<boolean> {
  const { name, node, generation } = position;
  const lastUid = Math.max(0, ...done, ...left.map(({ uid }) => uid));
  const bindings = [lastUid, fingerprints.length, name, node, generation, fingerprints, done, JSON.stringify(left)];
  return (await query(db, SAVE_PROGRESS, bindings, 'save-progress')).length > 0;
}

export function leftoversAfter(db: Db, source: string, uid: number, limit: number): Promise<Leftover[]> {
  const sql =
    'SELECT l.uid::float8, reason FROM source_leftovers l WHERE source = ? AND l.uid > ? ORDER BY l.uid LIMIT ?';
  return query(db, sql, [source, uid, limit]);
}

export async function reasonsLeft(db: Db, source: string): Promise<LeftoverReason[]> {
  return db('source_leftovers').where({ source }).distinct('reason').pluck('reason');
}

export async function isInboxLongerThan(db: Db, length: number, now: Date): Promise<boolean> {
  return (await query(db, 'SELECT FROM inbox WHERE due_at <= ? OFFSET ? LIMIT 1', [now, length])).length > 0;
}
