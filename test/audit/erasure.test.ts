import { approvalTable, startSite, uniqueKey } from '../support/site.ts';
import { open } from './evidence.ts';

let site, admin, clerk;

beforeAll(async () => {
  site = await startSite();
  [admin, clerk] = [site.admin, await site.user()];
});
afterAll(() => site.close());

const erase = (id, by = admin) => by.call('POST', `/api/items/${id}/erase`, { reason: 'The sender asked for it' });
const isErased = async (id) => (await admin.trail(id)).at(-1).event === 'erase';
const verified = async () => expect(await admin.get('/api/audit/verify')).toMatchObject({ ok: true, problems: [] });
const file = (filename, content) => ({ filename, contentType: 'text/plain', base64: btoa(content) });

test('a legal hold blocks erasure, is audited, and is hidden from the creator', async () => {
  const { id } = await clerk.submit(await site.folder(), { subject: 'Disputed' });
  expect((await clerk.call('PUT', `/api/items/${id}/hold`, { reason: 'Mine' })).status).toBe(403);
  await admin.ok('PUT', `/api/items/${id}/hold`, { reason: 'Case 17' });
  expect((await admin.get('/api/holds')).holds).toMatchObject([
    { itemId: id, reason: 'Case 17', placedBy: admin.email },
  ]);
  expect([(await erase(id, clerk)).status, (await erase(id)).status]).toEqual([403, 409]);
  expect(JSON.stringify(await clerk.get('/api/audit'))).not.toContain('Case 17');

  await admin.ok('DELETE', `/api/items/${id}/hold`);
  expect([(await erase(id)).status, (await erase(id)).status]).toEqual([200, 200]);
  expect(await clerk.trail(id)).toMatchObject([
    { event: 'onCreate', erased: true },
    { event: 'erase', actor: admin.email },
  ]);
  const holds = (await admin.get('/api/audit?limit=1000')).entries.filter(({ event }) => event === 'hold');
  expect(holds).toMatchObject([{ subject: id, value: { held: true } }, { value: { held: false } }]);
});

test('retention erases what is closed or deleted, once its time is up and unless it is held', async () => {
  const [folder, store, other] = [await site.folder(approvalTable()), await site.folder(), await site.folder()];
  const boss = await site.user();
  const claim = async () => (await clerk.submit(folder, { fields: { approvers: [boss.email] } })).id;
  const [pending, closed, held, later] = [await claim(), await claim(), await claim(), await claim()];
  const [kept, deleted, unruled] = [
    await clerk.submit(store),
    await clerk.submit(store),
    await clerk.submit(other),
  ].map(({ id }) => id);
  for (const id of [closed, held]) await boss.answer(id, 'approve');
  for (const id of [deleted, unruled]) await clerk.ok('DELETE', `/api/items/${id}`);
  await admin.ok('PUT', `/api/items/${held}/hold`, { reason: 'Case 18' });
  expect(await admin.get(`/api/folders/${folder}/retention`)).toMatchObject({ days: null });
  expect((await admin.call('PUT', `/api/folders/${folder}/retention`, { days: 0 })).status).toBe(400);
  for (const name of [folder, store]) await admin.ok('PUT', `/api/folders/${name}/retention`, { days: 30 });
  const erased = async () => {
    const all = Object.entries({ pending, closed, held, later, kept, deleted, unruled });
    return (await Promise.all(all.map(async ([name, id]) => ((await isErased(id)) ? name : [])))).flat();
  };

  await site.wait('29d');
  await boss.answer(later, 'approve');
  expect(await erased()).toEqual([]);
  await site.wait('2d');
  expect(await erased()).toEqual(['closed', 'deleted']);

  await admin.ok('PUT', `/api/folders/${store}/retention`, { days: 30, includeOpen: true });
  await admin.ok('PUT', `/api/folders/${folder}/retention`, { days: null });
  await site.wait('40d');
  expect(await erased()).toEqual(['closed', 'kept', 'deleted']);
  await verified();
});

test('after erasure no table holds a word of the item, nothing more is sent, and late mail goes the same way', async () => {
  const [boss, second, partner] = [site.address('boss'), site.address('second'), site.address('partner')];
  const folder = await site.folder(
    approvalTable(
      `{ to: ['${boss}', '${second}'], text: item.subject }`,
      {
        event: 'onEnter',
        state: 'Pending',
        action: `audit(item.subject); mail({ to: '${partner}', text: item.text, delay: '3d' })`,
      },
      { event: 'onTimer', state: 'Pending', after: '1h', action: 'fail(item.subject)' },
      { event: 'onTimer', state: 'Pending', every: '2d', action: 'remind()' },
    ),
  );
  const attachments = [
    { filename: 'zebrafish.txt', content: 'zebrafish file' },
    { filename: 'terms.txt', content: 'Terms' },
  ];
  const mail = { subject: 'Zebrafish', text: 'zebrafish text', html: '<p>zebrafish</p>', attachments };
  await site.deliver({ from: clerk.email, to: `${folder}@flow.example.com`, ...mail });
  const [{ id }] = (await admin.get(`/api/items?folder=${folder}`)).items;
  const sharer = await clerk.submit(await site.folder(), { attachments: [file('terms.txt', 'Terms')] });
  const edit = [`/api/items/${id}`, { text: 'more zebrafish', fields: { zebrafish: 'zebrafish' } }, uniqueKey()];
  await site.wait('2h');
  await clerk.call('PATCH', ...edit);
  await site.reply((await site.mailTo(boss)).at(-1), boss, 'Approve\n\nThe zebrafish looks good.');
  const request = (await site.mailTo(second)).at(-1);
  expect((await site.mailTo(admin.email)).at(-1).text).toContain('Zebrafish');

  expect((await erase(id)).status).toBe(200);
  expect(await tablesThatHold('zebrafish', 'terms.txt')).toEqual([[], ['audit', 'items']]);
  expect((await admin.call('GET', `/api/items/${id}`)).status).toBe(404);
  expect((await admin.call('GET', `/api/items/${id}/receipt`)).status).toBe(409);
  expect((await clerk.call('PATCH', ...edit)).body).toEqual({ id, erased: true });
  expect((await clerk.call('GET', sharer.attachments[0].url)).bytes.toString()).toBe('Terms');
  await verified();

  await site.reply(request, second, 'Approve\n\n> zebrafish');
  expect((await site.mailTo(second)).at(-1).text).toContain('was not counted');
  await verified();
  const sent = site.sink.messages.length;
  await site.wait('2h');
  await site.wait('4d');
  expect(site.sink.messages).toHaveLength(sent);
  expect((await admin.trail(id)).slice(-3)).toMatchObject([
    { event: 'erase' },
    { result: 'ignored', erased: true },
    { event: 'erase', actor: null },
  ]);
  expect((await admin.get(`/api/items?folder=${folder}`)).items).toEqual([]);
  expect((await admin.get('/api/incidents')).incidents).toEqual([]);
  await verified();
  expect(await tablesThatHold('zebrafish')).toEqual([[]]);
});

/** The embedded database has one user at a time, so the server stops meanwhile. */
async function tablesThatHold(...words) {
  await site.server().close();
  const { knex, close } = await open(site.database);
  const found = words.map(() => []);
  for (const table of await knex('pg_tables').where({ schemaname: 'public' }).orderBy('tablename').pluck('tablename')) {
    const text = (row) => Object.values(row).map((value) => (Buffer.isBuffer(value) ? value : JSON.stringify(value)));
    const all = (await knex(table)).flatMap(text).join().toLowerCase();
    for (const [index, word] of words.entries()) if (all.includes(word)) found[index].push(table);
  }
  await close();
  await site.restart();
  return found;
}
