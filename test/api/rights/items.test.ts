import * as fc from 'fast-check';
import { approvalTable, DOMAIN, startSite, uniqueKey, type Client, type Site } from '../../support/site.ts';

const open = { name: 'Open', event: 'onCreate', newState: 'Open' };
const edit = { name: 'Edit', event: 'onChange', state: 'Open' };
const manual = (name: string, more = {}) => ({ name, event: 'onChange', state: 'Open', manual: true, ...more });

let site: Site;
let ann: Client, bob: Client, cat: Client, auditor: Client, agent: Client;

const status = async (who: Client, method: string, path: string, body?: object) =>
  (await who.call(method, path, body)).status;
const create = (who: Client, folder: string, item = {}) => who.call('POST', `/api/folders/${folder}/items`, item);
const patch = (who: Client, id: string, body = {}) => status(who, 'PATCH', `/api/items/${id}`, body);
const move = (who: Client, id: string, name: string, more = {}) =>
  status(who, 'POST', `/api/items/${id}/transitions`, { name, ...more });

beforeAll(async () => {
  site = await startSite();
  ann = await site.user({ name: 'Ann', aliases: ['a.lee@example.com'], properties: { pay: 1 } }, 'ann@example.com');
  bob = await site.user({ roles: ['clerk'] }, 'bob@example.com');
  cat = await site.user({}, 'cat@example.com');
  auditor = await site.user({ roles: ['auditor'] });
  agent = await site.user({ roles: ['agent'] });
});
afterAll(() => site.close());

test('for any rights, reads, lists, the audit list, files, threads and writes all follow the rule', async () => {
  const standsFor = (principal: string, user: Client, creator: Client) =>
    ({ anyone: user, creator, 'role:clerk': bob, 'A.Lee@example.com': ann })[principal] === user ||
    principal === user.email;
  const principals = fc.subarray(['anyone', 'creator', 'role:clerk', 'role:none', 'A.Lee@example.com', cat.email], {
    maxLength: 2,
  });
  const action = [
    'item.readers = item.fields.readers; item.authors = item.fields.authors;',
    'if (item.fields.asked.length) ask({ to: item.fields.asked, self: true });',
  ];
  const folder = await site.folder({ rows: [{ ...open, action }, edit] });
  const rights = fc.record({
    settings: fc.record({ readers: principals, managers: principals }),
    fields: fc.record({ readers: principals, authors: principals, asked: fc.subarray([bob.email], { maxLength: 1 }) }),
    by: fc.nat(2),
  });
  const property = fc.asyncProperty(rights, async ({ settings, fields, by }) => {
    const creator = [ann, bob, cat][by];
    const { id, attachments } = await creator.submit(folder, {
      fields,
      attachments: [{ filename: 'a', base64: 'YQ==' }],
    });
    // Afterwards, since a folder's rights hold for the items that it already has.
    await site.admin.ok('PUT', `/api/folders/${folder}`, { workflow: folder, ...settings });
    const { readers, authors, asked } = fields;
    for (const user of [ann, bob, cat, site.admin]) {
      const isIn = (list: string[]) => user === site.admin || list.some((one) => standsFor(one, user, creator));
      const byDefault = ['creator', ...settings.readers, ...settings.managers];
      const reads = isIn([...(readers.length ? readers : byDefault), ...authors, ...asked]);
      const changes = isIn(authors.length ? authors : ['creator', ...settings.managers]);
      const paths = [attachments[0].url, ...['', '/audit', '/messages'].map((end) => `/api/items/${id}${end}`)];
      expect(await Promise.all(paths.map((path) => status(user, 'GET', path)))).toEqual(
        paths.map(() => (reads ? 200 : 404)),
      );
      expect((await user.get(`/api/items?folder=${folder}`)).items.some((one) => one.id === id)).toBe(reads);
      const { entries } = await user.get(`/api/audit?folder=${folder}&limit=1000`);
      expect(entries.some((one) => one.itemId === id)).toBe(reads);
      const write = reads ? (changes ? 200 : 403) : 404;
      expect(await patch(user, id)).toBe(write);
      expect((await user.ok('POST', '/api/batch', { operations: [{ op: 'change', id }] })).results[0].status).toBe(
        write,
      );
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 25 });
});

describe('submitting', () => {
  test('only submitters may, and only they, auditors and administrators see a refusal in the audit list', async () => {
    const folder = await site.folder(undefined, { submitters: ['role:clerk'], readers: [cat.email] });
    expect([(await create(bob, folder)).status, (await create(ann, folder)).status]).toEqual([201, 403]);
    const refusals = async (who: Client) =>
      (await who.get(`/api/audit?folder=${folder}&result=refused`)).entries.length;
    expect(await Promise.all([ann, auditor, bob, cat].map(refusals))).toEqual([1, 1, 0, 0]);
  });

  test('"anyone" takes all mail, but an unverified From holds no role or right', async () => {
    const rows = [
      { ...open, by: ['role:clerk'], newState: 'Trusted' },
      { ...open, name: 'Other' },
    ];
    const [free, closed] = [await site.folder({ rows }), await site.folder({ rows }, { submitters: [bob.email] })];
    for (const folder of [free, closed])
      for (const dmarc of ['fail', 'pass'] as const)
        await site.deliver({ from: bob.email, to: `${folder}@${DOMAIN}`, subject: dmarc, dmarc });
    const seen = async (who: Client, folder: string) =>
      (await who.get(`/api/items?folder=${folder}`)).items.map(({ subject, state }) => `${subject} ${state}`);
    expect(await seen(site.admin, free)).toEqual(['pass Trusted', 'fail Open']);
    expect(await seen(bob, free)).toEqual(['pass Trusted']);
    expect(await seen(site.admin, closed)).toEqual(['pass Trusted']);
  });

  test('onBehalfOf needs the role agent, and lends the agent no right', async () => {
    const folder = await site.folder({ rows: [open], protect: { limit: [ann.email] } });
    const onBehalfOf = 'A.Lee@example.com';
    for (const who of [bob, site.admin]) expect((await create(who, folder, { onBehalfOf })).status).toBe(403);
    expect((await create(agent, folder, { onBehalfOf, fields: { limit: 1 } })).status).toBe(403);
    const { id } = await agent.submit(folder, { onBehalfOf });
    expect(await ann.trail(id)).toMatchObject([{ actor: agent.email, onBehalfOf: ann.email }]);
    expect(await status(agent, 'GET', `/api/items/${id}`)).toBe(404);
  });

  test('an agent cannot take someone off a list on which everyone counts, by naming them as the creator', async () => {
    const submit = async (more: string, onBehalfOf = ann.email) => {
      const table = approvalTable(`{ to: ['${ann.email}', '${bob.email}'], ${more} }`);
      return create(agent, await site.folder(table), { onBehalfOf });
    };
    for (const policy of ['all', 'most']) {
      const refusal = { code: 'script_error', detail: expect.stringContaining('except: item.createdBy') };
      expect((await submit(`policy: '${policy}'`, 'a.lee@example.com')).body).toMatchObject(refusal);
    }
    const allowed = [
      await submit('except: item.createdBy'),
      await submit("policy: 'any'"),
      await submit('', cat.email),
    ];
    expect(allowed.map((answer) => answer.status)).toEqual([201, 201, 201]);
  });
});

describe('rows and fields', () => {
  const rows = [open, edit, manual('Code', { by: ['role:clerk'], edits: ['code'] })];

  test('"by" admits exactly those named who can read the item, administrators not excepted', async () => {
    const hidden = await ann.submit(await site.folder({ rows }));
    expect(await move(bob, hidden.id, 'Code')).toBe(404);
    const { id } = await ann.submit(await site.folder({ rows }, { readers: ['anyone'] }));
    const people = [ann, cat, site.admin, bob];
    expect(await Promise.all(people.map((who) => move(who, id, 'Code')))).toEqual([403, 403, 403, 200]);
    expect(await Promise.all(people.map(async (who) => (await who.item(id)).transitions))).toEqual([
      [],
      [],
      [],
      ['Code'],
    ]);
  });

  test('those who may not change the item set only what is in "edits"', async () => {
    const { id } = await ann.submit(await site.folder({ rows }, { readers: [bob.email] }));
    for (const more of [{ fields: { code: 1, amount: 1 } }, { attachments: [{ filename: 'a', base64: 'YQ==' }] }])
      expect(await move(bob, id, 'Code', more)).toBe(403);
    expect(await patch(bob, id, { fields: { code: 1 } })).toBe(403);
    expect(await move(bob, id, 'Code', { fields: { code: 1 } })).toBe(200);
    const own = await bob.submit(await site.folder({ rows }));
    expect(await move(bob, own.id, 'Code', { fields: { amount: 1 } })).toBe(200);
  });

  test('"protect" holds against setting, changing and removing, for administrators too', async () => {
    const table = { protect: { paid: [] }, rows: [{ ...open, action: 'item.fields.paid = { sum: 0 }' }, edit] };
    const folder = await site.folder(table);
    expect((await create(ann, folder, { fields: { paid: 1 } })).status).toBe(403);
    const { id } = await ann.submit(folder);
    for (const who of [ann, site.admin])
      for (const paid of [null, { sum: 1 }]) expect(await patch(who, id, { fields: { paid } })).toBe(403);
  });
});

describe('reading', () => {
  test('an auditor reads a private item and its trail, and cannot change it', async () => {
    const table = approvalTable(`{ to: '${bob.email}' }`, { event: 'onDelete', state: '*' });
    const { id } = await ann.submit(await site.folder(table));
    expect(await auditor.trail(id)).toHaveLength(1);
    expect(await patch(auditor, id)).toBe(403);
    expect(await status(auditor, 'DELETE', `/api/items/${id}`)).toBe(403);
    expect(await status(auditor, 'POST', `/api/items/${id}/answers`, { choice: 'approve' })).toBe(403);
    expect((await auditor.item(id)).version).toBe(1);
  });

  test('a hidden item is answered for exactly like one that is not there', async () => {
    const { id } = await ann.submit(await site.folder({ rows: [open] }));
    const answers = (of: string) =>
      Promise.all(
        [
          bob.call('GET', `/api/items/${of}`),
          bob.call('GET', `/api/audit?item=${of}`),
          bob.call('PATCH', `/api/items/${of}`, {}, { 'if-match': '"9"' }),
          bob.call('POST', '/api/batch', { atomic: true, operations: [{ op: 'delete', id: of }] }),
        ].map(async (answer) => (await answer).body),
      );
    expect(await answers(id)).toEqual(await answers(crypto.randomUUID()));
  });

  test("knowing a file's hash is no right to it", async () => {
    const folder = await site.folder();
    const [{ hash }] = (await ann.submit(folder, { attachments: [{ filename: 'a', base64: 'cGF5' }] })).attachments;
    const { id } = await bob.submit(folder);
    expect(await patch(bob, id, { attachments: [{ filename: 'a', hash }] })).toBe(400);
    expect(await status(bob, 'GET', `/api/items/${id}/attachments/${hash}/a`)).toBe(404);
  });

  test('the raw bytes of a reply, with its live token, cannot be had by their hash', async () => {
    const approver = site.address('approver');
    const { id } = await ann.submit(await site.folder(approvalTable(`{ to: '${approver}' }`)), { subject: 'Taxi' });
    await site.reply((await site.mailTo(approver))[0], approver, 'What was it for?');
    const { rawHash } = (await ann.trail(id))[1].mail;
    expect(await status(ann, 'GET', `/api/items/${id}/attachments/${rawHash}/a`)).toBe(404);
  });

  test("a kept answer is its own user's, and shows nothing that happened since", async () => {
    const hide = manual('Hide', { action: `item.readers = ['${cat.email}']; item.fields.verdict = 'no'` });
    const [path, key] = [`/api/folders/${await site.folder({ rows: [open, hide] })}/items`, uniqueKey()];
    const first = (await ann.call('POST', path, {}, key)).body;
    await site.admin.move(first.id, 'Hide');
    expect((await ann.call('POST', path, {}, key)).body).toEqual(first);
    expect((await bob.call('POST', path, {}, key)).body.id).not.toBe(first.id);
  });
});

describe('ad-hoc tables', () => {
  const doing = (action: string, more = {}) => ({ workflow: { rows: [{ ...open, action }], ...more } });
  let folder: string;
  beforeAll(async () => (folder = await site.folder(undefined, { adhoc: 'allow' })));

  test.each([
    [undefined, 403, 201],
    ['allow', 201, 201],
    ['require', 201, 403],
  ])('with adhoc %s, an item with a table gets %d and one without %d', async (adhoc, ...wanted) => {
    const name = await site.folder(undefined, { adhoc });
    expect([(await create(ann, name, doing('1'))).status, (await create(ann, name)).status]).toEqual(wanted);
  });

  test.each([
    ['be privileged', doing('1', { mode: 'privileged' }), 'forbidden'],
    ['use a stored script', doing('1', { use: ['helpers'] }), 'invalid_workflow'],
    ['reach Node.js', doing("require('node:os')"), 'script_error'],
    ['mail a stranger', doing("mail({ to: 'out@example.org', text: 'x' })"), 'forbidden'],
    ['copy a stranger', doing("mail({ to: 'bob@example.com', bcc: 'out@example.org', text: 'x' })"), 'forbidden'],
    ['ask a stranger later', doing("ask({ to: ['bob@example.com', 'out@example.org'], inOrder: true })"), 'forbidden'],
    ['escalate to one', doing("ask({ to: 'bob@example.com' }); escalate({ to: 'out@example.org' })"), 'forbidden'],
  ])('one cannot %s', async (_, item, code) => {
    expect((await create(ann, folder, item)).body.code).toBe(code);
    expect(await site.mailTo('out@example.org')).toEqual([]);
  });

  test.each(["moveTo('postmaster')", "copyTo('postmaster')", "webhook('erp', {})"])('%s is refused', async (action) => {
    expect([403, 422]).toContain((await create(ann, folder, doing(action))).status);
  });

  test('one asks known users, and sees the directory without properties', async () => {
    const action = `item.fields.ann = user('${ann.email}'); ask({ to: 'role:clerk' })`;
    const { fields, request } = await cat.submit(folder, doing(action));
    expect([fields.ann.name, fields.ann.properties, request.pending]).toEqual(['Ann', {}, [bob.email]]);
  });

  test('authors of tables cannot read one', async () => {
    const author = await site.user({ roles: ['author'] });
    const path = `/api/workflows/${(await ann.submit(folder, doing('2'))).workflow.name}`;
    expect([await status(author, 'GET', path), await status(auditor, 'GET', path)]).toEqual([404, 200]);
    expect(JSON.stringify(await author.get('/api/workflows'))).not.toContain('adhoc');
  });
});
