import fs from 'node:fs';
import { join } from 'node:path';
import { StartError } from '../../../src/model/problem.ts';
import { createLog } from '../../../src/runtime/log.ts';
import { isUnavailable } from '../../../src/store/database/errors.ts';
import { freshEmbedded } from '../../support/database.ts';
import { openDatabase } from '../../../src/store/database/open.ts';

let fresh, database;
const open = async (options = {}) =>
  (database = await openDatabase({ ...fresh, log: createLog('silent'), onFatal: console.error, ...options }));
const row = async (sql: string) => (await database.knex.raw(sql)).rows[0];

beforeEach(async () => (fresh = await freshEmbedded()));
afterEach(async () => {
  await database?.close();
  await fresh.remove();
});

async function refusal(options = {}) {
  const error = await open(options).catch((error) => error);
  expect(error).toBeInstanceOf(StartError);
  return error.message;
}

test('makes a private folder, keeps others out of it, and finds its data again', async () => {
  const dataDir = join(fresh.dataDir, 'new', 'a long name '.repeat(10));
  await open({ dataDir });
  await database.knex.raw('create table probe as select 7 as n');
  for (const folder of [dataDir, join(dataDir, 'postgres')]) expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
  expect(await refusal({ dataDir })).toContain('another Buckslip process is using it');
  await database.close();
  await open({ dataDir });
  expect(await row('select n from probe')).toEqual({ n: 7 });
});

test('refuses a folder that cannot be made', async () => {
  expect(await refusal({ dataDir: join(fresh.dataDir, 'postgres/PG_VERSION/data') })).toContain('not a directory');
});

test.each([
  ['PG_VERSION', '17\n', 'written by PostgreSQL 17'],
  ['global/pg_control', 'x'.repeat(8192), 'incompatible with server'],
])('refuses a folder with a foreign %s', async (file, content, reason) => {
  fs.writeFileSync(join(fresh.dataDir, 'postgres', file), content);
  expect(await refusal()).toContain(reason);
});

test('under sustained writes the log stays short and dead rows are reclaimed', async () => {
  await open();
  await database.knex.raw(`create table probe as select repeat('x', 1000) as text from generate_series(1, 2000)`);
  for (let round = 0; round < 50; round++) await database.knex.raw('update probe set text = reverse(text)');
  const { log, size, rows } = await row(`
    select (pg_current_wal_insert_lsn() - redo_lsn)::int8 as log, pg_relation_size(oid) as size, reltuples as rows
    from pg_control_checkpoint(), pg_class where relname = 'probe'`);
  expect(log).toBeLessThan(30e6);
  expect(size).toBeLessThan(10e6);
  expect(rows).toBe(2000);
});

test('an exception of the host is fatal, and later statements fail at once', async () => {
  let onFatal;
  const fatal = new Promise((resolve) => (onFatal = resolve));
  await open({ onFatal });
  const overflow = database.knex.raw('select ?::json', ['['.repeat(5_000_000)]);
  expect(await overflow.catch(isUnavailable)).toBe(true);
  expect(await fatal).toHaveProperty('message', expect.stringContaining('Maximum call stack size exceeded'));
  expect(await row('select 1').catch(isUnavailable)).toBe(true);
});
