// Which items match a filter, and how many are in each state.
import { idsMadeIn } from '../audit/listing.ts';
import type { CandidateSearch, CandidateRange } from '../candidates.ts';
import { itemsOn, listsForKeys, type ReaderKeys } from './item-lists.ts';
import { matchesSearch, searchCandidates, type Search } from '../search/terms.ts';
import { allOf, sql, unionOf, type Db, type Fragment, type Period } from '../sql.ts';

export interface ItemFilter extends Period {
  folder?: string;
  state?: string;
  open?: boolean;
  /** It has been in its state since before this. */
  inStateBefore?: Date;
  /** It is on a list from each of these groups. */
  lists?: string[][];
  search?: Search;
  /** Whether it has a file whose text was not read, or not all of it, because of a fault or a limit. */
  unreadable?: boolean;
}

const IN_A_STATE = sql`state IS NOT NULL AND NOT deleted`;

/** Each combination of `folder`, `state` and `open` that items have. It is found by skipping through the index. */
const STATES = sql`
  WITH RECURSIVE states AS (
    (SELECT folder, state, open FROM items WHERE ${IN_A_STATE} ORDER BY folder, state, open LIMIT 1)
    UNION ALL
    SELECT next.* FROM states s, LATERAL (
      SELECT folder, state, open FROM items WHERE ${IN_A_STATE} AND (folder, state, open) > (s.folder, s.state, s.open)
      ORDER BY folder, state, open LIMIT 1) next)
  SELECT * FROM states`;

/** A condition on `items`: it has the values of the row `s` of `STATES`. */
const IN_THAT_STATE = sql`folder = s.folder AND state = s.state AND open = s.open AND NOT deleted`;

const UNREADABLE = sql`
  SELECT item_id AS id FROM search_files f, extractions e WHERE e.id = f.hash AND status IN ('partial', 'unreadable')`;

const nextOnLists =
  (lists: string[]) =>
  ({ isPast, direction, count }: CandidateRange) => sql`
    SELECT id FROM unnest(${lists}::text[]) name, LATERAL (
      SELECT item_id AS id FROM item_lists WHERE list = name AND ${isPast(sql`item_id`)}
      ORDER BY item_id ${direction} LIMIT ${count}) next`;

const nextItems = (condition: Fragment, { isPast, direction, count }: CandidateRange) =>
  sql`SELECT id FROM items WHERE ${condition} AND ${isPast(sql`id`)} ORDER BY id ${direction} LIMIT ${count}`;

function hasState({ folder, state, open }: ItemFilter): Fragment {
  return allOf(
    folder !== undefined && sql`folder = ${folder}`,
    state !== undefined && sql`state = ${state}`,
    open !== undefined && sql`open = ${open}`,
  );
}

/** Items in plain stores have no state, and are open. */
function nextInStates(filter: ItemFilter, range: CandidateRange): Fragment {
  const { folder, state, open } = filter;
  const plainFolders = sql`SELECT name FROM folders WHERE ${allOf(folder !== undefined && sql`name = ${folder}`)}`;
  const inPlainFolder = nextItems(sql`folder = f.name AND state IS NULL AND NOT deleted`, range);
  return unionOf(
    sql`SELECT id FROM (SELECT * FROM (${STATES}) every WHERE ${hasState(filter)}) s,
      LATERAL (${nextItems(IN_THAT_STATE, range)}) next`,
    state === undefined && open !== false && sql`SELECT id FROM (${plainFolders}) f, LATERAL (${inPlainFolder}) next`,
  );
}

export async function itemCandidates(
  db: Db,
  keys: ReaderKeys,
  filter: ItemFilter,
  descending: boolean,
): Promise<CandidateSearch> {
  const { folder, state, open, inStateBefore, since, until, lists = [], search, unreadable } = filter;
  const ordered = [...lists, ...(keys ? [listsForKeys(keys)] : [])].map(nextOnLists);
  if ((folder ?? state ?? open) !== undefined) ordered.push((range) => nextInStates(filter, range));
  if (ordered.length === 0) ordered.push((range) => nextItems(sql`true`, range));

  const period = allOf(since && sql`created_at >= ${since}`, until && sql`created_at < ${until}`);
  const unordered = search ? searchCandidates(search) : [];
  if (unreadable) unordered.unshift(UNREADABLE);
  const within = (since ?? until) && (await idsMadeIn(db, { since, until }));

  const isWanted = allOf(
    sql`NOT deleted`,
    keys && sql`audience && ${keys}::text[]`,
    hasState(filter),
    period,
    inStateBefore && sql`state IS NOT NULL AND state_since < ${inStateBefore}`,
    ...lists.map((group) => sql`lists && ${group}::text[]`),
  );
  const check = allOf(
    sql`SELECT ${isWanted} FROM items WHERE id = c.id`,
    search && sql`SELECT ${matchesSearch(search)} FROM search_items s WHERE item_id = c.id`,
    unreadable !== undefined && sql`((${UNREADABLE} AND item_id = c.id LIMIT 1) IS NOT NULL) = ${unreadable}`,
  );
  return { type: 'uuid', descending, within, ordered, unordered, check };
}

/** For someone who may read fewer items than this, it is quicker to check each of those than all open items. */
const FEW_ITEMS = 5000;

interface StateCount {
  folder: string;
  state: string;
  open: number;
  overdue: number;
  meanSeconds: number;
  longestSeconds: number;
}

interface CountScope {
  keys: ReaderKeys;
  folder?: string;
}

const isInFolder = (folder?: string) => allOf(folder !== undefined && sql`folder = ${folder}`);
const isCounted = ({ keys, folder }: CountScope) =>
  allOf(sql`open AND state IS NOT NULL AND NOT deleted`, isInFolder(folder), keys && sql`audience && ${keys}::text[]`);

/** OFFSET 0 keeps the planner from trying the caller's conditions on another index. */
const itemsAmong = (lists: string[]) => sql`SELECT * FROM items WHERE id = ANY (ARRAY(${itemsOn(lists)})) OFFSET 0`;

async function candidatesOf(db: Db, { keys, folder }: CountScope) {
  const lists = keys && listsForKeys(keys);
  if (
    lists &&
    (await sql`SELECT FROM (${itemsOn(lists)}) l OFFSET ${FEW_ITEMS} LIMIT 1`.rowsByIndex(db)).length === 0
  ) {
    return itemsAmong(lists);
  }
  return sql`SELECT i.* FROM (SELECT * FROM (${STATES}) every WHERE open AND ${isInFolder(folder)}) s,
    LATERAL (SELECT * FROM items WHERE ${IN_THAT_STATE} OFFSET 0) i`;
}

export async function countOpenItems(db: Db, scope: CountScope, now: Date, overdueBefore: Date): Promise<StateCount[]> {
  const seconds = sql`greatest(date_part('epoch', ${now}::timestamptz - state_since), 0)`;
  return sql`
    SELECT folder, state, count(*) AS open, count(*) FILTER (WHERE state_since < ${overdueBefore}) AS overdue,
      avg(${seconds})::bigint AS "meanSeconds", max(${seconds})::bigint AS "longestSeconds"
    FROM (${await candidatesOf(db, scope)}) i WHERE ${isCounted(scope)}
    GROUP BY folder, state ORDER BY folder, state`.rowsByIndex(db);
}

export async function countOnLists(db: Db, { keys, folder }: CountScope, lists: string[]): Promise<number> {
  const isReadable = allOf(sql`NOT deleted`, isInFolder(folder), keys && sql`audience && ${keys}::text[]`);
  const count = sql`SELECT count(*) FROM (${itemsAmong(lists)}) i WHERE ${isReadable}`;
  const [row] = await count.rowsByIndex<{ count: number }>(db);
  return row?.count ?? 0;
}
