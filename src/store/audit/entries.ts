import { setTimeout as sleep } from 'node:timers/promises';
import { ADMINISTRATION_CHAIN, MAC_PREFIX, type Checkpoint, type Link } from '../../model/audit.ts';
import { Refusal } from '../../model/problem.ts';
import { allPages, isoText, page, query, queryOne, type Db, type Page, type PageQuery } from '../sql.ts';

export type StoredLink = Link & { seq: number };

export const LINK_COLUMNS = `seq, ${isoText('at')} AS at, chain, item_id AS "itemId", position, folder,
  event, actor, row_name AS row, from_state AS "from", to_state AS "to", result, details,
  details_hash AS "detailsHash", hash`;

const links = (db: Db) => db('audit').select(db.raw(LINK_COLUMNS));

/** PostgreSQL knows the length of a text without reading it. */
const LINK_BYTES = 'octet_length(details)';

export const listItemLinks = (db: Db, itemId: string, paging: PageQuery): Promise<Page<StoredLink>> =>
  page(links(db).where('chain', itemId), paging, ['seq', 'asc'], LINK_BYTES);

const WRITERS = `
  SELECT virtualtransaction AS writer FROM pg_locks
  WHERE relation = ?::regclass AND mode = 'RowExclusiveLock' AND pid IS DISTINCT FROM pg_backend_pid()
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;

const MAX_WAITS = 1000;

/** The tables that only grow, and that are followed by their `seq`. */
type Journal = 'audit' | 'mail_events';

export const newestSeq = async (db: Db, table: Journal = 'audit'): Promise<number> =>
  (await queryOne<{ seq: number | null }>(db, `SELECT max(seq) AS seq FROM ${table}`, [], `newest-${table}`))?.seq ?? 0;

/**
 * The highest seq up to which no more entries can appear. Commits may finish out of order, so a reader that followed
 * the newest seq could miss an entry for good. A writer locks the table before it takes a number, so once those that
 * hold the lock now have finished, every number taken so far is final. Writers never wait for this.
 */
export async function settledSeq(db: Db, table: Journal = 'audit'): Promise<number> {
  const writers = async () => (await query<{ writer: string }>(db, WRITERS, [table])).map(({ writer }) => writer);
  const newest = await newestSeq(db, table);
  let awaited = await writers();
  for (let waits = 0; awaited.length > 0; waits++) {
    if (waits === MAX_WAITS) throw new Refusal('unavailable', 'A write to the audit trail is taking too long.');
    await sleep(Math.min(waits + 1, 10));
    awaited = (await writers()).filter((writer) => awaited.includes(writer));
  }
  return newest;
}

/**
 * The entries of administration for one kind of event, oldest first. They include all that have this subject, and maybe
 * others.
 */
export const entriesAbout = (db: Db, event: string, subject: string): Promise<StoredLink[]> =>
  links(db)
    .where({ chain: ADMINISTRATION_CHAIN, event })
    .whereRaw('strpos(details, ?) > 0', [`"${subject}"`])
    .orderBy('position');

/**
 * The first entry with a MAC is in the chain of administration, because a node writes there before it takes any event.
 */
export async function firstSeqWithMac(db: Db): Promise<number | undefined> {
  const sql = 'SELECT seq FROM audit WHERE chain = ? AND starts_with(details, ?) ORDER BY position LIMIT 1';
  return (await queryOne<{ seq: number }>(db, sql, [ADMINISTRATION_CHAIN, MAC_PREFIX]))?.seq;
}

/** Whether anyone has answered any request of this item. */
export async function hasAnswer(db: Db, itemId: string): Promise<boolean> {
  const sql = `SELECT FROM audit WHERE chain = ? AND details::json->'answer' IS NOT NULL LIMIT 1`;
  return (await query(db, sql, [itemId])).length > 0;
}

/** A few entries of a chain, by position. */
export const readChain = (db: Db, chain: string, first: number, last: number): Promise<StoredLink[]> =>
  links(db).where({ chain }).whereBetween('position', [first, last]).orderBy('position');

/** The entries of a chain, or those of one event in it, from its start to its end or up to a position. */
export function pagesOfLinks(db: Db, which: { chain: string; event?: string }, last = 2 ** 31 - 1) {
  const rows = () => links(db).where(which).where('position', '<=', last);
  return allPages((cursor) => page<StoredLink>(rows(), { limit: 1000, cursor }, ['position', 'asc'], LINK_BYTES));
}

export const pagesOfChain = (db: Db, chain: string, last?: number) => pagesOfLinks(db, { chain }, last);

/** `leaves` has a line for each entry: its seq, a space, and its hash. */
export type StoredCheckpoint = Checkpoint & { leaves: string };

export const CHECKPOINT_COLUMNS = `number, ${isoText('at')} AS at, after_seq AS after,
  through_seq AS through, entries, root, previous, signature`;

export const LEAVES = `string_agg(seq || ' ' || hash, E'\\n' ORDER BY seq)`;

const checkpoints = (db: Db) => db('checkpoints').select(db.raw(CHECKPOINT_COLUMNS));

export const latestCheckpoint = (db: Db): Promise<Checkpoint | undefined> =>
  checkpoints(db).orderBy('number', 'desc').first();

export const findCheckpoint = (db: Db, number: number): Promise<Checkpoint | undefined> =>
  checkpoints(db).where({ number }).first();

export const checkpointOver = (db: Db, seq: number): Promise<StoredCheckpoint | undefined> =>
  checkpoints(db).select('leaves').where('through_seq', '>=', seq).orderBy('through_seq').first();

/** The leaves of the first entries between two seqs, if there are any. */
export function leavesToSeal(db: Db, after: number, settled: number, limit: number) {
  const sql = `SELECT ${LEAVES} AS leaves, max(seq) AS through
    FROM (SELECT seq, hash FROM audit WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?) a HAVING count(*) > 0`;
  return queryOne<{ leaves: string; through: number }>(db, sql, [after, settled, limit]);
}

/** Returns false if another node has already taken the number. */
export async function addCheckpoint(db: Db, { after, through, ...rest }: StoredCheckpoint): Promise<boolean> {
  const row = { ...rest, after_seq: after, through_seq: through };
  return (await db('checkpoints').insert(row).onConflict('number').ignore().returning('number')).length > 0;
}
