import type { Incident } from '../../model/incident.ts';
import { page, query, type Db, type Page, type PageQuery } from '../sql.ts';

const COLUMNS = `id, kind, cause, item_id AS "itemId", folder, detail, remedy, status, count,
  to_char(at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS at`;

const incidents = (db: Db) => db('incidents').select(db.raw(COLUMNS));

export const listIncidents = (db: Db, filter: { status: string } & PageQuery): Promise<Page<Incident>> =>
  page(incidents(db).where({ status: filter.status }), filter, ['id', 'desc'], (incident: Incident) => incident.id);

export const findIncident = (db: Db, id: string): Promise<Incident | undefined> => incidents(db).where({ id }).first();

/** It says whether there was such an incident still open. */
export async function closeIncident(db: Db, which: { id: string } | { cause: string }, status: Incident['status']) {
  return (await db('incidents').where(which).where({ status: 'open' }).update({ status })) > 0;
}

export async function closeIncidents(db: Db, causes: string[], status: Incident['status']): Promise<void> {
  await query(db, `UPDATE incidents SET status = ? WHERE cause = ANY (?::text[]) AND status = 'open'`, [
    status,
    causes,
  ]);
}

/** Takes the incidents that nobody has been told of, unless the last alert went out after `quietSince`. */
export function takeUnalerted(trx: Db, now: Date, quietSince: Date): Promise<Incident[]> {
  return query(
    trx,
    `WITH turn AS (
       UPDATE site SET alerted_at = ?
       WHERE (alerted_at IS NULL OR alerted_at <= ?) AND EXISTS (SELECT FROM incidents WHERE NOT alerted) RETURNING 1)
     UPDATE incidents SET alerted = true WHERE NOT alerted AND EXISTS (SELECT FROM turn) RETURNING ${COLUMNS}`,
    [now, quietSince],
  );
}

export async function anyUnalerted(db: Db): Promise<boolean> {
  return (await query(db, 'SELECT FROM incidents WHERE NOT alerted LIMIT 1', [], 'any-unalerted')).length > 0;
}

const PRUNED_AT_ONCE = 500;

const NOTE_CLOSED = `
  UPDATE incidents SET seen_closed_at = ? WHERE id = ANY (ARRAY(
    SELECT id FROM incidents WHERE status IN ('retried', 'dismissed') AND seen_closed_at IS NULL LIMIT ${PRUNED_AT_ONCE}))
  RETURNING 1`;

const NAMED_IN_ALERTS = `
  SELECT DISTINCT named[1] AS id FROM outbox, regexp_matches(letter->>'text', '/api/incidents/([0-9a-f-]{36})/', 'g') named
  WHERE item_id IS NULL AND folder IS NULL AND letter->>'kind' = 'alert'`;

/**
 * Some closed incidents are still needed. One may be the only way to the mail that it keeps, or the way by which erasure
 * finds an alert, or the audit entry of a refusal.
 */
const PRUNE = `
  DELETE FROM incidents WHERE id = ANY (ARRAY(
    SELECT id FROM incidents i
    WHERE seen_closed_at < ? AND status IN ('retried', 'dismissed') AND id <> ALL (?::uuid[])
      AND NOT EXISTS (SELECT FROM legal_holds h WHERE h.item_id = i.item_id)
      AND (i.item_id IS NOT NULL OR NOT EXISTS (
        SELECT FROM inbox WHERE id = (i.remedy->>'inboxId')::uuid AND raw_hash IS NOT NULL))
    LIMIT ${PRUNED_AT_ONCE}))
  RETURNING 1`;

/** Removes the incidents that were found closed before some time. It pauses after each portion. */
export async function* pruneIncidents(db: Db, now: Date, before: Date): AsyncGenerator<void> {
  while ((await query(db, NOTE_CLOSED, [now])).length > 0) yield;
  const named = (await query<{ id: string }>(db, NAMED_IN_ALERTS)).map(({ id }) => id);
  while ((await query(db, PRUNE, [before, named])).length > 0) yield;
}
