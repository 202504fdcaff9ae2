import type { Knex } from 'knex';

/** The database, or a transaction on it. */
export type Db = Knex;

/** Runs a statement. One that is given a name is parsed and planned once for each connection. */
export async function query<T>(db: Db, sql: string, bindings: readonly unknown[] = [], name?: string): Promise<T[]> {
  const statement = db.raw(sql, bindings as Knex.RawBinding[]);
  const { rows } = (await (name ? statement.options({ name }) : statement)) as { rows: T[] };
  return rows;
}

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

/** Pages by a unique column, so that rows which come and go meanwhile shift nothing. */
export async function page<T>(
  rows: Knex.QueryBuilder,
  { limit, cursor }: PageQuery,
  [column, order]: [string, 'asc' | 'desc'],
  keyOf: (row: T) => string | number,
): Promise<Page<T>> {
  if (cursor !== undefined) rows.where(column, order === 'asc' ? '>' : '<', cursor);
  const found = (await rows.orderBy(column, order).limit(limit + 1)) as T[];
  const last = found.length > limit ? found[limit - 1] : undefined;
  return { rows: found.slice(0, limit), next: last === undefined ? null : String(keyOf(last)) };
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
