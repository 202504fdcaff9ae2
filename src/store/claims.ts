import { randomUUID } from 'node:crypto';
import type { Clock } from '../runtime/clock.ts';
import { query, type Db } from './sql.ts';

/** How long the work of a process that died waits for another to take it up. */
export const LEASE_MS = 15_000;

/** A table whose rows fall due, and are then worked on by one process at a time. */
export interface Queue<Row> {
  table: 'timers' | 'inbox' | 'outbox' | 'watches' | 'extractions' | 'family_events' | 'schedules';
  /** Names its prepared statement, where the table has more than one queue. */
  name?: string;
  /** This, `where` and `set` are SQL, which may call the row `q` and the time `now`. */
  returning: string;
  where?: string;
  /** Restricts the queue to the rows that have this value in this column. */
  among?: { column: string; value: string };
  set?: string;
  /** This is never set. It only carries the type of the rows that `returning` gives. */
  row?: Row;
}

/**
 * If its only limit were a parameter, PostgreSQL would plan this for each run, which costs more than running it. So the
 * inner limit is a constant. Rows are locked as they are read, so none beyond the outer limit is locked.
 */
const claimSql = ({ table, returning, where = 'true', set, among }: Queue<unknown>, fixedLimit: number) => `
  UPDATE ${table} q SET claim = ?, leased_until = ?${set ? `, ${set}` : ''}
  FROM (SELECT ?::timestamptz AS now) clock
  WHERE q.id = ANY (ARRAY(SELECT id FROM (
    SELECT id FROM ${table} q WHERE due_at <= now AND (leased_until IS NULL OR leased_until <= now) AND ${where}
    ${among ? `AND ${among.column} = (SELECT ?::text)` : ''}
    ORDER BY due_at LIMIT ${fixedLimit} FOR UPDATE SKIP LOCKED) due LIMIT (SELECT ?::integer)))
  RETURNING q.id, ${returning}`;

export type Claimed<Row> = Row & { id: string; claim: string };

/** Claims rows that are due, and renews their lease while `work` runs. Returns whether there were any. */
export async function withClaimed<Row>(
  { db, clock }: { db: Db; clock: Clock },
  queue: Queue<Row>,
  limit: number,
  work: (rows: Claimed<Row>[]) => Promise<unknown>,
): Promise<boolean> {
  const claim = randomUUID();
  const leaseEnd = () => new Date(clock() + LEASE_MS);
  const bindings = [claim, leaseEnd(), new Date(clock()), ...(queue.among ? [queue.among.value] : []), limit];
  const fixedLimit = Math.ceil(limit / 32) * 32;
  const name = `claim-${queue.name ?? queue.table}-${fixedLimit}`;
  const rows = await query<Row & { id: string }>(db, claimSql(queue, fixedLimit), bindings, name);
  if (rows.length === 0) return false;

  const ids = rows.map(({ id }) => id);
  const renew = () => db(queue.table).whereIn('id', ids).where({ claim }).update({ leased_until: leaseEnd() });
  // If a renewal fails, the lease runs out. That is safe, because a commit checks that its claim still holds.
  const renewal = setInterval(() => void renew().catch(() => {}), LEASE_MS / 3);
  try {
    // Ids sort by time, so this hands over the oldest row first.
    await work(rows.map((row) => ({ ...row, claim })).sort((a, b) => (a.id < b.id ? -1 : 1)));
    return true;
  } finally {
    clearInterval(renewal);
  }
}
