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

/**
 * A list parameter for `= ANY` in a prepared statement. The subquery hides its length, because PostgreSQL would
 * otherwise plan the statement again for each run.
 */
export const givenList = (type: 'text' | 'uuid'): string => `((SELECT ?::${type}[])::${type}[])`;

/** The first row of a statement, if it gives any. */
export const queryOne = async <T>(db: Db, sql: string, bindings?: Bindings, name?: string): Promise<T | undefined> =>
  (await query<T>(db, sql, bindings, name))[0];

/** SQL for a time in the form that `Date#toISOString` gives. */
export const isoText = (time: string): string => `to_char(${time} AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')`;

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
 * Pages by a unique column, so that rows which are added or removed meanwhile shift nothing. A page ends early with the
 * row that brings it to `MAX_PAGE_BYTES`. `size` is SQL for the size of a row, by default that of all its columns.
 */
export async function page<T>(
  rows: Knex.QueryBuilder,
  { limit, cursor }: PageQuery,
  [column, order]: [string, 'asc' | 'desc'],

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
  type Paging = { page_key: string | number; page_size: number; page_offset: string; page_goes_on: true | null };
  const found = ((await rows.client.raw(sql, [rows, limit]).options(BY_INDEX)) as { rows: Paging[] }).rows;
  const kept = found.map(({ page_key: _k, page_size: _s, page_offset: _o, page_goes_on: _g, ...row }) => row as T);
  const last = found.at(-1);
  return { rows: kept, next: last?.page_goes_on ? String(last.page_key) : null };
}

/** Follows the cursor of a paged query to its end. */
export async function* allPages<T>(pageAt: (cursor?: string) => Promise<Page<T>>): AsyncGenerator<T[]> {
  for (let cursor: string | null | undefined; cursor !== null;) {
    const { rows, next }: Page<T> = await pageAt(cursor);
    yield rows;
    cursor = next;
  }
}

/** Leaves out the conditions that are undefined, which knex would refuse. */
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

/** A template tag. Each interpolated value becomes a binding, unless it is a fragment itself. */
export function sql(texts: TemplateStringsArray, ...values: unknown[]): Fragment {
  const parts = values.map((value) => (value instanceof Fragment ? value : new Fragment('?', [value])));
  return new Fragment(
    texts.map((text, i) => text + (parts[i]?.text ?? '')).join(''),
    parts.flatMap(({ bindings }) => bindings),
  );
}

type Optional = Fragment | false | undefined | null;

function joined(given: Optional[], operator: string, ifEmpty: string): Fragment {
  const parts = given.filter((part) => part instanceof Fragment);
  return new Fragment(
    `(${parts.map(({ text }) => `(${text})`).join(` ${operator} `) || ifEmpty})`,
    parts.flatMap(({ bindings }) => bindings),
  );
}

export const allOf = (...conditions: Optional[]): Fragment => joined(conditions, 'AND', 'true');
export const anyOf = (...conditions: Optional[]): Fragment => joined(conditions, 'OR', 'false');
export const unionOf = (first: Fragment, ...more: Optional[]): Fragment => joined([first, ...more], 'UNION ALL', '');
