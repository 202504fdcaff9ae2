import type { Db } from './sql.ts';

/** All bodies travel as one binary parameter, since an array of them would be sent as hex. */
export const STORE_BODIES = `bodies_written AS (
  INSERT INTO bodies (hash, bytes) SELECT hash, substring(?::bytea FROM start FOR size)
  FROM json_to_recordset(?) AS r(hash text, start integer, size integer) ON CONFLICT DO NOTHING)`;

/** The bindings of STORE_BODIES. They are in order of hash, so that two commits that share bodies cannot deadlock. */
export async function packBodies(_db: Db, given: ReadonlyMap<string, Buffer>): Promise<unknown[]> {
  const bodies = [...given].sort(([a], [b]) => (a < b ? -1 : 1));
  let end = 1;
  const places = bodies.map(([hash, { length: size }]) => ({ hash, size, start: (end += size) - size }));
  return [Buffer.concat(bodies.map(([, bytes]) => bytes)), JSON.stringify(places)];
}
