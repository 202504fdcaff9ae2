import type { ItemSummary } from '../../model/item.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { query, type Db } from '../sql.ts';

export const PIECE_BYTES = 256 * 1024;

/** Bytes on their way into the store, by hash. Equal bytes are stored once, and never change. */
export class Bodies extends Map<string, Buffer> {
  get bytes(): number {
    let total = 0;
    for (const { length } of this.values()) total += length;
    return total;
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

const FIND = `
  SELECT hash, bytes, large_id AS "largeId", body_size(b) AS size FROM bodies b WHERE hash = ?`;

const PIECE_AT = `
  SELECT start, bytes FROM body_pieces WHERE large_id = ? AND start <= ? ORDER BY start DESC LIMIT 1`;

/** What a body throws that is not stored, or has lost a piece. */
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

/** A body, or the bytes from `start` up to `end`, with one statement for each piece and nothing held in between. */
export async function* streamBody(db: Db, hash: string, start?: number, end?: number): AsyncGenerator<Buffer> {
  yield* piecesOf(db, await findBody(db, hash), start, end);
}

/** Whether a body is or was part of this item. A copy holds its raw message too, which may bear a live token. */
export async function isBodyOf(db: Db, { id, origin, attachments }: ItemSummary, hash: string): Promise<boolean> {
  if (hash === origin?.rawHash) return attachments.some((file) => file.hash === hash);
  return (await db('item_bodies').where({ item_id: id, hash }).first('hash')) !== undefined;
}

/** The sizes of those that are stored. */
export async function sizesOfBodies(db: Db, hashes: string[]): Promise<Map<string, number>> {
  const sql = 'SELECT hash, body_size(b) AS size FROM bodies b WHERE hash = ANY (?::text[])';
  const found = await query<{ hash: string; size: number }>(db, sql, [hashes]);
  return new Map(found.map(({ hash, size }) => [hash, size]));
}

/** Removes those of these bodies that no foreign key points at. */
export async function removeUnheld(db: Db, hashes: string[]): Promise<void> {
  await query(db, 'SELECT sweep_bodies(?::text[])', [hashes]);
}

/**
 * Runs `letGo`, and removes those of these bodies that nothing holds after it. They are locked first, so a commit that
 * takes hold of the same bytes either is seen, or fails on its foreign key and then stores them afresh.
 */
export async function releaseBodies(trx: Db, hashes: string[], letGo: () => Promise<unknown>): Promise<void> {
  await query(trx, 'SELECT FROM bodies WHERE hash = ANY (?::text[]) ORDER BY hash FOR UPDATE', [hashes]);
  await letGo();
  await removeUnheld(trx, hashes);
}
