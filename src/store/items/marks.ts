import type { Trouble } from '../../model/incident.ts';
import { query, type Db } from '../sql.ts';

// A mark says that a privileged action, or a retry, is under way. It is an incident in waiting: the event's commit removes it,
// and if that never comes, its lease runs out and it opens.

/** It says whether the mark was set, which it is not while an earlier run of the same event is unaccounted for. */
export async function setMark(db: Db, id: string, trouble: Trouble, now: Date, leasedUntil: Date): Promise<boolean> {
  const { kind, cause, itemId, folder, detail, remedy } = trouble;
  const rows = await query(
    db,
    `INSERT INTO incidents (id, kind, cause, item_id, folder, detail, remedy, at, leased_until, status, alerted)
     VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', true) ON CONFLICT DO NOTHING RETURNING 1`,
    [id, kind, cause, itemId, folder, detail, JSON.stringify(remedy), now, leasedUntil],
  );
  return rows.length > 0;
}

/** It gets a cause of its own, so that the same trouble again is a new incident. */
export async function turnIntoMark(db: Db, id: string, leasedUntil: Date): Promise<void> {
  await db('incidents')
    .where({ id })
    .update({ status: 'running', cause: `retry ${id}`, leased_until: leasedUntil });
}

export async function closeMark(db: Db, id: string): Promise<void> {
  await db('incidents').where({ id }).update({ status: 'retried', leased_until: null });
}

export async function renewMarks(db: Db, ids: string[], leasedUntil: Date): Promise<void> {
  await db('incidents').whereIn('id', ids).where({ status: 'running' }).update({ leased_until: leasedUntil });
}

const OPENED = { status: 'open', alerted: false, leased_until: null };

export async function openMark(db: Db, id: string, detail: string): Promise<void> {
  await db('incidents')
    .where({ id })
    .whereIn('status', ['running', 'open'])
    .update({ ...OPENED, detail });
}

export async function openLapsedMarks(db: Db, now: Date): Promise<void> {
  await db('incidents').where({ status: 'running' }).where('leased_until', '<=', now).update(OPENED);
}
