import { query, type Db } from '../sql.ts';

// Tables, columns and sequences are never listed by hand, so none that a later migration adds can be forgotten.

export interface Column {
  name: string;
  /** Fit to be put into SQL, as is `Table.sql`. */
  sql: string;
  type: string;
  isBytes: boolean;
  /** Its values can be of any size. */
  isLong: boolean;
}

export interface Table {
  name: string;
  sql: string;
  columns: Column[];
}

/** What is in the schema, and no extension's. */
const ownRelations = (kind: string) => `
  SELECT * FROM pg_class c
  WHERE relkind = '${kind}' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`;

/** knex's own tables and sequences come with the migrations. */
const IS_DATA = `relname !~ '^knex_migrations'`;

const TABLES = `
  SELECT relname AS name, c.oid::regclass::text AS sql, (
    SELECT coalesce(json_agg(json_build_object('name', attname, 'sql', quote_ident(attname),
      'type', format_type(atttypid, atttypmod), 'isBytes', atttypid = 'bytea'::regtype, 'isLong', attlen < 0)
      ORDER BY attnum), '[]')
    FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
  FROM (${ownRelations('r')}) c WHERE ${IS_DATA} ORDER BY relname`;

export const listTables = (db: Db): Promise<Table[]> => query(db, TABLES);

export const tableNames = async (db: Db): Promise<string[]> =>
  (await query<{ relname: string }>(db, `${ownRelations('r')} ORDER BY relname`)).map(({ relname }) => relname);

export const sqlList = (named: { sql: string }[]): string => named.map(({ sql }) => sql).join(', ');

/** The last value that each sequence gave, if any. Sequences know no snapshot, so no row in one is ahead of this. */
export async function readSequences(db: Db): Promise<Record<string, string>> {
  const sql = `SELECT relname AS name, pg_sequence_last_value(oid)::text AS value
    FROM (${ownRelations('S')}) c WHERE ${IS_DATA} ORDER BY relname`;
  const found = await query<{ name: string; value: string | null }>(db, sql);
  return Object.fromEntries(found.flatMap(({ name, value }) => (value === null ? [] : [[name, value]])));
}

export async function setSequences(db: Db, values: Record<string, string>): Promise<void> {
  const sql = `SELECT setval(c.oid, value::bigint)
    FROM (${ownRelations('S')}) c JOIN json_each_text(?) ON key = relname WHERE ${IS_DATA}`;
  await query(db, sql, [JSON.stringify(values)]);
}

/** Ordinary sessions are tuned for short statements, and an operator may have limited how long one can take. */
export async function allowLongWork(trx: Db): Promise<void> {
  await query(
    trx,
    `SELECT set_config(name, value, true) FROM pg_settings JOIN (VALUES
       ('enable_seqscan', 'on'), ('enable_hashjoin', 'on'), ('enable_mergejoin', 'on'), ('synchronize_seqscans', 'off'),
       ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
       ('row_security', 'off'), ('extra_float_digits', '3'), ('IntervalStyle', 'iso_8601')
     ) wanted(name, value) USING (name)`,
  );
}
