import { slicesOf } from '../../runtime/bytes.ts';
import { newId } from '../../runtime/crypto.ts';
import { PIECE_BYTES, sizesOfBodies } from '../items/bodies.ts';
import { query, type Db } from '../sql.ts';

/** A larger body is stored in pieces. */
const MAX_WHOLE_BYTES = 2 ** 20;
/** A parameter is copied several times on its way, so what passes this goes ahead in statements of its own. */
const MAX_BYTES_AT_ONCE = 2 * 2 ** 20;

/** All whole bodies travel as one binary parameter, since an array of them would be sent as hex. */
export const STORE_BODIES = `bodies_written AS (
  INSERT INTO bodies (hash, bytes, large_id, large_size)
  SELECT hash, substring(?::bytea FROM start FOR size), "largeId", "largeSize"
  FROM json_to_recordset(?) AS r(hash text, start integer, size integer, "largeId" uuid, "largeSize" integer)
  ON CONFLICT DO NOTHING)`;

type Place = { hash: string } & ({ start: number; size: number } | { largeId: string; largeSize: number });

/** One short statement for each, and no transaction. What no commit goes on to name is swept away. */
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
 * Writes ahead what is too much for one statement, and gives the bindings of STORE_BODIES. They are in order of hash, so that two
 * commits that share bodies cannot deadlock.
 */
export async function packBodies(db: Db, given: ReadonlyMap<string, Buffer>): Promise<unknown[]> {
  const whole: Buffer[] = [];
  const places: Place[] = [];
  let end = 1;
  const takeBindings = () => [Buffer.concat(whole.splice(0)), JSON.stringify(places.splice(0))];
  for (const [hash, bytes] of [...given].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const size = bytes.length;
    if (size <= MAX_WHOLE_BYTES) {
      if (end + size > MAX_BYTES_AT_ONCE) {
        await query(db, `WITH ${STORE_BODIES} SELECT`, takeBindings(), 'write-bodies');
        end = 1;
      }
      whole.push(bytes);
      places.push({ hash, size, start: (end += size) - size });
    } else if (!(await sizesOfBodies(db, [hash])).has(hash)) {
      places.push({ hash, largeId: await writePieces(db, bytes), largeSize: size });
    }
  }
  return takeBindings();
}
