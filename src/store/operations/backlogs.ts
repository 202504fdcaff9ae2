import { query, type Db } from '../sql.ts';

export interface Backlog {
  queue: string;
  /** How many rows are due, up to MAX_COUNTED. */
  due: number;
  /** How long the first of them has been due. */
  seconds: number;
}

/** So that looking stays cheap when it matters most. */
const MAX_COUNTED = 100_000;

const BACKLOGS = ['inbox', 'timers', 'outbox']
  .map(
    (queue) => `
    SELECT '${queue}' AS queue, count(*) AS due, coalesce(extract(epoch FROM :now - min(due_at)), 0)::float AS seconds
    FROM (SELECT due_at FROM ${queue} WHERE due_at <= :now ORDER BY due_at LIMIT ${MAX_COUNTED}) first`,
  )
  .join(' UNION ALL ');

export const backlogs = async (db: Db, now: Date): Promise<Backlog[]> =>
  (await db.raw<{ rows: Backlog[] }>(BACKLOGS, { now })).rows;

export const openIncidentsByKind = (db: Db): Promise<{ kind: string; count: number }[]> =>
  query(db, `SELECT kind, count(*) FROM incidents WHERE status = 'open' GROUP BY kind`);
