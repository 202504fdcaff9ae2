// Reads and loads the whole database. Tables, columns and sequences come from the catalogue and are never listed by
// hand, so nothing that a later migration adds can be forgotten.
import { migrationsApplied } from './operations.ts';
import { query, type Db } from './sql.ts';

interface DatabaseColumn {
  name: string;
  /** The name, quoted for use in SQL. */
  sql: string;
  type: string;
  isBytes: boolean;
  /** Its values can be of any size. */
  isLong: boolean;
}

export interface DatabaseTable {
  name: string;
  sql: string;
  columns: DatabaseColumn[];
}

/** SQL for the relations of one kind in the current schema, without those that belong to extensions. */
const ownRelations = (kind: string) => `
  SELECT * FROM pg_class c
  WHERE relkind = '${kind}' AND relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
    AND NOT EXISTS (SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')`;

/** knex's own tables and sequences are left out, because running the migrations fills them. */
const IS_DATA = `relname !~ '^knex_migrations'`;

const TABLES = `
  SELECT relname AS name, c.oid::regclass::text AS sql, (
    SELECT coalesce(json_agg(json_build_object('name', attname, 'sql', quote_ident(attname),
      'type', format_type(atttypid, atttypmod), 'isBytes', atttypid = 'bytea'::regtype, 'isLong', attlen < 0)
      ORDER BY attnum), '[]')
    FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns
  FROM (${ownRelations('r')}) c WHERE ${IS_DATA} ORDER BY relname`;

export const listTables = (db: Db): Promise<DatabaseTable[]> => query(db, TABLES);

export const tableNames = async (db: Db): Promise<string[]> =>
  (await query<{ relname: string }>(db, `${ownRelations('r')} ORDER BY relname`)).map(({ relname }) => relname);

const sqlList = (named: { sql: string }[]): string => named.map(({ sql }) => sql).join(', ');

/**
 * The last value that each sequence gave, if any. Sequences ignore snapshots, so no row in the backup is ahead of this.
 */
async function readSequences(db: Db): Promise<Record<string, string>> {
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

/** Lifts any time limits that an operator has set, and fixes the order of scans and the spelling of values. */
export async function allowLongWork(trx: Db): Promise<void> {
  await query(
    trx,
    `SELECT set_config(name, value, true) FROM pg_settings JOIN (VALUES
       ('synchronize_seqscans', 'off'),
       ('statement_timeout', '0'), ('transaction_timeout', '0'), ('idle_in_transaction_session_timeout', '0'),
       ('row_security', 'off'), ('extra_float_digits', '3'), ('IntervalStyle', 'iso_8601')
     ) wanted(name, value) USING (name)`,
  );
}

/** The whole database at one moment. */
export interface DatabaseSnapshot {
  migrations: string[];
  secretFingerprint: string | null;
  sequences: Record<string, string>;
  tables: DatabaseTable[];
  /** Gives the rows in batches. Each row is a JSON array of its values as text. */
  rowsOf(table: DatabaseTable): AsyncGenerator<string[]>;
}

const BATCH_BYTES = 2 ** 20;
const BATCH_ROWS = 2000;

/** Every version of PostgreSQL reads text alike. Bytes are in base64, since their text form is hex and larger. */
const asText = ({ sql, isBytes }: DatabaseColumn) => (isBytes ? `encode(${sql}, 'base64')` : `${sql}::text`);
const sizeOf = ({ sql, isBytes }: DatabaseColumn) => `coalesce(octet_length(${sql}${isBytes ? '' : '::text'}), 0)`;

/** How many rows to take each time, so that no batch passes the budget by more than one row. */
function* batchesOf(sizes: { size: number }[]): Generator<number> {
  let [rows, bytes] = [0, 0];
  for (const { size } of sizes) {
    [rows, bytes] = [rows + 1, bytes + size];
    if (bytes < BATCH_BYTES) continue;
    yield rows;
    [rows, bytes] = [0, 0];
  }
  if (rows > 0) yield rows;
}

/** FETCH counts rows and not bytes, so a second cursor runs ahead and measures them. */
async function* rowsOf(trx: Db, { sql, columns }: DatabaseTable): AsyncGenerator<string[]> {
  const size = ['0', ...columns.filter(({ isLong }) => isLong).map(sizeOf)].join(' + ');
  const line = `to_json(ARRAY[${columns.map(asText).join(', ')}]::text[])::text`;
  await query(trx, `DECLARE sizes NO SCROLL CURSOR FOR SELECT ${size} AS size FROM ONLY ${sql}`);
  await query(trx, `DECLARE lines NO SCROLL CURSOR FOR SELECT ${line} AS line FROM ONLY ${sql}`);
  for (let isMore = true; isMore;) {
    const sizes = await query<{ size: number }>(trx, `FETCH ${BATCH_ROWS} FROM sizes`);
    for (const count of batchesOf(sizes)) {
      yield (await query<{ line: string }>(trx, `FETCH ${count} FROM lines`)).map((row) => row.line);
    }
    isMore = sizes.length === BATCH_ROWS;
  }
  await query(trx, 'CLOSE ALL');
}

/** Reads in one read-only transaction, which blocks nothing but a migration. */
export async function withSnapshot<T>(db: Db, use: (snapshot: DatabaseSnapshot) => Promise<T>): Promise<T> {
  const known = await listTables(db);
  const read = async (trx: Db) => {
    // The lock comes before the first query fixes the snapshot. A table that a migration rewrote after that would look
    // empty.
    await query(trx, `LOCK ${sqlList(known)} IN ACCESS SHARE MODE`);
    await allowLongWork(trx);
    const site = await trx('site').first<{ secret_fingerprint: string | null } | undefined>('secret_fingerprint');
    return use({
      migrations: (await migrationsApplied(trx)).sort(),
      secretFingerprint: site?.secret_fingerprint ?? null,
      sequences: await readSequences(trx),
      tables: await listTables(trx),
      rowsOf: (table) => rowsOf(trx, table),
    });
  };
  return db.transaction(read, { isolationLevel: 'repeatable read', readOnly: true });
}

/** The statements that remove and restore each constraint. Foreign keys go first, since one may depend on an index. */
const CONSTRAINTS = `
  SELECT 1 AS step, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS remove,
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS "restore"
  FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY (?::regclass[])
  UNION ALL
  SELECT 2, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
  FROM pg_index WHERE indrelid = ANY (?::regclass[])
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
  UNION ALL
  SELECT 3, format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
    format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)
  FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O' AND tgrelid = ANY (?::regclass[])
  ORDER BY step`;

/** Escapes question marks, which knex would take for parameters. */
const run = (trx: Db, statement: string) => query(trx, statement.replaceAll('?', '\\?'));

/**
 * Empties the tables, and runs `load` with no triggers, foreign keys or secondary indexes on them. Putting those back
 * checks every row. It needs only the rights of the tables' owner.
 */
export async function withoutConstraints<T>(trx: Db, tables: DatabaseTable[], load: () => Promise<T>): Promise<T> {
  const names = tables.map(({ sql }) => sql);
  const steps = await query<{ remove: string; restore: string }>(trx, CONSTRAINTS, [names, names, names]);
  for (const { remove } of steps) await run(trx, remove);
  await query(trx, `TRUNCATE ${sqlList(tables)}`);
  const result = await load();
  for (const { restore } of steps.toReversed()) await run(trx, restore);
  return result;
}

/** `rows` are JSON arrays, whose values are in the order of `names`. Names never get into the SQL. */
export async function insertRows(
  trx: Db,
  { sql, columns }: DatabaseTable,
  names: string[],
  rows: string[],
): Promise<void> {
  const values = columns.map(({ name, type, isBytes }) => {
    const text = `(r->>${names.indexOf(name)})`;
    return isBytes ? `decode(${text}, 'base64')` : `${text}::${type}`;
  });
  const statement = `INSERT INTO ${sql} (${sqlList(columns)}) OVERRIDING SYSTEM VALUE
    SELECT ${values.join(', ')} FROM jsonb_array_elements(?::jsonb) r`;
  await query(trx, statement, [`[${rows.join(',')}]`]);
}

/**
 * Leaves things as if every node had died long ago. Leases are expired and not removed, so that interrupted work is
 * known as such: a privileged action becomes an incident, and mail that was being sent gets an unknown outcome.
 */
export async function expireLeases(trx: Db): Promise<void> {
  for (const { sql, columns } of await listTables(trx)) {
    if (!columns.some(({ name }) => name === 'leased_until')) continue;
    await query(trx, `UPDATE ${sql} SET leased_until = 'epoch' WHERE leased_until IS NOT NULL`);
  }
  await trx('nodes').delete();
}

export async function analyseTables(trx: Db): Promise<void> {
  await query(trx, `ANALYZE ${sqlList(await listTables(trx))}`);
}

/**
 * The embedded database's maintenance waits for a transaction to end, so without this its log would grow as large as
 * the site.
 */
export async function checkpoint(trx: Db): Promise<void> {
  await query(trx, 'CHECKPOINT');
}

/** The embedded database's maintenance would otherwise do this later, while the site waits. */
export async function vacuumAll(db: Db): Promise<void> {
  await query(db, 'SELECT pg_stat_force_next_flush()');
  await query(db, 'VACUUM');
}
