import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { emptyFolder, freshEmbedded } from '../../support/database.ts';
import { QUICK_START } from '../../support/quick-start.ts';

const fixture = (name: string) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

const cleanUps = [];
afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0).reverse()) await cleanUp();
});

async function folder(make = freshEmbedded) {
  const { dataDir, remove } = await make();
  cleanUps.push(remove);
  return dataDir;
}

async function launch(dataDir: string, fault?: string) {
  const disk = await folder(emptyFolder);
  const inject = (name: string) => fs.writeFileSync(join(disk, name), '');
  if (fault) inject(fault);
  const child = fork(fixture('database-process.js'), [dataDir], {
    execArgv: ['--require', fixture('watched-disk.cjs')],
    env: { ...process.env, ...QUICK_START, DISK: disk },
  });
  const exited = once(child, 'exit');
  const kill = () => child.kill('SIGKILL');
  cleanUps.push(() => (kill(), exited));
  const fatal = new Promise((resolve) =>
    child.on('message', (message: any) => message.fatal && resolve(message.fatal)),
  );
  const reply = async () => {
    const [{ rows, error, fatal }] = await once(child, 'message');
    if (error || fatal) throw new Error(error ?? fatal);
    return rows;
  };
  const query = (sql: string) => (child.send(sql), reply());
  const syncs = () => fs.readFileSync(join(disk, 'syncs'), 'utf8').split('\n').slice(0, -1);
  return { ready: reply(), query, kill, exited, fatal, inject, syncs };
}

async function start(dataDir: string) {
  const node = await launch(dataDir);
  await node.ready;
  await node.query('create table if not exists probe (n int)');
  return node;
}

test('syncs the log once for each commit, and the tables at a checkpoint', async () => {
  const node = await start(await folder());
  const before = node.syncs().length;
  for (let n = 0; n < 20; n++) await node.query(`insert into probe values (${n})`);
  expect(node.syncs().slice(before)).toEqual(Array(20).fill(expect.stringContaining('/pg_wal/')));

  const [{ path }] = await node.query(`select pg_relation_filepath('probe') as path`);
  await node.query('checkpoint');
  expect(node.syncs().slice(before)).toContainEqual(expect.stringContaining(path));
});

test('keeps what was committed, and nothing else, when reopened straight after kill -9', async () => {
  const dataDir = await folder();
  const first = await start(dataDir);
  await first.query('insert into probe values (1)');
  await first.query('begin; insert into probe values (2)');
  fs.writeFileSync(join(dataDir, 'postgres/postmaster.pid'), '');
  first.kill();
  expect(await (await start(dataDir)).query('select n from probe')).toEqual([{ n: 1 }]);
});

test('a first start that was killed does not block the next, which syncs every file', async () => {
  const dataDir = await folder(emptyFolder);
  const first = await launch(dataDir, 'killed-at-sync');
  await first.exited;
  expect(fs.readdirSync(dataDir)).toEqual(['lock', 'postgres.new']);

  const second = await start(dataDir);
  expect(fs.readdirSync(dataDir)).toEqual(['lock', 'postgres']);
  const draft = ['', 'PG_VERSION', 'global', 'global/pg_control', 'base/5/1259'];
  expect(second.syncs()).toEqual(
    expect.arrayContaining([dataDir, ...draft.map((name) => join(dataDir, 'postgres.new', name))]),
  );
});

test('of two processes that race for the folder of a killed one, one wins', async () => {
  const dataDir = await folder();
  (await start(dataDir)).kill();
  const rivals = await Promise.all([launch(dataDir), launch(dataDir)]);
  const outcomes = await Promise.all(rivals.map(({ ready }) => ready.then(() => 'won', String)));
  expect(outcomes.sort()).toEqual([expect.stringContaining('another Buckslip process is using it'), 'won']);
});

test.each([
  ['failing-sync', 'a write did not reach the disk (EIO)'],
  ['full', 'No space left on device'],
])('a commit on a %s disk is not acknowledged, and is fatal', async (fault, reason) => {
  const dataDir = await folder();
  const node = await start(dataDir);
  await node.query('insert into probe values (1)');
  node.inject(fault);
  await expect(node.query('insert into probe values (2)')).rejects.toThrow();
  expect(await node.fatal).toContain(reason);
  node.kill();
  expect(await (await start(dataDir)).query('select n from probe')).toContainEqual({ n: 1 });
});
