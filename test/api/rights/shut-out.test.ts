import { startSite, uniqueKey, type Client, type Site } from '../../support/site.ts';

const hide = "item.readers = ['role:board']; item.fields.score = 'secret'; item.subject = 'secret'";
const forAnyone = { event: 'onChange', state: 'Open', manual: true, by: ['anyone'] };
const table = {
  rows: [
    { event: 'onCreate', newState: 'Open', action: `if (item.fields.hide) { ${hide} }` },
    { name: 'Second', ...forAnyone },
    { name: 'Hide', ...forAnyone, action: hide },
    { event: 'onDelete', state: 'Open', by: ['anyone'] },
  ],
};

let site: Site;
let folder: string;
let ann: Client, auditor: Client;

beforeAll(async () => {
  site = await startSite();
  [folder, ann, auditor] = [await site.folder(table), await site.user(), await site.user({ roles: ['auditor'] })];
}, 60_000);
afterAll(() => site.close());

describe('a row for anyone', () => {
  test('is closed to someone who sees the item only as an auditor', async () => {
    const { id } = await ann.submit(folder);
    expect((await auditor.item(id)).transitions).toEqual([]);
    expect((await auditor.call('POST', `/api/items/${id}/transitions`, { name: 'Second' })).status).toBe(403);
    expect((await auditor.call('DELETE', `/api/items/${id}`)).status).toBe(403);
    expect((await ann.item(id)).version).toBe(1);
  });

  test('is open to an auditor who made the item, reads its folder, or is an administrator', async () => {
    const shared = await site.folder(table, { readers: [auditor.email] });
    const both = await site.user({ roles: ['auditor', 'admin'] });
    for (const [who, { id }] of [
      [auditor, await auditor.submit(folder)],
      [auditor, await ann.submit(shared)],
      [both, await ann.submit(folder)],
    ]) {
      expect((await who.move(id, 'Second')).version).toBe(2);
    }
  });
});

describe('a caller whom their own write shuts out', () => {
  const blank = { state: 'Open', subject: '', readers: [], request: null, transitions: [] };
  const content = { fields: { hide: true } };

  test('learns where the item went, and not what scripts made of it', async () => {
    const { id } = await ann.submit(folder);
    const moved = await ann.move(id, 'Hide');
    expect(moved).toMatchObject({ ...blank, id, version: 2 });
    expect(JSON.stringify(moved)).not.toContain('secret');
    expect((await site.admin.item(id)).fields.score).toBe('secret');
  });

  test('learns no more from a repeat, a dry run or a batch', async () => {
    const [path, key] = [`/api/folders/${folder}/items`, uniqueKey()];
    const operations = [{ op: 'create', folder, ...content }];
    const [first, again] = [await ann.call('POST', path, content, key), await ann.call('POST', path, content, key)];
    const dry = await ann.ok('POST', `${path}?dryRun=true`, content);
    const batch = await ann.ok('POST', '/api/batch', { operations });
    for (const item of [first.body, again.body, dry.item, batch.results[0].item]) expect(item).toMatchObject(blank);
    expect(JSON.stringify([first.body, again.body, dry, batch])).not.toContain('secret');
  });
});
