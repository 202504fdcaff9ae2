import { randomUUID } from 'node:crypto';
import type { Clock } from '../runtime/clock.ts';
import { query, type Db } from './sql.ts';

/** How long the work of a process that died waits for another to take it up. */
export const LEASE_MS = 15_000;

/** A table whose rows fall due, and are then worked on by one process at a time. */
export interface Queue<Row> {
  table: 'timers' | 'inbox' | 'outbox' | 'watches' | 'extractions';
  /** Tells its statement from those of other queues on the same table. */
  name?: string;
  /** SQL that may name the row as `q`, and the time as `now`. */
  returning: string;
  where?: string;
  /** Only the rows with this value. */
  among?: { column: string; value: string };
  set?: string;
  /** Never set: it carries the type of what `returning` gives. */
  row?: Row;
}

/**
 * With a parameter as its only limit, PostgreSQL would plan it afresh each time, which costs more than running it.
 * So the inner limit is fixed. Rows are locked as they are read, so none beyond the outer limit is.
 */
const claimSql = ({ table, returning, where = 'true', set, among }: Queue<unknown>, most: number) => `
  UPDATE ${table} q SET claim = ?, leased_until = ?${set ? `, ${set}` : ''}
  FROM (SELECT ?::timestamptz AS now) clock
  WHERE q.id = ANY (ARRAY(SELECT id FROM (
    SELECT id FROM ${table} q WHERE due_at <= now AND (leased_until IS NULL OR leased_until <= now) AND ${where}
    ${among ? `AND ${among.column} = (SELECT ?::text)` : ''}
    ORDER BY due_at LIMIT ${most} FOR UPDATE SKIP LOCKED) due LIMIT (SELECT ?::integer)))
  RETURNING q.id, ${returning}`;

export type Claimed<Row> = Row & { id: string; claim: string };

/** Claims rows that are due, and keeps their lease alive while `work` runs. It says whether there were any. */
export async function withClaimed<Row>(
  { db, clock }: { db: Db; clock: Clock },
  queue: Queue<Row>,
  limit: number,
  work: (rows: Claimed<Row>[]) => Promise<unknown>,
): Promise<boolean> {
  const claim = randomUUID();
  const leaseEnd = () => new Date(clock() + LEASE_MS);
  const bindings = [claim, leaseEnd(), new Date(clock()), ...(queue.among ? [queue.among.value] : []), limit];
  const most = Math.ceil(limit / 32) * 32;
  const name = `claim-${queue.name ?? queue.table}-${most}`;
  const rows = await query<Row & { id: string }>(db, claimSql(queue, most), bindings, name);
  if (rows.length === 0) return false;

  const ids = rows.map(({ id }) => id);
  const renew = () => db(queue.table).whereIn('id', ids).where({ claim }).update({ leased_until: leaseEnd() });
  // A renewal that fails only lets the lease run out, which settling allows for.
  const renewal = setInterval(() => void renew().catch(() => {}), LEASE_MS / 3);
  try {
    // Ids are in order of time.
    await work(rows.map((row) => ({ ...row, claim })).sort((a, b) => (a.id < b.id ? -1 : 1)));
    return true;
  } finally {
    clearInterval(renewal);
  }
}
