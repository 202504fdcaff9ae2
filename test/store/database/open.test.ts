import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { createLog } from '../../../src/runtime/log.ts';
import { isConflict, isUnavailable } from '../../../src/store/database/errors.ts';
import { query, queryByIndex } from '../../../src/store/sql.ts';
import { freshDatabase } from '../../support/database.ts';
import { openDatabase } from '../../../src/store/database/open.ts';

let fresh, database, knex;
const rows = async (sql: string, ...bindings) => (await knex.raw(sql, bindings)).rows;

beforeAll(async () => {
  fresh = await freshDatabase();
  database = await openDatabase({ ...fresh, log: createLog('silent'), onFatal: console.error });
  knex = database.knex;
});
afterAll(async () => {
  await database.close();
  await fresh.remove();
});

test('int8 is a number here, and still a string for other users of pg', async () => {
  expect(await rows('select 9007199254740991::int8 as n')).toEqual([{ n: Number.MAX_SAFE_INTEGER }]);
  expect(pg.types.getTypeParser(pg.types.builtins.INT8)('1')).toBe('1');
});

test('50 MB of bytes, and JSON text, make the round trip', async () => {
  const bytes = randomBytes(50_000_000);
  const json = { text: 'Grüße 😀'.repeat(100_000) };
  const [row] = await rows('select ?::bytea as bytes, ?::jsonb as json', bytes, JSON.stringify(json));
  expect(bytes.equals(row.bytes)).toBe(true);
  expect(row.json).toEqual(json);
});

test('many failed statements leave the connection usable', async () => {
  // Only the embedded database could leak a little with each.
  const rounds = process.env.TEST_DATABASE_URL ? 100 : 10_000;
  await knex.raw(`
    create table probe_unique as select 1 as n;
    alter table probe_unique add primary key (n);
    create function probe_check(n int) returns int language plpgsql as $$
      begin if n < 0 then raise 'negative' using errcode = '40001'; end if; return n; end $$`);
  const insert = (n) => knex.raw('insert into probe_unique values (probe_check(?))', [n]).options({ name: 'probe' });
  let conflicts = 0;
  for (let round = 0; round < rounds; round++) {
    if (await insert(round % 2 ? 1 : -1).catch(isConflict)) conflicts++;
  }
  expect(conflicts).toBe(rounds);
  await insert(2);
  expect(await rows('select n from probe_unique order by n')).toEqual([{ n: 1 }, { n: 2 }]);
});

test('a failed transaction is rolled back, and its error shows no bindings', async () => {
  await knex.raw('create table probe_secret (word text primary key)');
  const insertTwice = async (trx) => {
    await trx('probe_secret').insert({ word: 'swordfish' });
    await trx.raw('insert into probe_secret values (?)', ['swordfish']);
  };
  const error = await knex.transaction(insertTwice).catch((error) => error);
  expect([isConflict(error), isUnavailable(error)]).toEqual([true, false]);
  expect(error.message + error.stack).not.toContain('swordfish');
  expect(await rows('select * from probe_secret')).toEqual([]);
});

test('runaway recursion is an ordinary error', async () => {
  await knex.raw('create function probe_loop() returns int language plpgsql as $$ begin return probe_loop(); end $$');
  await expect(rows('select probe_loop()')).rejects.toThrow('stack depth limit exceeded');
  expect(await rows('select 1 as n')).toEqual([{ n: 1 }]);
});

test('GIN, SKIP LOCKED and pg_locks work', async () => {
  await knex.raw(`
    create table probe_words as select 1 as n, to_tsvector('english', 'unpaid invoices') as words;
    create index on probe_words using gin (words)`);
  await knex.transaction(async (trx) => {
    const found = await trx.raw(`select n from probe_words where words @@ 'invoic' for update skip locked`);
    const locks = await trx.raw(`select mode from pg_locks where relation = 'probe_words'::regclass`);
    expect([found.rows, locks.rows]).toEqual([[{ n: 1 }], [{ mode: 'RowShareLock' }]]);
  });
});

describe('planner settings', () => {
  const SCANS = `select current_setting('enable_seqscan') as scans`;

  test('a statement that was prepared on an empty table, and its trigger, keep to the index', async () => {
    await knex.raw(`
      create table probe_young (id int primary key, n int);
      create table probe_batch (id int);
      create function probe_touch() returns trigger language plpgsql as $$
        begin update probe_young set n = 0 where id = NEW.id; return null; end $$;
      create trigger touch after insert on probe_batch for each row execute function probe_touch();
      analyze probe_young`);
    const statement = `insert into probe_batch
      select id from json_to_recordset(?) as batch (id int) join probe_young using (id)`;
    await knex.transaction(async (trx) => {
      const scans = () => query(trx, `select seq_scan from pg_stat_xact_user_tables where relname = 'probe_young'`);
      const before = await scans();
      await query(trx, 'insert into probe_young values (1, 1)');
      for (let run = 0; run < 8; run++) await query(trx, statement, ['[{"id":1}]'], 'probe_young');
      expect(await scans()).toEqual(before);
      expect(await query(trx, 'select n from probe_young where id = 1')).toEqual([{ n: 0 }]);
    });
  });

  test('they apply to the statement that asks for them, and stay in no session', async () => {
    const onEveryConnection = (run) => Promise.all(Array.from({ length: 16 }, run));
    expect(await onEveryConnection(() => queryByIndex(knex, SCANS))).toEqual(Array(16).fill([{ scans: 'off' }]));
    expect(await onEveryConnection(() => query(knex, SCANS))).toEqual(Array(16).fill([{ scans: 'on' }]));
  });

  test('a statement that could not be prepared is prepared the next time', async () => {
    const read = () => query(knex, 'select * from probe_late', [], 'probe_late');
    for (let run = 0; run < 16; run++) await expect(read()).rejects.toThrow('does not exist');
    await knex.raw('create table probe_late as select 1 as n');
    expect(await read()).toEqual([{ n: 1 }]);
  });
});

test('a connection that was dropped in a transaction is replaced by a clean one', async () => {
  const select = () => knex.raw('select ?::int as n', [1]).options({ name: 'probe_again' });
  await select();
  const connection = await knex.client.acquireConnection();
  await connection.query('begin; create table probe_abandoned ()');
  await connection.end();
  await knex.client.releaseConnection(connection);
  expect((await select()).rows).toEqual([{ n: 1 }]);
  expect(await knex.schema.hasTable('probe_abandoned')).toBe(false);
});
