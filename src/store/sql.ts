import type { Knex } from 'knex';
import { MAX_PAGE_BYTES } from '../model/limits.ts';

/** The database, or a transaction on it. */
export type Db = Knex;

/** Values for `?` in order, or for `:name` by name. */
type Bindings = readonly unknown[] | object;

/** The options that have a query builder planned as by `queryByIndex`. */
export const BY_INDEX = { preferIndexes: true };

async function run<T>(db: Db, sql: string, bindings: Bindings, options?: object): Promise<T[]> {
  const statement = db.raw(sql, bindings as Knex.RawBinding[]);
  return ((await (options ? statement.options(options) : statement)) as { rows: T[] }).rows;
}

/**
 * Runs a statement. One that is given a name is prepared once for each connection, and keeps its plan while its tables
 * grow. A scan that was cheapest while they were empty would soon be ruinous, so it is planned as by `queryByIndex`.
 */
export const query = <T>(db: Db, sql: string, bindings: Bindings = [], name?: string): Promise<T[]> =>
  run(db, sql, bindings, name ? { name, ...BY_INDEX } : undefined);

/**
 * For a statement that is written to follow certain indexes, and that the planner would get wrong. Table scans, hash
 * joins and merge joins are discouraged for this statement or, inside a transaction, until that ends.
 */
export const queryByIndex = <T>(db: Db, sql: string, bindings: Bindings = []): Promise<T[]> =>
  run(db, sql, bindings, BY_INDEX);

/** A list for `= ANY` in a named statement. If the planner could see how short it is, it would plan each run afresh. */
export const givenList = (type: 'text' | 'uuid'): string => `((SELECT ?::${type}[])::${type}[])`;

export interface PageQuery {
  limit: number;
  /** The `next` of the page before. */
  cursor?: string;
}

export interface Page<T> {
  rows: T[];
  next: string | null;
}

/**
 * Pages by a unique column, so that rows which come and go meanwhile shift nothing. A page ends early with the row that
 * brings it to `MAX_PAGE_BYTES`. `size` is SQL for what a row weighs, where that is not the length of all its columns.
 */
export async function page<T>(
  rows: Knex.QueryBuilder,
  { limit, cursor }: PageQuery,
  [column, order]: [string, 'asc' | 'desc'],
  keyOf: (row: T) => string | number,
  size = 'octet_length(found::text)',
): Promise<Page<T>> {
  if (cursor !== undefined) rows.where(column, order === 'asc' ? '>' : '<', cursor);
  rows
    .select({ page_key: column })
    .orderBy(column, order)
    .limit(limit + 1);
  const sql = `
    SELECT * FROM (
      SELECT *, sum(page_size) OVER earlier - page_size AS page_offset, lead(true) OVER earlier AS page_goes_on
      FROM (SELECT *, coalesce(${size}, 0) AS page_size FROM ? found OFFSET 0) sized
      WINDOW earlier AS (ORDER BY page_key ${order} ROWS UNBOUNDED PRECEDING)) summed
    WHERE page_offset < ${MAX_PAGE_BYTES} ORDER BY page_key ${order} LIMIT ?`;
  type Paging = Record<'page_key' | 'page_size' | 'page_offset' | 'page_goes_on', unknown>;
  const found = ((await rows.client.raw(sql, [rows, limit]).options(BY_INDEX)) as { rows: Paging[] }).rows;
  const kept = found.map(({ page_key: _k, page_size: _s, page_offset: _o, page_goes_on: _g, ...row }) => row as T);
  return { rows: kept, next: found.at(-1)?.page_goes_on ? String(keyOf(kept.at(-1) as T)) : null };
}

/** The conditions that were given. */
export const given = (conditions: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(Object.entries(conditions).filter(([, value]) => value !== undefined));

export interface Period {
  since?: Date;
  until?: Date;
}

export function during(rows: Knex.QueryBuilder, column: string, { since, until }: Period): Knex.QueryBuilder {
  if (since) rows.where(column, '>=', since);
  return until ? rows.where(column, '<', until) : rows;
}

/** A piece of SQL with its bindings, for statements that are put together from what a caller asked for. */
export class Fragment {
  readonly text: string;
  readonly bindings: unknown[];

  constructor(text: string, bindings: unknown[] = []) {
    this.text = text;
    this.bindings = bindings;
  }

  rows<Row>(db: Db): Promise<Row[]> {
    return query<Row>(db, this.text, this.bindings);
  }

  rowsByIndex<Row>(db: Db): Promise<Row[]> {
    return queryByIndex<Row>(db, this.text, this.bindings);
  }
}

/** Whatever is put in becomes a binding, unless it is a fragment itself. */
export function sql(texts: TemplateStringsArray, ...values: unknown[]): Fragment {
  const parts = values.map((value) => (value instanceof Fragment ? value : new Fragment('?', [value])));
  return new Fragment(
    texts.map((text, i) => text + (parts[i]?.text ?? '')).join(''),
    parts.flatMap(({ bindings }) => bindings),
  );
}

type Optional = Fragment | false | undefined | null;

function joined(given: Optional[], joint: string, ofNone: string): Fragment {
  const parts = given.filter((part) => part instanceof Fragment);
  return new Fragment(
    `(${parts.map(({ text }) => `(${text})`).join(` ${joint} `) || ofNone})`,
    parts.flatMap(({ bindings }) => bindings),
  );
}

export const allOf = (...conditions: Optional[]): Fragment => joined(conditions, 'AND', 'true');
export const anyOf = (...conditions: Optional[]): Fragment => joined(conditions, 'OR', 'false');
export const unionOf = (first: Fragment, ...more: Optional[]): Fragment => joined([first, ...more], 'UNION ALL', '');
