import { setTimeout as sleep } from 'node:timers/promises';
import { ADMINISTRATION_CHAIN, type Link, type Result } from '../model/audit.ts';
import { Refusal } from '../model/problem.ts';
import type { Keys } from './items.ts';
import { during, given, page, query, type Db, type Page, type PageQuery, type Period } from './sql.ts';

export type StoredLink = Link & { seq: number };

const COLUMNS = `seq, to_char(at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS at, chain, item_id AS "itemId", position, folder,
  event, actor, row_name AS row, from_state AS "from", to_state AS "to", result, details,
  details_hash AS "detailsHash", hash`;

const links = (db: Db) => db('audit').select(db.raw(COLUMNS));

export const listItemLinks = (db: Db, itemId: string, paging: PageQuery): Promise<Page<StoredLink>> =>
  page(links(db).where('chain', itemId), paging, ['seq', 'asc'], (link: StoredLink) => link.seq);

const WRITERS = `
  SELECT virtualtransaction AS writer FROM pg_locks
  WHERE relation = 'audit'::regclass AND mode = 'RowExclusiveLock'
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

const MOST_WAITS = 1000;

/**
 * A seq up to which no entry can appear any more. Commits may overtake each other, so a reader who took the newest
 * seq for this could skip an entry for good. A writer locks the table before it draws a number: once those who held
 * that lock have gone, every number drawn so far is settled. No writer waits for this.
 */
export async function settledSeq(db: Db): Promise<number> {
  const writers = async () => (await query<{ writer: string }>(db, WRITERS)).map(({ writer }) => writer);
  const [newest] = await query<{ seq: number | null }>(db, 'SELECT max(seq) AS seq FROM audit');
  let awaited = await writers();
  for (let waits = 0; awaited.length > 0; waits++) {
    if (waits === MOST_WAITS) throw new Refusal('unavailable', 'A write to the audit trail is taking too long.');
    await sleep(Math.min(waits + 1, 10));
    awaited = (await writers()).filter((writer) => awaited.includes(writer));
  }
  return newest?.seq ?? 0;
}

export interface AuditFilter extends Period {
  folder?: string;
  actor?: string;
  result?: Result;
}

/** Someone with keys sees the entries of the items that they may read, and their own refused submissions. */
export async function listLinks(
  db: Db,
  reader: { keys: Keys; email: string },
  filter: AuditFilter & PageQuery,
): Promise<Page<StoredLink>> {
  const { folder, actor, result } = filter;
  const rows = links(db)
    .where(given({ folder, actor, result }))
    .where('seq', '<=', await settledSeq(db));
  if (reader.keys) {
    rows.whereRaw(
      `CASE WHEN item_id IS NULL THEN folder IS NOT NULL AND actor = ?
       ELSE (SELECT audience && ?::text[] FROM items WHERE id = item_id) END`,
      [reader.email, reader.keys],
    );
  }
  return page(during(rows, 'at', filter), filter, ['seq', 'asc'], (link: StoredLink) => link.seq);
}

/** Every link, chain by chain, a page at a time. */
export async function* linksByChain(db: Db): AsyncGenerator<StoredLink[]> {
  const sql = `SELECT ${COLUMNS} FROM audit WHERE (chain, position) > (?, ?) ORDER BY chain, position LIMIT 2000`;
  for (let after: unknown[] = [ADMINISTRATION_CHAIN, -(2 ** 31)]; ;) {
    const found = await query<StoredLink>(db, sql, after);
    const last = found.at(-1);
    if (!last) return;
    yield found;
    after = [last.chain, last.position];
  }
}

/** The chains that do not end where their item, or the site, says that they end. */
export async function chainsCutShort(db: Db, limit: number): Promise<{ chain: string; length: number }[]> {
  return query(
    db,
    `SELECT chain, length FROM (
       SELECT id, audit_length, audit_hash FROM items
       UNION ALL SELECT ?::uuid, audit_length, audit_hash FROM site
     ) AS said (chain, length, hash)
     WHERE hash IS DISTINCT FROM (SELECT a.hash FROM audit a WHERE a.chain = said.chain ORDER BY position DESC LIMIT 1)
     LIMIT ?`,
    [ADMINISTRATION_CHAIN, limit],
  );
}
