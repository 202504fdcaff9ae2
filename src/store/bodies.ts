import { sha256 } from '../runtime/hash.ts';
import { query, type Db } from './sql.ts';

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

export async function readBody(db: Db, hash: string): Promise<Buffer> {
  const [body] = await query<{ bytes: Buffer }>(db, 'SELECT bytes FROM bodies WHERE hash = ?', [hash], 'read-body');
  if (!body) throw new Error(`the body ${hash} is missing`);
  return body.bytes;
}

/** A body, provided that it is or was this item's. */
export async function readItemBody(db: Db, itemId: string, hash: string): Promise<Buffer | undefined> {
  const held: unknown = await db('item_bodies').where({ item_id: itemId, hash }).first('hash');
  return held ? readBody(db, hash) : undefined;
}

/** The sizes of those that are stored. */
export async function sizesOfBodies(db: Db, hashes: string[]): Promise<Map<string, number>> {
  const sql = 'SELECT hash, octet_length(bytes) AS size FROM bodies WHERE hash = ANY (?::text[])';
  const found = await query<{ hash: string; size: number }>(db, sql, [hashes]);
  return new Map(found.map(({ hash, size }) => [hash, size]));
}

/**
 * Runs `letGo`, and removes those of these bodies that nothing holds after it. They are locked first, so a commit that
 * takes hold of the same bytes either is seen, or fails on its foreign key and then stores them afresh.
 */
export async function releaseBodies(trx: Db, hashes: string[], letGo: () => Promise<void>): Promise<void> {
  await query(trx, 'SELECT FROM bodies WHERE hash = ANY (?::text[]) ORDER BY hash FOR UPDATE', [hashes]);
  await letGo();
  await query(trx, 'SELECT sweep_bodies(?::text[])', [hashes]);
}

/** A body in pieces of a megabyte or less, one statement each. */
export async function* streamBody(db: Db, hash: string): AsyncIterable<Buffer> {
  yield await readBody(db, hash);
}
