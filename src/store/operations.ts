// What operators look at: the nodes that are running, the database itself, and the length of the queues.
import type { DutyName } from '../model/node.ts';
import { query, queryByIndex, type Db } from './sql.ts';

export interface NodeRow {
  id: string;
  name: string;
  version: string;
  duties: DutyName[];
  startedAt: Date;
  seenAt: Date;
}

export async function saveNode(db: Db, { startedAt, seenAt, ...node }: NodeRow): Promise<void> {
  await db('nodes')
    .insert({ ...node, started_at: startedAt, seen_at: seenAt })
    .onConflict('id')
    .merge(['seen_at']);
}

export const nodesSeenSince = (db: Db, since: Date): Promise<NodeRow[]> =>
  db('nodes')
    .select('id', 'name', 'version', 'duties', { startedAt: 'started_at', seenAt: 'seen_at' })
    .where('seen_at', '>=', since)
    .orderBy(['name', 'id']);

export async function forgetNodes(db: Db, id: string, unseenSince: Date): Promise<void> {
  await db('nodes').where({ id }).orWhere('seen_at', '<', unseenSince).delete();
}

export const migrationsApplied = (db: Db): Promise<string[]> => db<{ name: string }>('knex_migrations').pluck('name');

export async function databaseFacts(db: Db) {
  const sql = `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
    current_setting('fsync')::boolean AS fsync, clock_timestamp() AS now`;
  return (await query<{ version: string; fsync: boolean; now: Date }>(db, sql))[0]!;
}

export interface Backlog {
  queue: string;
  /** How many rows are due, up to MAX_COUNTED. */
  due: number;
  /** How long the first of them has been due. */
  seconds: number;
}

/** Counting stops here, so that it stays cheap when a queue is very long. */
const MAX_COUNTED = 100_000;

const BACKLOGS = Object.entries({ inbox: 'inbox', timers: 'timers', family: 'family_events', outbox: 'outbox' })
  .map(
    ([queue, table]) => `
    SELECT '${queue}' AS queue, count(*) AS due, coalesce(extract(epoch FROM :now - min(due_at)), 0)::float AS seconds
    FROM (SELECT due_at FROM ${table} WHERE due_at <= :now ORDER BY due_at LIMIT ${MAX_COUNTED}) first`,
  )
  .join(' UNION ALL ');

export const backlogs = (db: Db, now: Date): Promise<Backlog[]> => queryByIndex(db, BACKLOGS, { now });

export const openIncidentsByKind = (db: Db): Promise<{ kind: string; count: number }[]> =>
  query(db, `SELECT kind, count(*) FROM incidents WHERE status = 'open' GROUP BY kind`);
