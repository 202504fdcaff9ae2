import type { SourceStatus } from '../../model/source.ts';
import { query, type Db } from '../sql.ts';

/** A node's hold on a source. What is written under a lease that has passed to another node changes nothing. */
export type Lease = { name: string; node: string };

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
  const rows = await query<{ name: string }>(
    db,
    `UPDATE sources SET connected = connected AND node IS NOT DISTINCT FROM ?, node = ?, leased_until = ?
     WHERE name = ANY (ARRAY(
       SELECT name FROM sources WHERE name = ANY (?::text[]) AND (node = ? OR node IS NULL OR leased_until <= ?)
       ORDER BY name FOR NO KEY UPDATE))
     RETURNING name`,
    [node, node, until, names, node, now],
    'lease-sources',
  );
  return rows.map(({ name }) => name);
}

export async function releaseSources(db: Db, node: string, names: string[]): Promise<void> {
  await db('sources')
    .where({ node })
    .whereIn('name', names)
    .update({ node: null, leased_until: null, connected: false });
}

/** Undefined once the lease is lost. */
export function loadState(db: Db, lease: Lease): Promise<SourceState | undefined> {
  const columns = 'generation, last_uid::float8 AS "lastUid", tried_with AS "triedWith", failures, asked, answered';
  return db('sources').where(lease).first(db.raw(columns));
}

/** It gives the number of this request, for `isAnswered`. */
export async function askForPoll(db: Db, name: string): Promise<number> {
  const sql = 'UPDATE sources SET asked = asked + 1 WHERE name = ? RETURNING asked';
  return (await query<{ asked: number }>(db, sql, [name]))[0]?.asked ?? 0;
}

export async function isAnswered(db: Db, name: string, asked: number): Promise<boolean> {
  return (await query(db, 'SELECT FROM sources WHERE name = ? AND answered < ?', [name, asked])).length === 0;
}

export async function sourcesAsked(db: Db, node: string): Promise<string[]> {
  const sql = 'SELECT name FROM sources WHERE asked > answered AND node = ?';
  return (await query<{ name: string }>(db, sql, [node], 'sources-asked')).map(({ name }) => name);
}

export async function saveConnected(db: Db, lease: Lease, connected: boolean): Promise<void> {
  await db('sources').where(lease).update({ connected });
}

export async function saveSuccess(db: Db, lease: Lease, poll: { at: Date; answered: number; triedWith: string }) {
  const { at, answered, triedWith } = poll;
  await db('sources').where(lease).update({ polled_at: at, failures: 0, answered, tried_with: triedWith });
}

export async function saveFailure(db: Db, lease: Lease, poll: { at: Date; answered: number; error: string }) {
  const { at, answered, error } = poll;
  // What was asked for may not have been done, so the next poll that works tries the leftovers again.
  const unfinished = db.raw('CASE WHEN answered = ? THEN tried_with END', [answered]);
  const failure = { error, error_at: at, failures: db.raw('failures + 1'), connected: false };
  await db('sources')
    .where(lease)
    .update({ ...failure, answered, tried_with: unfinished });
}

type StatusRow = Omit<SourceStatus, 'left'> & { name: string; left: Partial<SourceStatus['left']> | null };

const NOTHING_LEFT = { tooLarge: 0, unrouted: 0, unreadable: 0, untidied: 0 };
const ISO = `'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'`;

export async function statusOfSources(db: Db, names: string[], now: Date): Promise<Map<string, SourceStatus>> {
  const rows = await query<StatusRow>(
    db,
    `SELECT name, CASE WHEN leased_until > ? THEN node END AS node, connected AND leased_until > ? AS connected,
       to_char(polled_at, ${ISO}) AS "lastPollAt", failures, error AS "lastError",
       to_char(error_at, ${ISO}) AS "lastErrorAt", taken::float8,
       (SELECT json_object_agg(reason, count)
        FROM (SELECT reason, count(*) FROM source_leftovers WHERE source = s.name GROUP BY reason) counts) AS "left"
     FROM sources s WHERE name = ANY (?::text[])`,
    [now, now, names],
  );
  return new Map(rows.map(({ name, left, ...status }) => [name, { ...status, left: { ...NOTHING_LEFT, ...left } }]));
}
