import { startSite, uniqueKey, type Client, type Site } from '../support/site.ts';

const [MESSAGE, FIELDS, DEPTH] = [256 * 1024, 2048, 8];
let site: Site;
let admin: Client;
let plain: string;
let counter: string;

beforeAll(async () => {
  site = await startSite({ BUCKSLIP_MAX_MESSAGE: '256KB', BUCKSLIP_MAX_FIELDS: '2KB', BUCKSLIP_MAX_DEPTH: '8' });
  admin = site.admin;
  plain = await site.folder();
  counter = await site.folder({
    final: ['Done'],
    rows: [
      { event: 'onCreate', newState: 'Open', action: 'item.fields.count = 0' },
      { name: 'Finish', event: 'onChange', state: 'Open', manual: true, newState: 'Done' },
      { event: 'onChange', state: 'Open', action: 'item.fields.count += 1' },
    ],
  });
});
afterAll(() => site.close());

const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));
const create = (body: any, headers = {}) => admin.call('POST', `/api/folders/${plain}/items`, body, headers);
const patch = (id: string, body: any, headers = {}) => admin.call('PATCH', `/api/items/${id}`, body, headers);
const batch = (operations: object[], atomic = false) => admin.call('POST', '/api/batch', { atomic, operations });
const file = (filename: string, content: string) => ({ filename, base64: btoa(content) });
const download = async ({ url }) => (await admin.call('GET', url)).bytes.toString('latin1');

describe('If-Match', () => {
  test.each([
    ['"1"', 200],
    ['"7", W/"1"', 200],
    ['*', 200],
    ['"2"', 412],
    ['one', 412],
    ['', 412],
  ])('%j gives %i', async (tag, status) => {
    const { id } = await admin.submit(plain);
    expect((await patch(id, { subject: 'New' }, { 'if-match': tag })).status).toBe(status);
    expect((await admin.call('GET', `/api/items/${id}`)).headers.get('etag')).toBe(status === 200 ? '"2"' : '"1"');
  });

  test('lets only one of several concurrent writes through', async () => {
    const { id } = await admin.submit(counter);
    await Promise.all(times(10, () => patch(id, {}, { 'if-match': '"1"' })));
    expect((await admin.item(id)).fields.count).toBe(1);
  });
});

describe('Idempotency-Key', () => {
  test('gives two identical requests one item, and the same answer', async () => {
    const key = uniqueKey();
    const answers = await Promise.all(times(8, () => create({ subject: 'Twin' }, key)));
    expect(
      new Set(answers.map(({ status, body, headers }) => [status, body.id, headers.get('location')].join())).size,
    ).toBe(1);
    expect((await create({ subject: 'Other' }, key)).body.code).toBe('key_reused');
  });

  test("is each user's own, and is kept for a day", async () => {
    const [key, other] = [uniqueKey(), await site.user()];
    const { id } = (await create({}, key)).body;
    expect((await other.call('POST', `/api/folders/${plain}/items`, {}, key)).body.createdBy).toBe(other.email);
    await site.wait('1d');
    expect((await create({}, key)).body.id).toBe(id);
    await site.wait('1s');
    expect((await create({}, key)).body.id).not.toBe(id);
  });

  test('repeats the answer to a delete', async () => {
    const [key, path] = [uniqueKey(), `/api/items/${(await admin.submit(plain)).id}`];
    const statuses = [];
    for (const headers of [key, key, {}]) statuses.push((await admin.call('DELETE', path, undefined, headers)).status);
    expect(statuses).toEqual([204, 204, 404]);
  });
});

describe('a batch', () => {
  const operationsOn = (id: string) => [
    { op: 'change', id },
    { op: 'transition', id, name: 'Finish', version: 2 },
    { op: 'change', id },
    { op: 'create', folder: plain },
  ];

  test('runs in order, and each operation fails alone', async () => {
    const { id } = await admin.submit(counter);
    const { body } = await batch([{ op: 'delete', id: 'x' }, { op: 'create' }, ...operationsOn(id)]);
    expect(body.results.map(({ status }) => status)).toEqual([404, 400, 200, 200, 409, 201]);
    expect(await admin.item(id)).toMatchObject({ state: 'Done', version: 3 });
  });

  test('that is atomic is undone by one failure', async () => {
    const { id } = await admin.submit(counter);
    expect((await batch(operationsOn(id), true)).body).toMatchObject({ status: 409, operation: 2 });
    expect(await admin.item(id)).toMatchObject({ state: 'Open', version: 1 });
    expect(await admin.get('/api/audit/verify')).toMatchObject({ ok: true });
  });

  test('that was undone leaves no state in the audit trail that the item never had', async () => {
    const { id } = await admin.submit(counter);
    await batch(operationsOn(id), true);
    expect((await admin.trail(id))[1]).toMatchObject({ result: 'refused', from: 'Open', to: 'Open' });
  });

  test("does not multiply an item's text in its answer", async () => {
    const { id } = await admin.submit(plain, { text: 'x'.repeat(MESSAGE) });
    expect((await batch(times(20, () => ({ op: 'change', id })))).bytes.length).toBeLessThan(2 * MESSAGE);
  });
});

describe('content', () => {
  test('is edited by a merge patch, and earlier text is kept', async () => {
    const { id } = await admin.submit(plain, {
      subject: 'S',
      text: 'Old',
      html: '<p>Old',
      fields: { a: { b: 1, c: 2 } },
    });
    const item = await admin.edit(id, { subject: null, text: 'New', fields: { a: { b: null } } });
    expect([item.subject, item.text, item.fields]).toEqual(['', 'New', { a: { c: 2 } }]);
    const { changes } = (await admin.trail(id))[1];
    expect(changes.html.to).toBeNull();
    expect(await download({ url: `/api/items/${id}/attachments/${changes.text.from}/text` })).toBe('Old');
  });

  test('may have fields with any name', async () => {
    const fields = '{"__proto__":{"a":1},"constructor":2,"toJSON":3,"?":"$1","count":1}';
    const { id } = await admin.submit(counter, { fields: JSON.parse(fields) });
    await admin.edit(id, {});
    expect(JSON.stringify((await admin.item(id)).fields)).toBe(fields);
  });

  test('has attachments that are kept, renamed and replaced', async () => {
    const { id, attachments: old } = await admin.submit(plain, { attachments: [file('a', 'A'), file('b', 'B')] });
    expect((await admin.edit(id, { subject: 'S' })).attachments).toEqual(old);
    const { attachments } = await admin.edit(id, { attachments: [{ ...old[1], filename: 'c' }, file('a', '')] });
    expect(attachments).toMatchObject([
      { filename: 'c', size: 1 },
      { filename: 'a', size: 0 },
    ]);
    expect(await Promise.all([...attachments, old[0]].map(download))).toEqual(['B', '', 'A']);
    expect((await patch((await admin.submit(plain)).id, { attachments: [old[0]] })).status).toBe(400);
  });

  test('keeps as many attachments as it may have', async () => {
    const files = times(1000, (n) => file(`${n}`, `${n}`));
    const { id, attachments } = await admin.submit(plain, { attachments: files });
    const kept = attachments.map(({ hash, filename }) => ({ hash, filename }));
    expect((await patch(id, { attachments: kept })).body.detail).toBeUndefined();
  });

  test('comes in a multipart form too', async () => {
    const form = new FormData();
    form.set('subject', 'Grüße');
    form.set('fields', '{"n":1}');
    form.set('scan', new Blob([Uint8Array.of(0, 255, 13, 10)], { type: 'image/png' }), 'März.png');
    const { body } = await create(form);
    expect(body).toMatchObject({
      subject: 'Grüße',
      fields: { n: 1 },
      attachments: [{ filename: 'März.png', contentType: 'image/png' }],
    });
    expect(await download(body.attachments[0])).toBe('\0\xff\r\n');
  });

  test("is not replaced by a form's file input that was left empty", async () => {
    const { id, attachments } = await admin.submit(plain, { attachments: [file('a', 'A')] });
    const part = 'Content-Disposition: form-data; name="scan"; filename=""\r\nContent-Type: application/octet-stream';
    const form = Buffer.from(`--b\r\n${part}\r\n\r\n\r\n--b--\r\n`);
    const { body } = await patch(id, form, { 'content-type': 'multipart/form-data; boundary=b' });
    expect(body.attachments).toEqual(attachments);
  });
});

test('lists filter, and page without a gap or a repeat while items come', async () => {
  const folder = await site.folder(undefined, { workflow: counter });
  const ids: string[] = [];
  const moments: string[] = [];
  for (let n = 0; n < 5; n++) {
    await site.wait('1m');
    const { id, createdAt } = await admin.submit(folder);
    ids.unshift(id);
    moments.unshift(createdAt);
  }
  await admin.move(ids[1], 'Finish');
  const list = (query: string) => admin.get(`/api/items?folder=${folder}&${query}`);
  const idsOf = ({ items }) => items.map(({ id }) => id);
  expect(idsOf(await list('state=Done'))).toEqual([ids[1]]);
  expect(idsOf(await list('open=false'))).toEqual([ids[1]]);
  expect(idsOf(await list(`since=${moments[3]}&until=${moments[1]}`))).toEqual([ids[2], ids[3]]);

  const first = await list('limit=3');
  await admin.submit(folder);
  const second = await list(`limit=2&cursor=${first.next}`);
  expect([...idsOf(first), ...idsOf(second), second.next]).toEqual([...ids, null]);
});

describe('limits', () => {
  const x = (length: number) => 'x'.repeat(length);
  const nested = (depth: number): object => (depth === 1 ? {} : { a: nested(depth - 1) });

  test.each<[string, number, number, (size: number) => Promise<{ status: number }>]>([
    ['a subject', 998, 413, (n) => create({ subject: x(n) })],
    ['text and attachments', MESSAGE, 413, (n) => create({ text: 'é', attachments: [file('a', x(n - 2))] })],
    ['fields', FIELDS, 413, (n) => create({ fields: { a: `é${x(n - 10)}` } })],
    ['depth', DEPTH, 413, (n) => create({ fields: nested(n) })],
    ['attachments', 1000, 400, (n) => create({ attachments: times(n, () => file('a', '')) })],
    ['a filename', 1000, 400, (n) => create({ attachments: [file(x(n), '')] })],
    ['a comment', 20_000, 400, async (n) => patch((await admin.submit(plain)).id, { comment: x(n) })],
    ['a key', 255, 400, (n) => create({}, { 'idempotency-key': x(n) })],
    ['a batch', 1000, 400, (n) => batch(times(n, () => ({ op: 'create', folder: plain })))],
    ['a page', 1000, 400, (n) => admin.call('GET', `/api/users?limit=${n}`)],
    ['a name', 37, 400, (n) => admin.call('PUT', `/api/folders/${x(n)}`, {})],
    [
      'raw mail',
      MESSAGE,
      413,
      (n) => admin.call('POST', `/api/mail?to=${plain}@flow.example.com`, Buffer.from(`A: b\r\n\r\n${x(n - 8)}`)),
    ],
  ])('%s: %i is taken, and one more gets %i', async (_name, most, status, send) => {
    expect((await send(most)).status).toBeLessThan(300);
    expect((await send(most + 1)).status).toBe(status);
  });

  test('hold for fields that grow by edits', async () => {
    const { id } = await admin.submit(plain, { fields: { a: x(FIELDS / 2) } });
    expect((await patch(id, { fields: { b: x(FIELDS / 2) } })).status).toBe(413);
  });

  test('hold for attachments that grow by edits', async () => {
    const { id, attachments } = await admin.submit(plain, { attachments: [file('a', x(MESSAGE))] });
    expect((await patch(id, { attachments: [...attachments, file('b', 'y'.repeat(MESSAGE))] })).status).toBe(413);
  });
});
