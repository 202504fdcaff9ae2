// Given ORDER BY and LIMIT, PostgreSQL bets on one index, and reads the whole table when it loses. So a page is found
// here instead: every condition that has an index offers a few candidates, and those that reach furthest are checked.
import { allOf, sql, type Db, type Fragment } from './sql.ts';

const FIRST_STEP = 128;
const GROWTH = 8;
/** The embedded database serves nobody else during a statement. */
const LONGEST_STEP = 16_384;
/** Gathering a candidate is about so many times cheaper than checking one. */
const GATHERED_PER_CHECKED = 16;
/** Gathering starts from nothing each time, so what it gives is kept for later steps. */
const MAX_KEPT = 262_144;
/** While one candidate in so many is a match, walking on is quicker than gathering. */
const GOOD_YIELD = 32;

/** Each gives a column `id`, which must take in every match. */
export interface CandidateSearch {
  descending: boolean;
  /** No match lies outside these. Nulls: there is none. */
  within?: [first: string | null, last: string | null];
  /** Conditions whose index is in order: each gives the next `count` candidates. There must be one at least. */
  walks: ((step: CandidateRange) => Fragment)[];
  /** Those whose index is not: each gives all its candidates, and is of use only if they are few. Best first. */
  gathers: Fragment[];
  /** Whether the candidate `c.id` is a match. */
  check: Fragment;
  type: 'uuid' | 'bigint';
}

export interface CandidateRange {
  after: string | undefined;
  count: number;
  /** The column lies past the candidates that have been dealt with. */
  isPast(this: void, column: Fragment): Fragment;
  direction: Fragment;
}

const idsOf = async (db: Db, statement: Fragment): Promise<string[] | undefined> =>
  (await statement.rowsByIndex<{ ids: string }>(db))[0]?.ids.split(',').filter(Boolean);

const firstOf = (candidates: Fragment, { count, direction }: CandidateRange): Fragment => sql`
  SELECT coalesce(string_agg(id::text, ',' ORDER BY id ${direction}), '') AS ids
  FROM (SELECT DISTINCT id FROM (${candidates}) given ORDER BY id ${direction} LIMIT ${count}) first`;

/** Undefined unless one of them has fewer than `most` candidates. */
async function gather(db: Db, gathers: Fragment[], step: CandidateRange, most: number): Promise<string[] | undefined> {
  for (const candidates of gathers) {
    const ids = await idsOf(
      db,
      sql`WITH gathered AS MATERIALIZED (SELECT id FROM (${candidates}) given LIMIT ${most})
        SELECT (${firstOf(sql`SELECT id FROM gathered WHERE ${step.isPast(sql`id`)}`, step)}) AS ids
        WHERE (SELECT count(*) FROM gathered) < ${most}`,
    );
    if (ids) return ids;
  }
  return undefined;
}

/** Ids in text are in order once they have the same length. */
const compare = (a = '', b = '') => a.length - b.length || (a < b ? -1 : Number(a > b));

/** The first `wanted` matches past `after`, in order. It costs a small multiple of what the best index alone would. */
export async function findMatches(db: Db, hunt: CandidateSearch, wanted: number, after?: string): Promise<string[]> {
  const { descending, within, walks, gathers, check } = hunt;
  const [direction, past] = descending ? [sql`DESC`, sql`<`] : [sql`ASC`, sql`>`];
  const type = hunt.type === 'uuid' ? sql`uuid` : sql`bigint`;
  let matches: string[] = [];
  let [gathered, isAllGathered] = [[] as string[], false];
  let yieldsWell = true;
  const order = (a?: string, b?: string) => compare(a, b) * (descending ? -1 : 1);
  let effort = Math.max(Math.min(wanted, LONGEST_STEP), FIRST_STEP);

  for (;;) {
    const count = Math.min(effort, LONGEST_STEP);
    const isPast = (column: Fragment) =>
      allOf(
        after !== undefined && sql`${column} ${past} ${after}::${type}`,
        within && sql`${column} BETWEEN ${within[0]}::${type} AND ${within[1]}::${type}`,
      );
    const step = { after, count, isPast, direction };
    const offers: string[][] = [];
    for (const walk of walks) offers.push((await idsOf(db, firstOf(walk(step), step))) ?? []);
    const isLast = (offer: string[]) => offer.length < count;
    if (!yieldsWell && !offers.some(isLast) && !isAllGathered && gathered.length < count) {
      const kept = Math.min(effort, MAX_KEPT);
      const ids = await gather(db, gathers, { ...step, count: kept }, Math.min(effort * GATHERED_PER_CHECKED, 2 ** 31));
      if (ids) [gathered, isAllGathered] = [ids, ids.length < kept];
    }
    if (isAllGathered || gathered.length >= count) offers.push(gathered.slice(0, count));
    const byReach = (a: string[], b: string[]) => a.length - b.length || order(b.at(-1), a.at(-1));
    const [candidates = []] = offers.sort(byReach);

    const found = await sql`
      SELECT id::text FROM unnest(${`{${candidates.join()}}`}::${type}[]) WITH ORDINALITY c(id, place)
      WHERE ${check} ORDER BY place LIMIT ${wanted - matches.length}`.rowsByIndex<{ id: string }>(db);
    matches = matches.concat(found.map(({ id }) => id));
    if (matches.length === wanted || isLast(candidates)) return matches;
    yieldsWell = found.length * GOOD_YIELD >= count;
    after = candidates.at(-1);
    gathered = gathered.filter((id) => order(id, after) > 0);
    const likelyNeeded = Math.ceil(((wanted - matches.length) * count) / found.length);
    effort = Math.min(effort * GROWTH, FIRST_STEP + 2 * likelyNeeded);
  }
}
