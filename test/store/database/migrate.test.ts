import { migrations } from '../../../migrations/index.ts';
import { StartError } from '../../../src/model/problem.ts';
import { createLog } from '../../../src/runtime/log.ts';
import { migrate, openDatabase } from '../../../src/store/database/open.ts';
import { freshDatabase } from '../../support/database.ts';

const log = createLog('silent');
const create = (trx) => trx.raw('create table probe ()');
const withNext = (up) => ({ ...migrations, next: { up, down: async () => {} } });

let fresh, database;
const open = () => openDatabase({ ...fresh, log, onFatal: console.error });

beforeEach(async () => {
  fresh = await freshDatabase();
  database = await open();
});
afterEach(async () => {
  await database.close();
  await fresh.remove();
});

test('applies each migration once, and an older release then refuses the database', async () => {
  await migrate(database.knex, withNext(create), log);
  await migrate(database.knex, withNext(create), log);
  expect(await database.knex('knex_migrations').orderBy('id').pluck('name')).toEqual(Object.keys(withNext(create)));
  await database.close();
  await expect(open()).rejects.toThrow('newer than this Buckslip (it has "next")');
});

test.each([
  ['fails', (trx) => trx.raw('select 1 / 0')],
  ['loses its connection', async (trx) => (await trx.client.acquireConnection()).end()],
])('a migration that %s leaves nothing behind, and blocks nobody', async (_, mishap) => {
  const broken = withNext(async (trx) => {
    await create(trx);
    await mishap(trx);
  });
  await expect(migrate(database.knex, broken, log)).rejects.toBeInstanceOf(StartError);
  expect(await database.knex.schema.hasTable('probe')).toBe(false);
  await migrate(database.knex, withNext(create), log);
  expect(await database.knex.schema.hasTable('probe')).toBe(true);
});
