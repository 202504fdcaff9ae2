import type { Incident } from '../model/incident.ts';
import { page, query, type Db, type Page, type PageQuery } from './sql.ts';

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
