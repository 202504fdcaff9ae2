// Writes migrations/schema.sql, which shows what all the migrations add up to. Run it after adding one.
import { writeFileSync } from 'node:fs';
import { createLog } from '../src/runtime/log.ts';
import { openDatabase } from '../src/store/database/open.ts';
import { query } from '../src/store/sql.ts';
import { freshEmbedded } from '../test/support/database.ts';

export const DUMP = new URL('../migrations/schema.sql', import.meta.url);

const HEADER = `-- The schema after all migrations, sorted by name. It is for reading, and is never run.
-- Written by "node scripts/write-schema-dump.js". Run that again after adding a migration, or to settle a conflict.`;

const OURS = `'public'::regnamespace`;
const COLLATION = (oid) =>
  `(SELECT ' COLLATE ' || quote_ident(collname) FROM pg_collation WHERE oid = ${oid} AND collname <> 'default')`;

const DOMAINS = `
  SELECT format('CREATE DOMAIN %I AS %s%s;', typname, format_type(typbasetype, typtypmod), ${COLLATION('typcollation')}) AS sql
  FROM pg_type WHERE typtype = 'd' AND typnamespace = ${OURS} ORDER BY typname`;

const COLUMNS = `
  SELECT concat(quote_ident(attname), ' ', format_type(atttypid, atttypmod),
    CASE WHEN typtype <> 'd' THEN ${COLLATION('attcollation')} END,
    CASE WHEN attnotnull THEN ' NOT NULL' END,
    CASE WHEN attidentity = 'a' THEN ' GENERATED ALWAYS AS IDENTITY' END,
    CASE WHEN attgenerated = '' THEN ' DEFAULT ' || pg_get_expr(adbin, adrelid)
      ELSE ' GENERATED ALWAYS AS (' || pg_get_expr(adbin, adrelid) || ')' END)
  FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
  WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped ORDER BY attnum`;

const CONSTRAINTS = `
  SELECT pg_get_constraintdef(oid, true) FROM pg_constraint WHERE conrelid = c.oid AND contype <> 'n'
  ORDER BY contype <> 'p', conname`;

const INDEXES = `
  SELECT pg_get_indexdef(indexrelid, 0, true) FROM pg_index WHERE indrelid = c.oid
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
  ORDER BY indexrelid::regclass::text COLLATE "C"`;

const TRIGGERS = `
  SELECT pg_get_triggerdef(oid, true) FROM pg_trigger WHERE tgrelid = c.oid AND NOT tgisinternal ORDER BY tgname`;

const TABLES = `
  SELECT array_to_string(
    format(E'CREATE TABLE %I (\\n  %s\\n)', relname, array_to_string(ARRAY(${COLUMNS}) || ARRAY(${CONSTRAINTS}), E',\\n  '))
      || ARRAY(${INDEXES}) || ARRAY(${TRIGGERS}), E';\\n') || ';' AS sql
  FROM pg_class c WHERE relkind = 'r' AND relnamespace = ${OURS} AND relname !~ '^knex_' ORDER BY relname`;

const FUNCTIONS = `
  SELECT rtrim(pg_get_functiondef(oid), E'\\n') || ';' AS sql FROM pg_proc WHERE pronamespace = ${OURS} ORDER BY proname`;

/** It always reads an embedded database, because versions of PostgreSQL spell some definitions differently. */
export async function dumpSchema() {
  await using cleanup = new AsyncDisposableStack();
  const folder = cleanup.adopt(await freshEmbedded(), ({ remove }) => remove());
  const { knex, close } = await openDatabase({ ...folder, log: createLog('error'), onFatal: console.error });
  cleanup.defer(close);
  const rows = await Promise.all([DOMAINS, TABLES, FUNCTIONS].map((statement) => query(knex, statement)));
  const text = [HEADER, ...rows.flat().map(({ sql }) => sql)].join('\n\n');
  return `${text.replaceAll('timestamp with time zone', 'timestamptz').replaceAll(' USING btree', '')}\n`;
}

if (import.meta.main) writeFileSync(DUMP, await dumpSchema());
