import { query, type Db } from '../sql.ts';
import { listTables, sqlList, type Table } from './catalogue.ts';

/** Foreign keys come first, since one may rest on an index. */
const SET_ASIDE = `
  SELECT 1 AS turn, format('ALTER TABLE %s DROP CONSTRAINT %I', conrelid::regclass, conname) AS remove,
    format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) AS "putBack"
  FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY (?::regclass[])
  UNION ALL
  SELECT 2, format('DROP INDEX %s', indexrelid::regclass), pg_get_indexdef(indexrelid)
  FROM pg_index WHERE indrelid = ANY (?::regclass[])
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
  UNION ALL
  SELECT 3, format('ALTER TABLE %s DISABLE TRIGGER %I', tgrelid::regclass, tgname),
    format('ALTER TABLE %s ENABLE TRIGGER %I', tgrelid::regclass, tgname)
  FROM pg_trigger WHERE NOT tgisinternal AND tgenabled = 'O' AND tgrelid = ANY (?::regclass[])
  ORDER BY turn`;

/** To knex, a question mark would be a parameter. */
const run = (trx: Db, statement: string) => query(trx, statement.replaceAll('?', '\\?'));

/**
 * Empties the tables, and runs `load` with no triggers, foreign keys or secondary indexes on them. Putting those back
 * checks every row. It needs only the rights of the tables' owner.
 */
export async function withBareTables<T>(trx: Db, tables: Table[], load: () => Promise<T>): Promise<T> {
  const names = tables.map(({ sql }) => sql);
  const steps = await query<{ remove: string; putBack: string }>(trx, SET_ASIDE, [names, names, names]);
  for (const { remove } of steps) await run(trx, remove);
  await query(trx, `TRUNCATE ${sqlList(tables)}`);
  const result = await load();
  for (const { putBack } of steps.toReversed()) await run(trx, putBack);
  return result;
}

/** `rows` are JSON arrays, whose values are in the order of `names`. Names never get into the SQL. */
export async function insertRows(trx: Db, { sql, columns }: Table, names: string[], rows: string[]): Promise<void> {
  const values = columns.map(({ name, type, isBytes }) => {
    const text = `(r->>${names.indexOf(name)})`;
    return isBytes ? `decode(${text}, 'base64')` : `${text}::${type}`;
  });
  const statement = `INSERT INTO ${sql} (${sqlList(columns)}) OVERRIDING SYSTEM VALUE
    SELECT ${values.join(', ')} FROM jsonb_array_elements(?::jsonb) r`;
  await query(trx, statement, [`[${rows.join(',')}]`]);
}

/**
 * Leaves things as if every node had died long ago. A lease is ended and not removed, since what was under way must be
 * taken up as such: a privileged action becomes an incident, and mail is of unknown fate.
 */
export async function releaseWork(trx: Db): Promise<void> {
  for (const { sql, columns } of await listTables(trx)) {
    if (!columns.some(({ name }) => name === 'leased_until')) continue;
    await query(trx, `UPDATE ${sql} SET leased_until = 'epoch' WHERE leased_until IS NOT NULL`);
  }
  await trx('nodes').delete();
}

export async function analyseTables(trx: Db): Promise<void> {
  await query(trx, `ANALYZE ${sqlList(await listTables(trx))}`);
}

/** For the embedded database, whose upkeep waits for a transaction to end. Its log would grow as large as the site. */
export async function checkpoint(trx: Db): Promise<void> {
  await query(trx, 'CHECKPOINT');
}

/** For the embedded database, whose upkeep would otherwise do this later, while the site waits. */
export async function vacuumAll(db: Db): Promise<void> {
  await query(db, 'SELECT pg_stat_force_next_flush()');
  await query(db, 'VACUUM');
}
