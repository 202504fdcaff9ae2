import { messageOf } from '../../model/problem.ts';
import type { Postgres } from './durable-postgres.ts';

const MIB = 2 ** 20;
const LOOK_EVERY_BYTES = 4 * MIB;

/** The log that a restart after a crash has to replay. */
const CHECKPOINT_AFTER_BYTES = 24 * MIB;

/** While the session has this set to "on" there is no checkpoint, so no part of the log is given up. */
export const KEEP_LOG = 'buckslip.keep_log';

const LOG_SINCE_CHECKPOINT = `
  select (pg_current_wal_insert_lsn() - redo_lsn)::float8 as bytes from pg_control_checkpoint()
  where current_setting('${KEEP_LOG}', true) is distinct from 'on'`;

/** Autovacuum's rules: a table is due when a fifth of it has changed, or its transaction IDs grow old. */
const TABLE_MOST_DUE = `
  select oid::regclass::text as name
  from pg_class, lateral (
    select greatest(pg_stat_get_dead_tuples(oid), pg_stat_get_ins_since_vacuum(oid)) / (1000 + 0.2 * reltuples)
      + (age(relfrozenxid) > 200000000)::int as urgency
  ) as need
  where relkind in ('r', 't') and urgency >= 1
  order by urgency desc
  limit 1`;

/**
 * PGlite has no checkpointer and no autovacuum. The function returned does their work in proportion to what has been
 * written. Call it between statements; it takes one table at a time, because the only session waits meanwhile.
 */
export function createUpkeep(postgres: Postgres, warn: (message: string) => void): () => Promise<void> {
  let nextLook = postgres.bytesWritten() + LOOK_EVERY_BYTES;
  return async () => {
    if (postgres.bytesWritten() < nextLook || postgres.isInTransaction()) return;
    try {
      await postgres.query('select pg_stat_force_next_flush()');
      const [table] = await postgres.query<{ name: string }>(TABLE_MOST_DUE);
      if (table) await postgres.query(`vacuum (analyze) ${table.name}`);
      const [log] = await postgres.query<{ bytes: number }>(LOG_SINCE_CHECKPOINT);
      if (log && log.bytes >= CHECKPOINT_AFTER_BYTES) await postgres.query('checkpoint');
    } catch (error) {
      warn(`Upkeep of the embedded database failed: ${messageOf(error)}`);
    }
    nextLook = postgres.bytesWritten() + LOOK_EVERY_BYTES;
  };
}
