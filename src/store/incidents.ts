import type { Incident, NewIncident } from '../model/incident.ts';
import { isoText, page, query, queryByIndex, type Db, type Page, type PageQuery } from './sql.ts';

const COLUMNS = `id, kind, cause, item_id AS "itemId", folder, detail, remedy, status, count,
  ${isoText('at')} AS at`;

const incidents = (db: Db) => db('incidents').select(db.raw(COLUMNS));

export const listIncidents = (db: Db, filter: { status: string } & PageQuery): Promise<Page<Incident>> =>
  page(incidents(db).where({ status: filter.status }), filter, ['id', 'desc']);

export const findIncident = (db: Db, id: string): Promise<Incident | undefined> => incidents(db).where({ id }).first();

/** Returns whether there was such an incident that was still open. */
export async function closeIncident(db: Db, which: { id: string } | { cause: string }, status: Incident['status']) {
  return (await db('incidents').where(which).where({ status: 'open' }).update({ status })) > 0;
}

export async function closeIncidents(db: Db, causes: string[], status: Incident['status']): Promise<void> {
  await db('incidents').whereRaw('cause = ANY (?::text[])', [causes]).where({ status: 'open' }).update({ status });
}

const TAKE_UNALERTED = `
  WITH due AS (
    UPDATE site SET alerted_at = ?
    WHERE (alerted_at IS NULL OR alerted_at <= ?) AND EXISTS (SELECT FROM incidents WHERE NOT alerted) RETURNING 1)
  UPDATE incidents SET alerted = true WHERE NOT alerted AND EXISTS (SELECT FROM due) RETURNING ${COLUMNS}`;

/** Takes the incidents that nobody has been told of, unless the last alert went out after `quietSince`. */
export const takeUnalerted = (trx: Db, now: Date, quietSince: Date): Promise<Incident[]> =>
  queryByIndex(trx, TAKE_UNALERTED, [now, quietSince]);

export async function anyUnalerted(db: Db): Promise<boolean> {
  return (await query(db, 'SELECT FROM incidents WHERE NOT alerted LIMIT 1', [], 'any-unalerted')).length > 0;
}

const PRUNE_BATCH_SIZE = 500;

const NOTE_CLOSED = `
  UPDATE incidents SET seen_closed_at = ? WHERE id = ANY (ARRAY(
    SELECT id FROM incidents WHERE status IN ('retried', 'dismissed') AND seen_closed_at IS NULL LIMIT ${PRUNE_BATCH_SIZE}))
  RETURNING 1`;

const NAMED_IN_ALERTS = `
  SELECT DISTINCT named[1] AS id FROM outbox, regexp_matches(letter->>'text', '/api/incidents/([0-9a-f-]{36})/', 'g') named
  WHERE item_id IS NULL AND folder IS NULL AND letter->>'kind' = 'alert'`;

/**
 * Some closed incidents are still needed: one may be the only way to reach its mail, or the way by which erasure finds
 * an alert or the audit entry of a refusal.
 */
const PRUNE = `
  DELETE FROM incidents WHERE id = ANY (ARRAY(
    SELECT id FROM incidents i
    WHERE seen_closed_at < ? AND status IN ('retried', 'dismissed') AND id <> ALL (?::uuid[])
      AND NOT EXISTS (SELECT FROM legal_holds h WHERE h.item_id = i.item_id)
      AND (i.item_id IS NOT NULL OR NOT EXISTS (
        SELECT FROM inbox WHERE id = (i.remedy->>'inboxId')::uuid AND raw_hash IS NOT NULL))
    LIMIT ${PRUNE_BATCH_SIZE}))
  RETURNING 1`;

/** Removes the incidents that were found closed before some time. It yields after each batch. */
export async function* pruneIncidents(db: Db, now: Date, before: Date): AsyncGenerator<void> {
  while ((await query(db, NOTE_CLOSED, [now])).length > 0) yield;
  const named = (await query<{ id: string }>(db, NAMED_IN_ALERTS)).map(({ id }) => id);
  while ((await query(db, PRUNE, [before, named])).length > 0) yield;
}

// An incident with the status "running" records that a privileged action or a retry is under way. The event's commit
// removes it. If that commit never comes, its lease runs out and it becomes an open incident.

/** Returns false, and adds nothing, while an earlier run of the same event is unaccounted for. */
export async function addRunningIncident(db: Db, id: string, incident: NewIncident, now: Date, leasedUntil: Date) {
  const { kind, cause, itemId, folder, detail, remedy } = incident;
  const row = { id, kind, cause, item_id: itemId, folder, detail, remedy: JSON.stringify(remedy), at: now };
  const insert = db('incidents').insert({ ...row, leased_until: leasedUntil, status: 'running', alerted: true });
  return (await insert.onConflict().ignore().returning('id')).length > 0;
}

/** The incident gets a cause of its own, so that if the same fault happens again, that is a new incident. */
export async function markIncidentRunning(db: Db, id: string, leasedUntil: Date): Promise<void> {
  await db('incidents')
    .where({ id })
    .update({ status: 'running', cause: `retry ${id}`, leased_until: leasedUntil });
}

export async function closeRunningIncident(db: Db, id: string): Promise<void> {
  await db('incidents').where({ id }).update({ status: 'retried', leased_until: null });
}

export async function renewRunningIncidents(db: Db, ids: string[], leasedUntil: Date): Promise<void> {
  await db('incidents').whereIn('id', ids).where({ status: 'running' }).update({ leased_until: leasedUntil });
}

const OPENED = { status: 'open', alerted: false, leased_until: null };

export async function openRunningIncident(db: Db, id: string, detail: string): Promise<void> {
  await db('incidents')
    .where({ id })
    .whereIn('status', ['running', 'open'])
    .update({ ...OPENED, detail });
}

export async function openExpiredIncidents(db: Db, now: Date): Promise<void> {
  await db('incidents').where({ status: 'running' }).where('leased_until', '<=', now).update(OPENED);
}
