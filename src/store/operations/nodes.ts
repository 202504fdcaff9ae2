import type { DutyName } from '../../model/node.ts';
import { query, type Db } from '../sql.ts';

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
  query(
    db,
    `SELECT id, name, version, duties, started_at AS "startedAt", seen_at AS "seenAt" FROM nodes
     WHERE seen_at >= ? ORDER BY name, id`,
    [since],
  );

export async function forgetNodes(db: Db, id: string, unseenSince: Date): Promise<void> {
  await db('nodes').where({ id }).orWhere('seen_at', '<', unseenSince).delete();
}

export const migrationsApplied = (db: Db): Promise<string[]> => db<{ name: string }>('knex_migrations').pluck('name');

export async function databaseFacts(db: Db) {
  const sql = `SELECT split_part(current_setting('server_version'), ' ', 1) AS version,
    current_setting('fsync')::boolean AS fsync, clock_timestamp() AS now`;
  return (await query<{ version: string; fsync: boolean; now: Date }>(db, sql))[0]!;
}
