import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { emptyFolder, freshDatabase } from '../support/database.ts';
import { MAIN, run, runBuckslip, startServe } from './run.ts';

let database, folder, server, serverPlace, ann, max;

const as =
  (token?: string) =>
  (...args: string[]) =>
    runBuckslip(args, { cwd: folder.dataDir, env: { BUCKSLIP_TOKEN: token } });
const admin = as();
const json = async (...args: string[]) => JSON.parse((await admin(...args, '--json')).stdout);
const write = (name: string, text: string) => writeFile(join(folder.dataDir, name), text);
const claim = async (...more: string[]) =>
  (await ann('submit', 'expenses', '--field', 'amount=10', '-q', ...more)).stdout.trim();

/** Runs pasted commands, with `npx buckslip` standing for the built command. */
const paste = (script: string) =>
  run('bash', ['--norc', '-euc', `npx() { shift; "$NODE" "$MAIN" "$@"; }\n${script}`], {
    cwd: folder.dataDir,
    env: { NODE: process.execPath, MAIN },
  });

beforeAll(async () => {
  [database, folder] = await Promise.all([freshDatabase(), emptyFolder()]);
  serverPlace = { cwd: folder.dataDir, env: { DATABASE_URL: database.url, BUCKSLIP_DATA: database.dataDir } };
  server = await startServe(serverPlace, 'audit $claim');
  const settings = [`PORT=${server.port}`, `SMTP_PORT=${server.smtpPort}`, `DATA=${database.dataDir}`];
  await write('.env', `\uFEFF${settings.map((line) => `BUCKSLIP_${line}\r\n`).join('')}`);
  ann = as((await json('token', 'ann@example.com')).token);
  max = as((await json('token', 'max@example.com')).token);
});

afterAll(async () => {
  await server?.stop();
  await Promise.all([database.remove(), folder.remove()]);
});

test("the README's tour ends in an approval by mail, with its trail", async () => {
  const readme = await readFile(new URL('../../README.md', import.meta.url), 'utf8');
  const tour = readme.split(/^## /m).find((section) => section.startsWith('A tour'))!;
  const { code, stdout, stderr } = await paste(
    [...tour.matchAll(/```sh\n(.*?)```/gs)].map(([, block]) => block).join(''),
  );
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  expect(stdout).toContain('Created the folder purchases');
  expect(stdout).toContain('Pending -> Approved');

  const [item] = (await json('list', 'purchases')).items;
  expect(item).toMatchObject({ state: 'Approved', createdBy: 'ann@example.com', fields: { price: 49.9 } });
  const { entries } = await json('audit', item.id);
  expect(entries.map((entry) => entry.row)).toEqual(['Submit', null, 'Approve']);
  expect(entries[2].answer).toMatchObject({ from: 'max@example.com', via: 'mail' });
});

test('what a first start suggests can be pasted', async () => {
  const { code, stdout } = await paste(server.output().split('her manager:')[1]);
  expect(code).toBe(0);
  expect(stdout).toContain('Pending -> Approved');
});

test('a first start leaves claims waiting, and prints a link that `sign-in` replaces', async () => {
  const { items } = await json('list', 'expenses');
  expect(items.filter(({ request }) => request.pending.includes('dana@example.com'))).toHaveLength(3);
  const printed = /http\S+secret=\S+/.exec(server.output())![0];
  expect((await fetch(printed)).status).toBe(200);
  const fresh = (await admin('sign-in')).stdout.trim();
  expect([(await fetch(printed)).status, (await fetch(fresh)).status]).toEqual([401, 200]);
});

describe('publish', () => {
  const ROWS = '"rows": [{ "event": "onCreate", "newState": "Done" }], "final": ["Done"]';

  test('places each problem, and goes on to the next file', async () => {
    await write('bad.json', '{\r\n  "rows": [\r\n    { "event": "onCraete", "newState": "A" },\r\n  ]\r\n}');
    await write('Good.json', `\uFEFF// A comment\r\n{ ${ROWS}, }`);
    const { code, stdout, stderr } = await admin('publish', 'bad.json', 'Good.json');
    expect(code).toBe(1);
    expect(stderr).toMatch(/^bad\.json:3:7: .*did you mean "onCreate"/m);
    expect(stdout).toContain('Published good, version 1.');
  });

  test('inlines a script file, and places a problem in it', async () => {
    const rows = [{ event: 'onCreate', action: 'item.fields.n = seven();', newState: 'Done' }];
    await write('scripted.json', JSON.stringify({ scriptFile: 'common.js', rows, final: ['Done'] }));
    await write('common.js', '// A comment\r\nconst seven = ;');
    expect((await admin('publish', 'scripted.json')).stderr).toMatch(/^common\.js:2:15: /);
    await write('common.js', 'const seven = () => 7;');
    await admin('publish', 'scripted.json');
    expect((await json('submit', 'scripted')).fields).toEqual({ n: 7 });
  });

  test('uploads no file but a script beside the table', async () => {
    await write('nosy.json', `{ "scriptFile": ".env", ${ROWS} }`);
    expect((await admin('publish', 'nosy.json')).stderr).toMatch(/^nosy\.json:1:3: scriptFile must name a \.js file/);
  });

  test('leaves an existing folder alone', async () => {
    await write('postmaster.json', `{ ${ROWS} }`);
    expect((await admin('publish', 'postmaster.json')).stdout).toContain('is left as it is');
    expect((await json('submit', 'postmaster')).workflow).toBeNull();
  });
});

test('an item shows its files, and its text cannot drive the terminal or forge a line', async () => {
  await write('receipt.pdf', 'paid');
  const id = await claim('--subject', 'Taxi\x1b[2J\u202e', '--text', 'a\nState  Approved', '--attach', 'receipt.pdf');
  const { stdout } = await ann('show', id);
  expect(stdout).toContain('Taxi\\u001b[2J\\u202e');
  expect(stdout).toContain('receipt.pdf (application/pdf, 4 bytes)');
  expect(stdout.match(/^State.*/gm)).toEqual([expect.stringContaining('Pending')]);
});

test('a renewed request is answered only by someone who names it', async () => {
  const id = await claim();
  await ann('move', id, 'Correct', '--field', 'amount=9000');
  const blind = await max('answer', id, 'approve');
  expect(blind.code).toBe(1);
  expect(blind.stderr).toContain('amount = 9000');
  expect((await json('show', id)).state).toBe('Pending');

  const request = /--request (\S+)/.exec(blind.stderr)![1];
  const { stdout } = await max('answer', id, 'approve', '--request', request, '--comment', 'Seen', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ state: 'Approved', request: { answers: [{ comment: 'Seen' }] } });
});

test('a refusal gives exit code 1, words for people, and JSON for programs', async () => {
  const { code, stdout, stderr } = await ann('submit', 'expenses', '--field', 'amount=1,200', '--json');
  expect(code).toBe(1);
  expect(stderr).toMatch(/amount.*\(invalid_fields\)/);
  expect(JSON.parse(stdout)).toMatchObject({ status: 422, code: 'invalid_fields' });
});

describe('serve', () => {
  const token = async () => (await readFile(join(database.dataDir, 'admin-token'), 'utf8')).trim();

  test('the environment wins over .env, and a wrong setting is one line', async () => {
    expect(await runBuckslip(['serve'], { cwd: folder.dataDir, env: { BUCKSLIP_PORT: 'http' } })).toEqual({
      code: 1,
      stdout: '',
      stderr: 'BUCKSLIP_PORT must be a number from 0 to 65535.\n',
    });
  });

  test('stops on a signal, and shows the token and loads the samples only once', async () => {
    expect(server.output()).toContain(await token());
    expect(await server.stop('SIGINT')).toBe(0);
    server = await startServe(serverPlace, 'Admin');
    expect(await server.stop('SIGTERM')).toBe(0);
    expect(server.output()).not.toContain(await token());
    expect(server.output()).not.toContain('sample');
  });
});
