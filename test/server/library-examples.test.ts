import { mkdir, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../cli/run.ts';
import { blocksOf, ROOT } from '../docs/pages.ts';
import { emptyFolder, freshEmbedded } from '../support/database.ts';
import { buildPackage } from '../support/package.ts';
import { freePort } from '../support/process.ts';

let folder, database;

/** Runs a program that has the package, as built, among its dependencies. */
async function runProgram(source: string) {
  await writeFile(join(folder.dataDir, 'main.mts'), source);
  return run(process.execPath, ['main.mts'], { cwd: folder.dataDir });
}

beforeAll(async () => {
  [folder, database] = await Promise.all([emptyFolder(), freshEmbedded(), buildPackage()]);
  const modules = join(folder.dataDir, 'node_modules');
  await mkdir(modules);
  await symlink(ROOT, join(modules, 'buckslip'));
  await symlink(join(ROOT, 'node_modules/express'), join(modules, 'express'));
  await symlink(database.dataDir, join(folder.dataDir, 'data'));
});

afterAll(() => Promise.all([folder.remove(), database.remove()]));

test('the examples of the manual print what their comments say, and the program ends by itself', async () => {
  const source = blocksOf('docs/reference/commands-and-library.md#the-library', 'ts')
    .map(({ code }) => code)
    .join('');
  const stdout = [...source.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => `${line}\n`).join('');
  expect(await runProgram(source.replaceAll('3000', String(await freePort())))).toEqual({
    code: 0,
    stdout,
    stderr: '',
  });
});

test('nothing stays open after a start that fails, or once every kind of thread has worked', async () => {
  const mail = 'From: ann@example.com\nDate: Mon, 2 Mar 2020 09:00:00 +0000\nSubject: Hello\n\nHello\n';
  await writeFile(join(folder.dataDir, 'in.mbox'), `From ann@example.com Mon Mar  2 09:00:00 2020\n${mail}`);
  const { code, stdout, stderr } = await runProgram(`
    import { once } from 'node:events';
    import { createServer } from 'node:net';
    import { backtestMbox, startBuckslip } from 'buckslip';
    const tableTo = (newState) => ({ rows: [{ event: 'onCreate', newState }] });
    const [table, draft] = [tableTo('Old'), tableTo('New')];
    await startBuckslip({ data: 'data', port: 0, signIn: ['oidc'] }).catch((error) => console.log(error.message));
    const busy = createServer().listen(0, '127.0.0.1');
    await once(busy, 'listening');
    await startBuckslip({ data: 'data', senderAuth: 'dmarc', smtpPort: 0, port: busy.address().port })
      .catch((error) => console.log(error.message.split(': ')[1]));
    busy.close();

    const buckslip = await startBuckslip({ data: 'data', senderAuth: 'dmarc', port: 0, smtpPort: 0, logLevel: 'warn' });
    const admin = buckslip.client();
    console.log((await fetch('http://127.0.0.1:' + buckslip.port + '/healthz')).status);
    await admin.tables.publish('notes', table);
    await admin.folders.put('notes', { workflow: 'notes' });
    await admin.items.submit('notes', {});
    await admin.dryRun.submit('notes', {});
    await admin.request('POST', '/authoring/diagram', { body: { table, format: 'svg' } });
    const types = [];
    for await (const { type } of admin.folders.backtest('notes', { table: draft })) if (type !== 'progress') types.push(type);
    console.log(types.join());
    await Promise.all([buckslip.close(), buckslip.close()]);

    for await (const { type } of backtestMbox('in.mbox', { draft, current: table, verified: true })) {
      if (type !== 'progress') console.log(type);
    }
  `);
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout.trim().split('\n')).toEqual([
    'signIn=oidc needs oidcIssuer.',
    'the port is in use. Set port or host.',
    '200',
    'different,summary',
    'different',
    'summary',
  ]);
});
