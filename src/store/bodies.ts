// Bodies are the texts, attachments and raw mail. Each is stored once under its SHA-256, and never changes.
import type { ItemSummary } from '../model/item.ts';
import { slicesOf } from '../runtime/bytes.ts';
import { newId, sha256 } from '../runtime/crypto.ts';
import { query, queryOne, type Db } from './sql.ts';

const PIECE_BYTES = 256 * 1024;

/** Bodies that are yet to be stored, by hash. */
export class Bodies extends Map<string, Buffer> {
  get bytes(): number {
    return this.values().reduce((total, { length }) => total + length, 0);
  }

  add(content: Buffer | string): string {
    const bytes = typeof content === 'string' ? Buffer.from(content) : content;
    const hash = sha256(bytes);
    this.set(hash, bytes);
    return hash;
  }

  /** Empty text needs no body. */
  addText(text: string | null | undefined): string | null {
    return text ? this.add(text) : null;
  }
}

type StoredBody = { hash: string; size: number } & ({ bytes: Buffer } | { bytes: null; largeId: string });

const FIND = 'SELECT hash, bytes, large_id AS "largeId", body_size(b) AS size FROM bodies b WHERE hash = ?';

const PIECE_AT = 'SELECT start, bytes FROM body_pieces WHERE large_id = ? AND start <= ? ORDER BY start DESC LIMIT 1';

/** The body is not stored, or has lost a piece. */
export class MissingBody extends Error {
  constructor(hash: string) {
    super(`the body ${hash} is missing`);
  }
}

async function findBody(db: Db, hash: string): Promise<StoredBody> {
  const [body] = await query<StoredBody>(db, FIND, [hash], 'find-body');
  if (!body) throw new MissingBody(hash);
  return body;
}

async function* piecesOf(db: Db, body: StoredBody, start = 0, end = body.size): AsyncGenerator<Buffer> {
  if (body.bytes) return yield body.bytes.subarray(start, end);
  for (let at = start; at < Math.min(end, body.size);) {
    const [piece] = await query<{ start: number; bytes: Buffer }>(db, PIECE_AT, [body.largeId, at], 'read-piece');
    const bytes = piece?.bytes.subarray(at - piece.start, end - piece.start);
    if (!bytes?.length) throw new MissingBody(body.hash);
    at += bytes.length;
    yield bytes;
  }
}

export async function readBody(db: Db, hash: string): Promise<Buffer> {
  const body = await findBody(db, hash);
  if (body.bytes) return body.bytes;
  const whole = Buffer.alloc(body.size);
  let end = 0;
  for await (const piece of piecesOf(db, body)) end += piece.copy(whole, end);
  return whole;
}

/** Streams a body, or its bytes from `start` up to `end`. It holds no connection between two pieces. */
export async function* streamBody(db: Db, hash: string, start?: number, end?: number): AsyncGenerator<Buffer> {
  yield* piecesOf(db, await findBody(db, hash), start, end);
}

/**
 * Whether a body is or was part of this item. The raw message counts only if it is also an attachment, because it may
 * contain a live reply token.
 */
export async function isBodyOf(db: Db, { id, origin, attachments }: ItemSummary, hash: string): Promise<boolean> {
  if (hash === origin?.rawHash) return attachments.some((file) => file.hash === hash);
  return (await db('item_bodies').where({ item_id: id, hash }).first('hash')) !== undefined;
}

/** A body that is not stored is left out of the result. */
export async function sizesOfBodies(db: Db, hashes: string[]): Promise<Map<string, number>> {
  const sql = 'SELECT hash, body_size(b) AS size FROM bodies b WHERE hash = ANY (?::text[])';
  const found = await query<{ hash: string; size: number }>(db, sql, [hashes]);
  return new Map(found.map(({ hash, size }) => [hash, size]));
}

/** Removes those of these bodies that no foreign key points at. */
export async function removeUnreferenced(db: Db, hashes: string[]): Promise<void> {
  await query(db, 'SELECT sweep_bodies(?::text[])', [hashes], 'sweep-bodies');
}

/**
 * Runs `removeReferences`, and then removes those of these bodies that nothing refers to. They are locked first, so a
 * commit that refers to the same bytes either is seen, or fails on its foreign key and then stores them again.
 */
export async function releaseBodies(
  trx: Db,
  hashes: string[],
  removeReferences: () => Promise<unknown>,
): Promise<void> {
  await query(trx, 'SELECT FROM bodies WHERE hash = ANY (?::text[]) ORDER BY hash FOR UPDATE', [hashes]);
  await removeReferences();
  await removeUnreferenced(trx, hashes);
}

/** A larger body is stored in pieces. */
const MAX_WHOLE_BYTES = 2 ** 20;
/** A parameter is copied several times on its way, so bodies beyond this size are written ahead of the commit. */
const MAX_STATEMENT_BYTES = 2 * 2 ** 20;

/** All whole bodies travel as one binary parameter, since an array of them would be sent as hex. */
export const STORE_BODIES = `bodies_written AS (
  INSERT INTO bodies (hash, bytes, large_id, large_size)
  SELECT hash, substring(?::bytea FROM start FOR size), "largeId", "largeSize"
  FROM json_to_recordset(?) AS r(hash text, start integer, size integer, "largeId" uuid, "largeSize" integer)
  ON CONFLICT DO NOTHING)`;

type BodyLocation = { hash: string } & ({ start: number; size: number } | { largeId: string; largeSize: number });

/** Writes each piece in a short statement of its own. If no commit goes on to refer to them, the sweep removes them. */
async function writePieces(db: Db, bytes: Buffer): Promise<string> {
  const id = newId();
  await query(db, 'INSERT INTO large_bodies (id) VALUES (?)', [id]);
  let start = 0;
  for (const piece of slicesOf(bytes, PIECE_BYTES)) {
    await query(db, 'INSERT INTO body_pieces VALUES (?, ?, ?)', [id, start, piece], 'write-piece');
    start += piece.length;
  }
  return id;
}

/**
 * Writes ahead what is too large for one statement, and gives the bindings of `STORE_BODIES` for the rest. They are in
 * order of hash, so that two commits that share bodies cannot deadlock.
 */
export async function packBodies(db: Db, given: ReadonlyMap<string, Buffer>): Promise<unknown[]> {
  const whole: Buffer[] = [];
  const locations: BodyLocation[] = [];
  let end = 1;
  const takeBindings = () => [Buffer.concat(whole.splice(0)), JSON.stringify(locations.splice(0))];
  for (const [hash, bytes] of [...given].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const size = bytes.length;
    if (size <= MAX_WHOLE_BYTES) {
      if (end + size > MAX_STATEMENT_BYTES) {
        await query(db, `WITH ${STORE_BODIES} SELECT`, takeBindings(), 'write-bodies');
        end = 1;
      }
      whole.push(bytes);
      locations.push({ hash, size, start: (end += size) - size });
    } else if (!(await sizesOfBodies(db, [hash])).has(hash)) {
      locations.push({ hash, largeId: await writePieces(db, bytes), largeSize: size });
    }
  }
  return takeBindings();
}

const PAGE_BODIES = 2000;
/** Each removal is a subtransaction, and may take many pieces with it, so one statement makes only this many. */
const MAX_REMOVALS = 25;

/** Gives the hash after which to go on, or undefined if the sweep is not due because a node has just run it. */
export async function claimSweep(db: Db, now: Date, nextDue: Date): Promise<string | undefined> {
  const sql = 'UPDATE sweep SET due_at = ? WHERE due_at <= ? RETURNING after';
  return (await queryOne<{ after: string }>(db, sql, [nextDue, now]))?.after;
}

/** The two tables that refer to nearly all bodies narrow the search cheaply. The foreign keys have the last word. */
const SWEEP_PAGE = `
  SELECT count(*) AS count, max(hash) AS last, coalesce(array_agg(hash::text) FILTER (WHERE
    (SELECT true FROM item_bodies h WHERE h.hash = page.hash LIMIT 1) IS NULL AND
    (SELECT true FROM inbox WHERE raw_hash = page.hash LIMIT 1) IS NULL), '{}') AS candidates
  FROM (SELECT hash FROM bodies WHERE hash > ? ORDER BY hash LIMIT ${PAGE_BODIES}) page`;

/** Sweeps the bodies that follow a hash, and gives the last of them, or '' at the end of the table. */
export async function sweepPage(db: Db, after: string): Promise<string> {
  const [page] = await query<{ count: number; last: string; candidates: string[] }>(db, SWEEP_PAGE, [after]);
  while (page?.candidates.length) await removeUnreferenced(db, page.candidates.splice(0, MAX_REMOVALS));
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
