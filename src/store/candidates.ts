// Finds a page of rows that meet several conditions. Given ORDER BY and LIMIT, PostgreSQL picks one index, and reads
// the whole table if that was the wrong one. Here, in each round, every condition that has an index offers its next few
// candidates. The offer that reaches furthest is the limit selective, so its candidates are checked in full.
import { allOf, sql, type Db, type Fragment } from './sql.ts';

const MIN_ROUND_SIZE = 128;
const GROWTH = 8;
/** This keeps each statement short, since the embedded database serves nobody else meanwhile. */
const MAX_ROUND_SIZE = 16_384;
/** Reading a candidate from an unordered index is about this many times cheaper than checking it. */
const READS_PER_CHECK = 16;
/** An unordered index is read from its start each time, so up to this many of its ids are cached for later rounds. */
const MAX_CACHED = 262_144;
/** As long as one candidate in this many matches, the ordered indexes alone are quicker. */
const GOOD_MATCH_RATIO = 32;

/** Every source is a query with a column `id`, and its candidates must include all matches. */
export interface CandidateSearch {
  descending: boolean;
  /** The lowest and highest id that a match can have. They are null if nothing can match. */
  within?: [first: string | null, last: string | null];
  /** Sources whose index is sorted by id. Each gives the next `count` candidates. There must be at least one. */
  ordered: ((range: CandidateRange) => Fragment)[];
  /** Other sources, best first. Each gives all its candidates, and so helps only if they are few. */
  unordered: Fragment[];
  /** A condition that is true if the candidate `c.id` is a match. */
  check: Fragment;
  type: 'uuid' | 'bigint';
}

export interface CandidateRange {
  after: string | undefined;
  count: number;
  /** A condition that is true if the id in the column comes after the candidates of earlier rounds. */
  isPast(this: void, column: Fragment): Fragment;
  direction: Fragment;
}

const idsOf = async (db: Db, statement: Fragment): Promise<string[] | undefined> =>
  (await statement.rowsByIndex<{ ids: string }>(db))[0]?.ids.split(',').filter(Boolean);

const firstOf = (candidates: Fragment, { count, direction }: CandidateRange): Fragment => sql`
  SELECT coalesce(string_agg(id::text, ',' ORDER BY id ${direction}), '') AS ids
  FROM (SELECT DISTINCT id FROM (${candidates}) given ORDER BY id ${direction} LIMIT ${count}) first`;

/** Gives the ids of the first source that has fewer than `limit` candidates, if there is one. */
async function readUnordered(
  db: Db,
  unordered: Fragment[],
  range: CandidateRange,
  limit: number,
): Promise<string[] | undefined> {
  for (const candidates of unordered) {
    const ids = await idsOf(
      db,
      sql`WITH cached AS MATERIALIZED (SELECT id FROM (${candidates}) given LIMIT ${limit})
        SELECT (${firstOf(sql`SELECT id FROM cached WHERE ${range.isPast(sql`id`)}`, range)}) AS ids
        WHERE (SELECT count(*) FROM cached) < ${limit}`,
    );
    if (ids) return ids;
  }
  return undefined;
}

/** Compares ids as text. The shorter number is the smaller, and UUIDs all have one length. */
const compare = (a = '', b = '') => a.length - b.length || (a < b ? -1 : Number(a > b));

/** The first `wanted` matches past `after`, in order. It costs a small multiple of what the best index alone would. */
export async function findMatches(db: Db, search: CandidateSearch, wanted: number, after?: string): Promise<string[]> {
  const { descending, within, ordered, unordered, check } = search;
  const [direction, past] = descending ? [sql`DESC`, sql`<`] : [sql`ASC`, sql`>`];
  const type = search.type === 'uuid' ? sql`uuid` : sql`bigint`;
  let matches: string[] = [];
  let [cached, isAllCached] = [[] as string[], false];
  let matchesOften = true;
  const order = (a?: string, b?: string) => compare(a, b) * (descending ? -1 : 1);
  let roundSize = Math.max(Math.min(wanted, MAX_ROUND_SIZE), MIN_ROUND_SIZE);

  for (;;) {
    const count = Math.min(roundSize, MAX_ROUND_SIZE);
    const isPast = (column: Fragment) =>
      allOf(
        after !== undefined && sql`${column} ${past} ${after}::${type}`,
        within && sql`${column} BETWEEN ${within[0]}::${type} AND ${within[1]}::${type}`,
      );
    const range = { after, count, isPast, direction };
    const offers: string[][] = [];
    for (const source of ordered) offers.push((await idsOf(db, firstOf(source(range), range))) ?? []);
    const isLast = (offer: string[]) => offer.length < count;
    if (!matchesOften && !offers.some(isLast) && !isAllCached && cached.length < count) {
      const cacheSize = Math.min(roundSize, MAX_CACHED);
      const ids = await readUnordered(
        db,
        unordered,
        { ...range, count: cacheSize },
        Math.min(roundSize * READS_PER_CHECK, 2 ** 31),
      );
      if (ids) [cached, isAllCached] = [ids, ids.length < cacheSize];
    }
    if (isAllCached || cached.length >= count) offers.push(cached.slice(0, count));
    const byReach = (a: string[], b: string[]) => a.length - b.length || order(b.at(-1), a.at(-1));
    const [candidates = []] = offers.sort(byReach);

    const found = await sql`
      SELECT id::text FROM unnest(${`{${candidates.join()}}`}::${type}[]) WITH ORDINALITY c(id, place)
      WHERE ${check} ORDER BY place LIMIT ${wanted - matches.length}`.rowsByIndex<{ id: string }>(db);
    matches = matches.concat(found.map(({ id }) => id));
    if (matches.length === wanted || isLast(candidates)) return matches;
    matchesOften = found.length * GOOD_MATCH_RATIO >= count;
    after = candidates.at(-1);
    cached = cached.filter((id) => order(id, after) > 0);
    const likelyNeeded = Math.ceil(((wanted - matches.length) * count) / found.length);
    roundSize = Math.min(roundSize * GROWTH, MIN_ROUND_SIZE + 2 * likelyNeeded);
  }
}
