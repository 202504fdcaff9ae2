import { startSite, type Site } from '../support/site.ts';

let site: Site;
const store = (name: string, source: string | string[]) => site.admin.call('PUT', `/api/scripts/${name}`, { source });
const publish = (name: string, table: object) => site.admin.call('PUT', `/api/workflows/${name}`, table);
const using = (use: string[], script?: string) => ({
  use,
  script,
  rows: [
    { event: 'onCreate', newState: 'Open', action: 'item.fields.value = value' },
    { event: 'onChange', state: 'Open', action: 'item.fields.value = value' },
  ],
});

beforeAll(async () => (site = await startSite()));
afterAll(() => site.close());

test('changed text makes a new version, and the same text none', async () => {
  const versions = [];
  for (const source of ['let a;\nlet b;', ['let a;', 'let b;'], 'let c;'])
    versions.push((await store('counted', source)).body.version);
  expect(versions).toEqual([1, 1, 2]);
  const latest = { name: 'counted', version: 2, source: 'let c;' };
  expect(await site.admin.get('/api/scripts/counted')).toMatchObject(latest);
  expect((await site.admin.get('/api/scripts')).scripts).toMatchObject([latest]);
});

test('a table keeps the version that it was published with, and an item the table that it began with', async () => {
  await store('limit', 'const value = 1');
  const folder = await site.folder(using(['limit']));
  await store('limit', 'const value = 2');
  await site.restart();
  const early = await site.admin.submit(folder);
  expect(early.fields.value).toBe(1);
  const republish = async () => (await publish(folder, using(['limit']))).body.version;
  expect([await republish(), await republish()]).toEqual([2, 2]);
  expect((await site.admin.submit(folder)).fields.value).toBe(2);
  expect((await site.admin.edit(early.id, { fields: { value: 0 } })).fields.value).toBe(1);
});

test("scripts run in the order of use, and then the table's own", async () => {
  await store('z-first', "const steps = ['first'] // no semicolon");
  await store('a-second', "['second'].forEach((step) => steps.push(step))");
  const folder = await site.folder(using(['z-first', 'a-second'], "const value = [...steps, 'own'];"));
  expect((await site.admin.submit(folder)).fields.value).toEqual(['first', 'second', 'own']);
});

test.each([
  ['is missing', using(['one', 'absent']), '/use/1', /no script "absent"/],
  ['clashes with another', using(['one', 'twin']), '/use', /value/],
  ["clashes with the table's own", using(['one'], 'const value = 0;'), '/use', /value/],
  ['awaits in a restricted table', using(['waits']), '/use', /./],
])('a table is not published where a script %s', async (_, table, path, message) => {
  for (const name of ['one', 'twin']) await store(name, 'const value = 1;');
  expect((await store('waits', 'const value = await 1;')).status).toBe(200);
  expect((await publish('broken', table)).body).toMatchObject({
    code: 'invalid_workflow',
    problems: [{ path, message: expect.stringMatching(message) }],
  });
  expect((await site.admin.call('GET', '/api/workflows/broken')).status).toBe(404);
});

test.each(['const = 1', '/* left open', '}); (function () {'])('%j is not stored', async (source) => {
  expect((await store('bad', source)).body).toMatchObject({
    code: 'invalid_workflow',
    problems: [{ path: '/source' }],
  });
  expect((await site.admin.call('GET', '/api/scripts/bad')).status).toBe(404);
});
