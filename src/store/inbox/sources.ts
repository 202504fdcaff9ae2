// The state of polled mailboxes. A leftover is a message that was not taken, or is yet to be marked, moved or deleted.
import type { LeftoverReason, SourceStatus } from '../../model/source.ts';
import { isoText, query, queryOne, type Db } from '../sql.ts';

/** A node's hold on a source. What is written under a lease that has passed to another node changes nothing. */
export type SourceLease = { name: string; node: string };

export interface SourceState {
  /** Names the mailbox and the UIDVALIDITY that `lastUid` and the leftovers belong to. */
  generation: string | null;
  lastUid: number;
  /** A hash of the settings under which the leftovers were last tried. */
  triedWith: string | null;
  failures: number;
  /** How many polls have been asked for, and how many of those are over. */
  asked: number;
  answered: number;
}

export async function addSource(db: Db, name: string): Promise<void> {
  await db('sources').insert({ name }).onConflict('name').ignore();
}

export async function deleteSource(db: Db, name: string): Promise<void> {
  await db('sources').where({ name }).delete();
}

/** Renews a node's leases on these sources, takes those that are free, and gives the names of all that it now holds. */
export async function leaseSources(db: Db, node: string, names: string[], now: Date, until: Date): Promise<string[]> {
  const sql = `UPDATE sources SET connected = connected AND node IS NOT DISTINCT FROM :node, node = :node, leased_until = :until
    WHERE name = ANY (ARRAY(
      SELECT name FROM sources WHERE name = ANY (:names::text[]) AND (node = :node OR node IS NULL OR leased_until <= :now)
      ORDER BY name FOR NO KEY UPDATE))
    RETURNING name`;
  const rows = await query<{ name: string }>(db, sql, { node, names, now, until }, 'lease-sources');
  return rows.map(({ name }) => name);
}

export async function releaseSources(db: Db, node: string, names: string[]): Promise<void> {
  await db('sources')
    .where({ node })
    .whereIn('name', names)
    .update({ node: null, leased_until: null, connected: false });
}

/** Gives undefined once the lease is lost. */
export function loadState(db: Db, lease: SourceLease): Promise<SourceState | undefined> {
  const columns = 'generation, last_uid::float8 AS "lastUid", tried_with AS "triedWith", failures, asked, answered';
  return db('sources').where(lease).first(db.raw(columns));
}

/** Returns the number of this request, which `isAnswered` takes. */
export async function askForPoll(db: Db, name: string): Promise<number> {
  const sql = 'UPDATE sources SET asked = asked + 1 WHERE name = ? RETURNING asked';
  return (await queryOne<{ asked: number }>(db, sql, [name]))?.asked ?? 0;
}

export async function isAnswered(db: Db, name: string, asked: number): Promise<boolean> {
  return (await query(db, 'SELECT FROM sources WHERE name = ? AND answered < ?', [name, asked])).length === 0;
}

export async function sourcesAsked(db: Db, node: string): Promise<string[]> {
  const sql = 'SELECT name FROM sources WHERE asked > answered AND node = ?';
  return (await query<{ name: string }>(db, sql, [node], 'sources-asked')).map(({ name }) => name);
}

export async function saveConnected(db: Db, lease: SourceLease, connected: boolean): Promise<void> {
  await db('sources').where(lease).update({ connected });
}

export async function saveSuccess(db: Db, lease: SourceLease, poll: { at: Date; answered: number; triedWith: string }) {
  const { at, answered, triedWith } = poll;
  await db('sources').where(lease).update({ polled_at: at, failures: 0, answered, tried_with: triedWith });
}

export async function saveFailure(db: Db, lease: SourceLease, poll: { at: Date; answered: number; error: string }) {
  const { at, answered, error } = poll;
  // What was asked for may not have been done, so the next poll that works tries the leftovers again.
  const unfinished = db.raw('CASE WHEN answered = ? THEN tried_with END', [answered]);
  const failure = { error, error_at: at, failures: db.raw('failures + 1'), connected: false };
  await db('sources')
    .where(lease)
    .update({ ...failure, answered, tried_with: unfinished });
}

type StatusRow = Omit<SourceStatus, 'left'> & { name: string; left: Partial<SourceStatus['left']> | null };

const NOTHING_LEFT = { tooLarge: 0, unrouted: 0, unreadable: 0, untidied: 0, deleted: 0 };

export async function statusOfSources(db: Db, names: string[], now: Date): Promise<Map<string, SourceStatus>> {
  const rows = await query<StatusRow>(
    db,
    `SELECT name, CASE WHEN leased_until > ? THEN node END AS node, connected AND leased_until > ? AS connected,
       ${isoText('polled_at')} AS "lastPollAt", failures, error AS "lastError",
       ${isoText('error_at')} AS "lastErrorAt", taken::float8,
       (SELECT json_object_agg(reason, count)
        FROM (SELECT reason, count(*) FROM source_leftovers WHERE source = s.name GROUP BY reason) counts) AS "left"
     FROM sources s WHERE name = ANY (?::text[])`,
    [now, now, names],
  );
  return new Map(rows.map(({ name, left, ...status }) => [name, { ...status, left: { ...NOTHING_LEFT, ...left } }]));
}

/** A lease, with the generation of the mailbox that its UIDs refer to. */
export type MailboxLease = SourceLease & { generation: string };

export interface Leftover {
  uid: number;
  reason: LeftoverReason;
}

/** What became of some messages. */
export interface SourceProgress {
  /** The fingerprints of the messages that have been stored. */
  fingerprints: string[];
  left: Leftover[];
  /** The UIDs with which there is no more to do. */
  done: number[];
}

/** UIDs of another mailbox or UIDVALIDITY mean nothing (RFC 9051 §2.3.1.1), so they are dropped. Fingerprints stay. */
export async function startGeneration(db: Db, { name, node, generation }: MailboxLease): Promise<void> {
  const sql = `WITH s AS (UPDATE sources SET generation = ?, last_uid = 0 WHERE name = ? AND node = ? RETURNING name)
    DELETE FROM source_leftovers WHERE source = (SELECT name FROM s)`;
  await query(db, sql, [generation, name, node]);
}

export async function knownFingerprints(db: Db, source: string, fingerprints: string[]): Promise<Set<string>> {
  // Each is looked up by itself, because on a small table the planner would rather read all rows of the source.
  const sql = `SELECT m.fingerprint FROM unnest(?::text[]) wanted,
    LATERAL (SELECT fingerprint FROM source_messages WHERE source = ? AND fingerprint = wanted LIMIT 1) m`;
  const rows = await query<{ fingerprint: string }>(db, sql, [fingerprints, source], 'known-fingerprints');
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

/** Returns whether the node still held the lease. */
export async function saveProgress(db: Db, lease: MailboxLease, { fingerprints, left, done }: SourceProgress) {
  const { name, node, generation } = lease;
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
