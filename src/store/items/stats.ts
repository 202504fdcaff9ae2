import { allOf, sql } from '../fragments.ts';
import { IN_THAT_STATE, STATES, type Keys } from '../search/items.ts';
import { itemsOn, listsForKeys } from './lists.ts';
import type { Db } from '../sql.ts';

/** For someone who reads fewer items than this, to look at each of theirs is quicker than to look at all open ones. */
const FEW_ITEMS = 5000;

export interface StateCount {
  folder: string;
  state: string;
  open: number;
  overdue: number;
  meanSeconds: number;
  longestSeconds: number;
}

export interface Scope {
  keys: Keys;
  folder?: string;
}

const isInFolder = (folder?: string) => allOf(folder !== undefined && sql`folder = ${folder}`);
const isCounted = ({ keys, folder }: Scope) =>
  allOf(sql`open AND state IS NOT NULL AND NOT deleted`, isInFolder(folder), keys && sql`audience && ${keys}::text[]`);

/** OFFSET 0 keeps the planner from trying the caller's conditions on another index. */
const itemsAmong = (lists: string[]) => sql`SELECT * FROM items WHERE id = ANY (ARRAY(${itemsOn(lists)})) OFFSET 0`;

async function candidatesOf(db: Db, { keys, folder }: Scope) {
  const lists = keys && listsForKeys(keys);
  if (lists && (await sql`SELECT FROM (${itemsOn(lists)}) l OFFSET ${FEW_ITEMS} LIMIT 1`.rows(db)).length === 0) {
    return itemsAmong(lists);
  }
  return sql`SELECT i.* FROM (SELECT * FROM (${STATES}) every WHERE open AND ${isInFolder(folder)}) s,
    LATERAL (SELECT * FROM items WHERE ${IN_THAT_STATE} OFFSET 0) i`;
}

export async function countOpenItems(db: Db, scope: Scope, now: Date, overdueBefore: Date): Promise<StateCount[]> {
  const seconds = sql`greatest(date_part('epoch', ${now}::timestamptz - state_since), 0)`;
  return sql`
    SELECT folder, state, count(*) AS open, count(*) FILTER (WHERE state_since < ${overdueBefore}) AS overdue,
      avg(${seconds})::bigint AS "meanSeconds", max(${seconds})::bigint AS "longestSeconds"
    FROM (${await candidatesOf(db, scope)}) i WHERE ${isCounted(scope)}
    GROUP BY folder, state ORDER BY folder, state`.rows(db);
}

export async function countOnLists(db: Db, { keys, folder }: Scope, lists: string[]): Promise<number> {
  const isReadable = allOf(sql`NOT deleted`, isInFolder(folder), keys && sql`audience && ${keys}::text[]`);
  const [row] = await sql`SELECT count(*) FROM (${itemsAmong(lists)}) i WHERE ${isReadable}`.rows<{ count: number }>(
    db,
  );
  return row?.count ?? 0;
}
