import * as lifetimes from '../../migrations/012-lifetimes.ts';
import { TABLES } from '../../src/store/erasure.ts';
import { startReceiver } from '../observers/receiver.ts';
import { approvalTable, DOMAIN, startSite, uniqueKey } from '../support/site.ts';
import { open } from '../audit/evidence.ts';

let site, admin, clerk;

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_WEBHOOK_NETWORKS: '127.0.0.1' });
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

const itemsIn = async (folder) => (await admin.get(`/api/items?folder=${folder}`)).items;
const rawTo = (address) => String(site.sink.messages.findLast(({ to }) => to.includes(address)).raw);

/** A delivery report that returns the whole message, and whose diagnosis quotes the subject. */
function bounce(folder, recipient, returned) {
  const blocks = [
    'From: MAILER-DAEMON@example.com\r\nContent-Type: multipart/report; report-type=delivery-status; boundary=b',
    '--b\r\nContent-Type: message/delivery-status',
    'Reporting-MTA: dns; example.com',
    `Final-Recipient: rfc822; ${recipient}\r\nAction: failed\r\nDiagnostic-Code: smtp; 550 5.1.1 No user for narwhal`,
    '--b\r\nContent-Type: message/rfc822',
    `${returned}\r\n--b--`,
  ];
  return site.deliverRaw('daemon@example.com', `${folder}@${DOMAIN}`, blocks.join('\r\n\r\n'));
}

test('erasure reaches kept refusals, repeats of its mail, and the refusal of that mail before it was taken', async () => {
  const rows = [
    { event: 'onCreate', newState: 'Open' },
    { event: 'onChange', state: 'Open', action: 'fail(`${item.subject} is locked`)' },
  ];
  const folder = await site.folder({ rows }, { submitters: [] });
  const verdict = 'Authentication-Results: mx.example.com; dmarc=pass header.from=example.com';
  const raw = `${verdict}\r\nFrom: ${clerk.email}\r\nMessage-ID: <1@example.com>\r\nSubject: Axolotl\r\n\r\naxolotl`;
  const deliver = (hop) => site.deliverRaw(clerk.email, `${folder}@${DOMAIN}`, `Received: by ${hop}\r\n${raw}`);
  await deliver('first');
  expect((await site.mailTo(clerk.email)).at(-1).subject).toBe('Re: Axolotl');
  await site.wait('2m');
  await site.folder({ rows }, { submitters: ['anyone'] }, folder);
  await admin.ok('POST', `/api/incidents/${(await admin.get('/api/incidents')).incidents[0].id}/retry`);
  await deliver('second');
  const [{ id }] = await itemsIn(folder);
  const other = await clerk.submit(folder, { subject: 'Other' });
  const change = { op: 'change', id, fields: { a: 1 } };
  const calls = [
    ['PATCH', `/api/items/${id}`, { fields: { a: 1 } }, uniqueKey()],
    ['POST', '/api/batch', { atomic: true, operations: [change] }, uniqueKey()],
    ['POST', '/api/batch', { operations: [change, { op: 'create', folder, subject: 'Kept' }] }, uniqueKey()],
    ['PATCH', `/api/items/${other.id}`, { fields: { a: 1 } }, uniqueKey()],
  ];
  for (const call of calls) await clerk.call(...call);

  await erase(id);
  await deliver('third');
  expect(await tablesThatHold('axolotl')).toEqual([[]]);
  expect(await Promise.all(calls.map(async (call) => (await clerk.call(...call)).body))).toMatchObject([
    { status: 422, code: 'refused', detail: expect.stringContaining('erased') },
    { status: 422, operation: 0 },
    { results: [{ code: 'refused' }, { item: { subject: 'Kept' } }] },
    { detail: 'Other is locked' },
  ]);
  await verified();
});

test('erasing refused mail reaches the notice to its sender, and the bounce of that', async () => {
  const [folder, from] = [await site.folder(undefined, { submitters: [] }), site.address('writer')];
  await site.deliver({ from, to: `${folder}@${DOMAIN}`, subject: 'Narwhal', text: 'Hello' });
  const [{ id }] = (await admin.get('/api/incidents')).incidents;
  await bounce(folder, from, rawTo(from));
  await site.wait('2m');
  expect(await itemsIn('postmaster')).toHaveLength(1);
  await admin.ok('POST', `/api/incidents/${id}/erase`, { reason: 'The sender asked for it' });
  expect(await tablesThatHold('narwhal')).toEqual([[]]);
  await verified();
});

test('erasure reaches bounces outside the thread: at once, when they come late, and when their hold is lifted', async () => {
  const [boss, reader, partner] = [site.address('boss'), site.address('reader'), site.address('partner')];
  const action = `mail({ to: '${reader}', text: item.subject, digest: '1h' }); mail({ to: '${partner}', text: 'Hi' })`;
  const folder = await site.folder(approvalTable(`{ to: '${boss}' }`, { event: 'onEnter', state: 'Pending', action }));
  await clerk.submit(folder, { subject: 'Other' });
  const { id } = await clerk.submit(folder, { subject: 'Narwhal' });
  await site.wait('2h');
  const [request, digest, notice] = [boss, reader, partner].map(rawTo);
  const [sent] = (await admin.get(`/api/outbox?recipient=${partner}`)).messages;
  const resent = await admin.call('POST', `/api/outbox/${sent.id}/resend`, {}, uniqueKey());
  expect(resent.body).toMatchObject({ subject: 'Narwhal', attempts: expect.any(Array) });
  await bounce(folder, boss, request);
  await site.wait('2m');
  expect(rawTo(admin.email)).toContain('Narwhal');
  await bounce('postmaster', admin.email, rawTo(admin.email));
  await bounce(folder, reader, digest);
  const [held] = await itemsIn('postmaster');
  await admin.ok('PUT', `/api/items/${held.id}/hold`, { reason: 'Case 19' });
  // A host that replaces the Message-ID leaves only the id of the thread.
  await bounce(await site.folder(), partner, notice.replace(/<notice\.[^>]+>/, '<other@host.example>'));
  await bounce(await site.folder(undefined, { submitters: [] }), partner, notice);
  await site.wait('2m');

  await erase(id);
  expect(await itemsIn('postmaster')).toMatchObject([{ id: held.id }]);
  await admin.ok('DELETE', `/api/items/${held.id}/hold`);
  await bounce('postmaster', partner, digest);
  await site.wait('2h');
  expect(await tablesThatHold('narwhal')).toEqual([[]]);
  expect(await itemsIn(folder)).toMatchObject([{ subject: 'Other' }]);
  await verified();
});

test('after an upgrade, the bounces of items that 0.1 erased are erased too', async () => {
  const reader = site.address('reader');
  const action = `mail({ to: '${reader}', text: item.subject, digest: '1h' })`;
  const folder = await site.folder({ rows: [{ event: 'onCreate', newState: 'Open', action }] });
  await clerk.submit(folder, { subject: 'Other' });
  const { id } = await clerk.submit(folder, { subject: 'Narwhal' });
  await site.wait('2h');
  await bounce(folder, reader, rawTo(reader));
  await withDatabase((knex) => knex('returned_mail').delete());
  await erase(id);
  expect(await itemsIn('postmaster')).toHaveLength(1);
  await withDatabase(async (knex) => {
    await knex.raw(`DROP TABLE returned_mail; ALTER TABLE outbox DROP erased; ALTER TABLE incidents DROP seen_closed_at;
      ALTER TABLE idempotency DROP item_ids, DROP outbox_id; ALTER TABLE configurations DROP former`);
    await lifetimes.up(knex);
  });
  await site.settle();
  expect(await itemsIn('postmaster')).toEqual([]);
});

test('a bounce on which people were asked is erased too, and one that they answered is left to an administrator', async () => {
  const boss = await site.user();
  const table = approvalTable(`{ to: '${boss.email}' }`);
  const [{ id }, folder] = [await clerk.submit(await site.folder(table)), await site.folder(table)];
  const mail = { from: clerk.email, to: `${folder}@${DOMAIN}`, headers: { 'Auto-Submitted': 'auto-replied' } };
  for (const subject of ['Asked', 'Answered']) await site.deliver({ ...mail, subject, text: `<item.${id}@${DOMAIN}>` });
  const answered = (await itemsIn(folder)).find(({ subject }) => subject === 'Answered');
  await boss.answer(answered.id, 'approve');
  await erase(id);
  await site.wait('2h');
  expect(await itemsIn(folder)).toMatchObject([{ subject: 'Answered' }]);
  const incidents = (await admin.get('/api/incidents')).incidents.filter((one) => one.folder === folder);
  expect(incidents).toMatchObject([{ itemId: answered.id, count: 1, detail: expect.stringContaining('erase') }]);
});

test('by default what is over goes after 90 days, but not what a thread, a hold or an open incident needs', async () => {
  const boss = site.address('boss');
  const failing = { event: 'onTimer', state: 'Pending', after: '1h', action: 'fail(item.subject)' };
  const calling = { event: 'onEnter', state: 'Pending', action: "webhook('erp', {})" };
  const endpoint = await startReceiver();
  await admin.ok('PUT', '/api/webhooks/erp', { url: endpoint.url('erp') });
  const folder = await site.folder(approvalTable(`{ to: '${boss}' }`, failing, calling));
  const [plain, held, open] = [await clerk.submit(folder), await clerk.submit(folder), await clerk.submit(folder)];
  await admin.ok('PUT', `/api/items/${held.id}/hold`, { reason: 'Case 20' });
  const shut = await site.folder(undefined, { submitters: [] });
  const refused = { from: site.address('writer'), to: `${shut}@${DOMAIN}`, subject: 'Pangolin' };
  await site.deliver(refused);
  const { messages } = await admin.ok('POST', '/api/outbox', {
    messages: [{ to: site.address('reader'), text: 'Hi' }],
  });
  await site.wait('2h');
  await site.wait('2m');
  await endpoint.close();
  const incidents = async (status) =>
    (await admin.get(`/api/incidents?status=${status}`)).incidents.filter((one) => [folder, shut].includes(one.folder));
  for (const { id, itemId } of await incidents('open')) {
    if (itemId !== open.id) await admin.ok('POST', `/api/incidents/${id}/dismiss`);
  }
  const left = async () => ({
    closed: (await incidents('dismissed')).map(({ itemId }) => itemId ?? 'kept mail').sort(),
    open: (await incidents('open')).length,
    mail: await Promise.all(
      [`item=${plain.id}`, `item=${held.id}`, `folder=${shut}`, `recipient=${admin.email}`].map(
        async (filter) => (await admin.get(`/api/outbox?${filter}`)).messages.length,
      ),
    ),
    set: (await admin.call('GET', `/api/outbox/${messages[0].id}`)).status,
  });

  await site.wait('1d');
  await site.wait('88d');
  const all = [plain.id, held.id, 'kept mail'].sort();
  expect(await left()).toMatchObject({ closed: all, open: 1, mail: [2, 2, 1, expect.any(Number)], set: 200 });
  const raw = `/api/incidents/${(await incidents('dismissed')).find(({ itemId }) => !itemId).id}/raw`;
  expect((await admin.call('GET', raw)).status).toBe(200);
  await site.wait('3d');
  await site.wait('1d');
  expect(await tablesThatHold('pangolin')).toEqual([[]]);
  expect(await withDatabase((knex) => knex('inbox').where({ folder: shut }))).toEqual([]);
  expect(await left()).toEqual({ closed: [held.id], open: 1, mail: [1, 2, 0, 0], set: 404 });
  expect(await withDatabase((knex) => knex('mail_events'))).toHaveLength(1);

  await site.reply((await site.mailTo(boss))[0], boss, 'Approve');
  expect((await itemsIn(folder)).filter(({ state }) => state === 'Approved')).toHaveLength(1);
  await verified();
});

test('every table declares how its content is erased, or what it holds instead', async () => {
  expect(Object.keys(TABLES).sort()).toEqual((await withDatabase(tablesOf)).sort());
});

const tablesOf = (knex) =>
  knex('pg_tables')
    .where({ schemaname: 'public' })
    .whereNot('tablename', 'like', 'knex%')
    .orderBy('tablename')
    .pluck('tablename');

/** The embedded database has one user at a time, so the server stops meanwhile. */
async function withDatabase(work) {
  await site.server().close();
  const { knex, close } = await open(site.database);
  try {
    return await work(knex);
  } finally {
    await close();
    await site.restart();
  }
}

const tablesThatHold = (...words) =>
  withDatabase(async (knex) => {
    const found = words.map(() => []);
    for (const table of await tablesOf(knex)) {
      const text = (row) => Object.values(row).map((value) => (Buffer.isBuffer(value) ? value : JSON.stringify(value)));
      const all = (await knex(table)).flatMap(text).join().toLowerCase();
      for (const [index, word] of words.entries()) if (all.includes(word)) found[index].push(table);
    }
    return found;
  });
