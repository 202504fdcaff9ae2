import { once } from 'node:events';
import { createServer } from 'node:net';
import { StartError } from '../../../src/model/problem.ts';
import { createLog } from '../../../src/runtime/log.ts';
import { checkServer } from '../../../src/store/database/connect.ts';
import { isConflict, isUnavailable } from '../../../src/store/database/errors.ts';
import { freshOnServer, runOnServer } from '../../support/database.ts';
import { openDatabase } from '../../../src/store/database/open.ts';

const server = process.env.TEST_DATABASE_URL;
const log = createLog('silent');

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function open(url: string) {
  const database = await openDatabase({ url, dataDir: 'unused', log, onFatal: console.error });
  cleanUps.push(database.close);
  return database.knex;
}

async function refusal(url: string) {
  const error = await open(url).catch((error) => error);
  expect(error).toBeInstanceOf(StartError);
  expect(error.message).not.toMatch(/\n|swordfish/);
  return error.message;
}

test.each([
  'swordfish',
  'mysql://me:swordfish@db.invalid/mail',
  'postgres://me:1/swordfish@db.invalid/mail',
  'postgres://me:1?swordfish@db.invalid/mail',
  'postgres://me:swordfish@db.invalid:port/mail',
])('refuses the malformed URL %s', async (url) => {
  expect(await refusal(url)).toContain('not a PostgreSQL URL');
});

test('refuses a server that hangs up', async () => {
  const listener = createServer((socket) => socket.resume().end()).listen(0, '127.0.0.1');
  await once(listener, 'listening');
  cleanUps.push(() => listener.close());
  const place = `127.0.0.1:${(listener.address() as any).port}`;
  expect(await refusal(`postgres://me:swordfish@${place}/mail`)).toContain(`"mail" at ${place}: Connection terminated`);
});

test('refuses a server older than 15', () => {
  expect(() => checkServer({ version: 14, encoding: 'UTF8', readOnly: false, fsync: true }, log)).toThrow(
    '15 or later',
  );
});

(server ? describe : describe.skip)('on a server', () => {
  async function create({ options = '', setting = '' } = {}) {
    const { url, remove } = await freshOnServer(server, options);
    cleanUps.push(remove);
    if (setting) await runOnServer(server, `alter database ${new URL(url).pathname.slice(1)} set ${setting}`);
    return url;
  }

  test('says why a database cannot be used', async () => {
    const changed = (part) => Object.assign(new URL(server), part).href;
    expect(await refusal(changed({ password: 'swordfish' }))).toContain('password authentication failed');
    expect(await refusal(changed({ pathname: 'absent' }))).toContain('does not exist');
    expect(await refusal(await create({ options: `template template0 encoding LATIN1 locale 'C'` }))).toContain('UTF8');
    expect(await refusal(await create({ setting: 'default_transaction_read_only = on' }))).toContain('read-only');
  });

  test.each([
    ['off', 'on'],
    ['remote_apply', 'remote_apply'],
  ])('synchronous_commit %s becomes %s', async (given, used) => {
    const knex = await open(await create({ setting: `synchronous_commit = ${given}` }));
    expect((await knex.raw('show synchronous_commit')).rows).toEqual([{ synchronous_commit: used }]);
  });

  test('nodes that start together migrate once', async () => {
    const url = await create();
    const [knex] = await Promise.all([open(url), open(url), open(url)]);
    const names = await knex('knex_migrations').pluck('name');
    expect(names).toEqual([...new Set(names)]);
    expect(await knex('knex_migrations_lock').pluck('is_locked')).toEqual([0]);
  });

  test('replaces a connection that dies in use, without giving it to the next in line', async () => {
    const knex = await open(await create());
    const suicide = () => knex.raw('select pg_terminate_backend(pg_backend_pid())').catch((error) => error);
    const errors = await Promise.all(Array.from({ length: 20 }, suicide));
    expect(errors.map((error) => [error.code, isUnavailable(error), isConflict(error)])).toEqual(
      Array(20).fill(['57P01', true, false]),
    );
    expect((await knex.raw('select 1 as n')).rows).toEqual([{ n: 1 }]);
  });

  test('replaces a connection that dies while idle', async () => {
    const knex = await open(await create());
    const connection = await knex.client.acquireConnection();
    await knex.client.releaseConnection(connection);
    const ended = new Promise((resolve) => connection.on('end', resolve));
    await runOnServer(server, `select pg_terminate_backend(${connection.processID})`);
    await ended;
    expect((await knex.raw('select 1 as n')).rows).toEqual([{ n: 1 }]);
  });
});
