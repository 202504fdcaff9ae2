import { removeUnheld } from '../items/bodies.ts';
import { query, type Db } from '../sql.ts';

const PAGE_BODIES = 2000;
/** Each is a subtransaction, and may take many pieces with it. */
const REMOVED_AT_ONCE = 25;

/** Gives the hash after which to go on, unless some node has taken a turn since the last fell due. */
export async function takeSweepTurn(db: Db, now: Date, nextDue: Date): Promise<string | undefined> {
  const sql = 'UPDATE sweep SET due_at = ? WHERE due_at <= ? RETURNING after';
  return (await query<{ after: string }>(db, sql, [nextDue, now]))[0]?.after;
}

/** The two tables that hold nearly all bodies only narrow the search, by their indexes alone. */
const PAGE = `
  SELECT count(*) AS count, max(hash) AS last, coalesce(array_agg(hash::text) FILTER (WHERE
    (SELECT true FROM item_bodies h WHERE h.hash = page.hash LIMIT 1) IS NULL AND
    (SELECT true FROM inbox WHERE raw_hash = page.hash LIMIT 1) IS NULL), '{}') AS suspects
  FROM (SELECT hash FROM bodies WHERE hash > ? ORDER BY hash LIMIT ${PAGE_BODIES}) page`;

/** Sweeps the bodies that follow a hash, and gives the last of them, or '' at the end of the table. */
export async function sweepPage(db: Db, after: string): Promise<string> {
  const [page] = await query<{ count: number; last: string; suspects: string[] }>(db, PAGE, [after]);
  while (page?.suspects.length) await removeUnheld(db, page.suspects.splice(0, REMOVED_AT_ONCE));
  const next = page?.count === PAGE_BODIES ? page.last : '';
  await db('sweep').update({ after: next });
  return next;
}

/** No writer takes an hour. If one did, its commit would fail on the foreign key, and it would write them again. */
const ABANDONED = `
  SELECT id FROM large_bodies
  WHERE begun_at < now() - interval '1 hour' AND (SELECT true FROM bodies WHERE large_id = id) IS NULL`;

/** Removes the pieces that were written for commits that never happened. */
export async function sweepPieces(db: Db): Promise<void> {
  for (const { id } of await query<{ id: string }>(db, ABANDONED)) await db('large_bodies').where({ id }).delete();
}
