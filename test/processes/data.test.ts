// Lists, find, files, schedules and downloads, through the API.
import { readFileSync } from 'node:fs';
import { writeXlsx } from 'hucre/xlsx';
import { sheetsOf } from '../../src/documents/xlsx.ts';
import { pdf } from '../documents/sample-files.ts';
import { ADMIN, approvalTable, DOMAIN, startSite, type Site } from '../support/site.ts';

let site: Site;
beforeAll(async () => {
  site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: ADMIN });
});
afterAll(() => site.close());

const onCreate = (action: string, more = {}) => ({ rows: [{ event: 'onCreate', newState: 'Open', action }], ...more });
const putList = (name: string, body: object, by = site.admin) => by.ok('PUT', `/api/lists/${name}`, body);
const trySubmit = async (folder: string, item = {}) =>
  (await site.admin.call('POST', `/api/folders/${folder}/items`, item)).body;

async function backtest(folder: string, table: object) {
  const { bytes } = await site.admin.call('POST', `/api/folders/${folder}/backtest`, { table });
  return JSON.parse(bytes.toString().trim().split('\n').at(-1));
}

describe('a list', () => {
  test('decides from its next version on, and the history says who set the row', async () => {
    const fay = await site.user();
    const rows = [
      { centre: '0420', who: 'a' },
      { centre: '*', who: 'b' },
    ];
    await putList('matrix', { rows, editors: [fay.email] });
    const table = onCreate("item.fields.who = lookup('matrix', { centre: item.fields.centre }).Who");
    const folder = await site.folder(table);
    await site.admin.submit(folder);
    const csv = Buffer.from('Centre;WHO\r\n0420;a\r\n*;c\r\n');
    expect(await fay.ok('PUT', '/api/lists/matrix?dryRun=true', csv)).toMatchObject({
      changes: [{ kind: 'changed', row: 2, from: { who: 'b' }, to: { who: 'c' } }],
    });
    expect((await site.admin.submit(folder)).fields.who).toBe('b');
    expect([(await putList('matrix', csv, fay)).version, (await putList('matrix', csv, fay)).version]).toEqual([2, 2]);

    const used = async (centre?: string) =>
      (await site.admin.trail((await site.admin.submit(folder, { fields: { centre } })).id))[0].lists;
    expect(await used('7')).toMatchObject([
      { list: 'matrix', version: 2, rows: [{ row: 2, by: fay.email, version: 2 }] },
    ]);
    expect(await used('0420')).toMatchObject([{ by: fay.email, rows: [{ row: 1, by: ADMIN, version: 1 }] }]);
    const { entries } = await site.admin.get(`/api/audit?actor=${fay.email}`);
    expect(entries).toMatchObject([{ event: 'list', value: { version: 2, changes: [{ row: 2, to: { who: 'c' } }] } }]);
    expect(await backtest(folder, table)).toMatchObject({ items: 4, same: 4 });
  });

  test('is not given other editors by an editor, nor overwritten unseen', async () => {
    const fay = await site.user();
    await putList('guarded', { rows: [], editors: [fay.email] });
    expect((await fay.call('PUT', '/api/lists/guarded', { editors: ['anyone'] })).status).toBe(403);
    await putList('guarded', { ...(await fay.get('/api/lists/guarded')), rows: [{ a: 1 }] }, fay);
    expect((await fay.call('PUT', '/api/lists/guarded', { rows: [] }, { 'if-match': '"1"' })).status).toBe(412);
  });

  test.each(['csv', 'xlsx'])('comes back the same from its own %s', async (format) => {
    const rows = [{ code: '007', note: '=1+1; "x"\nmore', 'n from': -1.125, 'n to': 1.125 }];
    await putList('round', { rows });
    const { bytes } = await site.admin.call('GET', `/api/lists/round?format=${format}`);
    expect(await putList(format === 'csv' ? 'round' : 'round?decimal=point', bytes)).toMatchObject({
      version: 1,
      changes: [],
    });
  });

  test('keeps the zeros that a workbook only shows', async () => {
    const cells = new Map([['3,1', { value: 420, style: { numFmt: '0000' } }]]);
    await putList(
      'padded',
      Buffer.from(await writeXlsx({ sheets: [{ name: 'A', rows: [[], [null, 'centre'], [], [null, 420]], cells }] })),
    );
    expect((await site.admin.get('/api/lists/padded')).rows).toEqual([{ centre: '0420' }]);
  });

  test.each([
    ["lookup('smal', {})", 'there is no list "smal"; did you mean "small"?'],
    ["try { lookup('small', { kee: 1 }) } catch {}", 'has no column "kee"; did you mean "key"?'],
    ["lookup('small', { key: 1 }).blocked", 'the list has no column "blocked"'],
    ['find({ number: 1 })', 'add ["number"] to its "keys"'],
  ])('%s is an error', async (action, message) => {
    await putList('small', { rows: [{ key: 1 }] });
    expect(await trySubmit(await site.folder(onCreate(action)))).toMatchObject({
      code: 'script_error',
      detail: expect.stringContaining(message),
    });
  });

  test('is read by privileged scripts too, and never by an ad-hoc table', async () => {
    await putList('small', { rows: [{ key: 1 }] });
    const table = onCreate("item.fields.rows = lookupAll('small')");
    const { id, fields } = await site.admin.submit(await site.folder({ ...table, mode: 'privileged' }));
    expect([fields.rows, (await site.admin.trail(id))[0].lists[0].rows.length]).toEqual([[{ key: 1 }], 1]);
    const adhoc = await site.folder(undefined, { adhoc: 'allow' });
    expect((await trySubmit(adhoc, { workflow: table })).detail).toContain('an ad-hoc table cannot use lists');
  });

  test('gives a field its choices, and an item keeps one that is dropped', async () => {
    await putList('centres', { rows: [{ id: '0420', name: 'Sales' }] });
    const centre = { type: 'string', choicesFrom: { list: 'centres', column: 'id', label: 'name' } };
    const folder = await site.folder({
      ...approvalTable("{ to: 'max@example.com' }"),
      fields: { properties: { centre } },
    });
    expect(await trySubmit(folder, { fields: { centre: '420' } })).toMatchObject({
      problems: [{ path: '/fields/centre' }],
    });
    const { id } = await site.admin.submit(folder, { fields: { centre: '0420' } });
    expect((await site.admin.get(`/api/items/${id}/form`)).fields.properties.centre.oneOf).toEqual([
      { const: '0420', title: 'Sales' },
    ]);
    await putList('centres', { rows: [] });
    expect((await site.admin.edit(id, { subject: 'Still good' })).version).toBe(2);
  });
});

test('a table may declare any of the newer names itself', async () => {
  const script =
    'const result = 1, parent = { own: 2 }; function call(n) { return n; } let children = 4; globalThis.find = 5;';
  const table = onCreate(
    'const child = 3; item.fields.all = [result, parent.own, call(child), children, globalThis.find]',
    { script },
  );
  expect((await site.admin.ok('PUT', '/api/workflows/own-names', table)).warnings).toEqual([]);
  expect((await site.admin.submit(await site.folder(table))).fields.all).toEqual([1, 2, 3, 4, 5]);
});

describe('find', () => {
  const twins = {
    keys: [['number']],
    rows: [
      { event: 'onCreate', condition: 'find({ number: item.fields.number }).length > 0', newState: 'Twin' },
      { event: 'onCreate', newState: 'New' },
      {
        event: 'onChange',
        state: '*',
        manual: true,
        name: 'Pay',
        newState: 'Paid',
        condition: "find({ number: item.fields.number }).every(({ state }) => state !== 'Paid')",
      },
      { event: 'onChange', state: '*' },
      { event: 'onDelete', state: '*' },
    ],
  };
  const stateOf = async (folder: string, number?: unknown) =>
    (await site.admin.submit(folder, { fields: { number } })).state;

  test('follows edits and deletions, and takes no empty value for a match', async () => {
    const folder = await site.folder(twins);
    const [a, b] = [
      await site.admin.submit(folder, { fields: { number: 'A' } }),
      await site.admin.submit(folder, { fields: { number: 'B' } }),
    ];
    await site.admin.edit(a.id, { fields: { number: 7 } });
    await site.admin.ok('DELETE', `/api/items/${b.id}`);
    const states = await Array.fromAsync(['A', ' a ', 'B', '7', undefined, undefined, '', ''], (number) =>
      stateOf(folder, number),
    );
    expect(states).toEqual(['New', 'Twin', 'New', 'Twin', 'New', 'New', 'New', 'New']);
    expect(await backtest(folder, twins)).toMatchObject({ items: 10, same: 10 });
  });

  test('finds the items from before the table had the key, as a backtest does', async () => {
    const folder = await site.folder({ rows: twins.rows.slice(1, 2) });
    for (const number of ['A', 'A', 'B']) await stateOf(folder, number);
    expect(await backtest(folder, twins)).toMatchObject({ same: 2, different: 1 });
    await site.admin.ok('PUT', `/api/workflows/${folder}`, twins);
    expect(await stateOf(folder, 'B')).toBe('Twin');
  });

  test('lets one of many go first, whether they arrive or act together', async () => {
    const folder = await site.folder(twins);
    const node = process.env.TEST_DATABASE_URL ? await site.startNode() : undefined;
    const post = async (n: number, path: string, body: object) => {
      const headers = { authorization: `Bearer ${site.admin.token}` };
      const { url } = (n % 2 && node) || site.server();
      return (await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) })).json() as any;
    };
    const items = await Promise.all(
      Array.from({ length: 12 }, (_, n) => post(n, `/api/folders/${folder}/items`, { fields: { number: 1 } })),
    );
    const paid = await Promise.all(items.map(({ id }, n) => post(n, `/api/items/${id}/transitions`, { name: 'Pay' })));
    await node?.close();
    expect(items.filter(({ state }) => state === 'New')).toHaveLength(1);
    expect(paid.filter(({ state }) => state === 'Paid')).toHaveLength(1);
  });
});

describe('a file', () => {
  const invoice = readFileSync('workflows/setup/invoice.xml');
  const SEEN =
    'item.fields.seen = item.attachments.map(({ text, invoice }) => [text?.trim().slice(0, 9) ?? null, invoice?.number ?? null])';

  test('is read for a dry run, for mail and for a later event, and is erased with its item', async () => {
    const table = {
      read: ['text', 'invoice'],
      rows: [
        ...onCreate(SEEN).rows,
        { event: 'onReceive', state: 'Open', action: `item.attachments = reply.attachments; ${SEEN}` },
      ],
    };
    const folder = await site.folder(table);
    const upload = { attachments: [{ filename: 'a.xml', base64: invoice.toBase64() }] };
    const dry = await site.admin.ok('POST', `/api/folders/${folder}/items?dryRun=true`, upload);
    expect(dry.item.fields.seen).toEqual([['<?xml ver', 'R-2027-0042']]);

    const attachments = [
      { filename: 'a.pdf', content: pdf('Zebra 77') },
      { filename: 'b.bin', content: Buffer.from([0, 1, 2]) },
    ];
    const mail = { from: 'ann@example.com', to: `${folder}@${DOMAIN}`, subject: 'Files', text: 'Hello' };
    const messageId = await site.deliver({ ...mail, attachments });
    const [{ id, fields }] = (await site.admin.get(`/api/items?folder=${folder}`)).items;
    expect(fields.seen).toEqual([
      ['Zebra 77', null],
      [null, null],
    ]);
    const cyrillic = {
      filename: 'c.txt',
      contentType: 'text/plain; charset=koi8-r',
      content: Buffer.from([0xc4, 0xc1]),
    };
    await site.deliver({ ...mail, headers: { 'In-Reply-To': messageId }, attachments: [cyrillic] });
    expect((await site.admin.item(id)).fields.seen).toEqual([['да', null]]);
    expect(await backtest(folder, table)).toMatchObject({ same: 1 });

    await site.admin.ok('POST', `/api/items/${id}/erase`, { reason: 'Asked' });
    await site.admin.submit(folder, upload);
    expect((await site.admin.call('POST', '/api/backup')).bytes.includes('Zebra')).toBe(false);
  });

  test('that is an e-invoice is shown in request mail and by the API, for any table', async () => {
    const max = await site.user();
    const folder = await site.folder(approvalTable(`{ to: '${max.email}' }`));
    const { attachments } = await site.admin.submit(folder, {
      attachments: [{ filename: 'a.xml', base64: invoice.toBase64() }],
    });
    expect((await site.mailTo(max.email))[0].text).toMatch(
      /Invoice in a\.xml:[^]*Seller: Paper & Co[^]*880\.60[^]*Office chairs/,
    );
    expect((await max.get(`${attachments[0].url}/invoice`)).invoice.payable).toBe(880.6);
  });
});

describe('a schedule', () => {
  const schedules = [{ cron: '0 8 * * *', timeZone: 'Europe/Berlin', item: { subject: 'Count', fields: { n: 1 } } }];
  const itemsIn = async (folder: string) => (await site.admin.get(`/api/items?folder=${folder}`)).items;

  test('submits at each turn, and once for those missed, in the name of whoever set it', async () => {
    const ida = await site.user({ roles: ['admin'] });
    await ida.ok('PUT', '/api/folders/stock', { schedules });
    await site.admin.ok('PUT', '/api/folders/stock', await site.admin.get('/api/folders/stock'));
    await site.wait('20h');
    expect(await itemsIn('stock')).toEqual([]);
    await site.wait('1h');
    await site.wait('3d');
    expect(await itemsIn('stock')).toMatchObject(
      [1, 2].map(() => ({ subject: 'Count', createdBy: ida.email, fields: { n: 1 } })),
    );

    await site.admin.ok('PUT', `/api/users/${ida.email}`, { active: false });
    await site.wait('1d');
    expect((await site.admin.get('/api/incidents')).incidents).toMatchObject([
      { kind: 'schedule', detail: expect.stringContaining('deactivated') },
    ]);
    await site.admin.ok('PUT', '/api/folders/stock', { schedules });
    await site.wait('1d');
    await site.admin.ok('PUT', '/api/folders/stock', {});
    await site.wait('1d');
    expect((await itemsIn('stock')).map(({ createdBy }) => createdBy)).toEqual([ADMIN, ida.email, ida.email]);
  });

  test.each([
    [{ cron: '0 8 * *' }, 'cron'],
    [{ cron: '0 8 30 2 *' }, 'cron'],
    [{ cron: '2031-01-01T08:00:00' }, 'cron'],
    [{ timeZone: 'Berlin' }, 'timeZone'],
  ])('with %j is refused', async (fault, key) => {
    const { body } = await site.admin.call('PUT', '/api/folders/odd', { schedules: [{ ...schedules[0], ...fault }] });
    expect(body.problems).toMatchObject([{ path: `/schedules/0/${key}` }]);
  });
});

test('a download has every match that the caller may read, and text stays text', async () => {
  const [ann, folder] = [await site.user(), await site.folder()];
  const create = (n: number) => ({
    op: 'create',
    folder,
    subject: `=${n}`,
    fields: { amount: -n, at: { code: '007' } },
  });
  for (const first of [0, 501])
    await ann.ok('POST', '/api/batch', { operations: Array.from({ length: 501 }, (_, n) => create(first + n)) });
  await site.admin.submit(folder, { subject: 'Not hers' });
  const download = (query: string) => ann.call('GET', `/api/items?folder=${folder}&${query}`);
  const columns = 'columns=subject,fields.amount,fields.at.code';
  const lines = (await download(`format=csv&${columns}`)).bytes.toString().split('\r\n');
  expect([lines.length, lines[0], lines[1]]).toEqual([
    1004,
    '\ufeffsubject,fields.amount,fields.at.code',
    "'=1001,-1001,007",
  ]);
  const [{ rows }] = await sheetsOf((await download(`format=xlsx&${columns}`)).bytes);
  expect([rows.length, rows[1]]).toEqual([1003, ['=1001', '-1001', '007']]);
  expect((await download('format=csv&columns=subjekt')).body.detail).toContain('did you mean "subject"');
});

test('find gives every match, though they are larger in all than one page', async () => {
  const action = 'if (!item.fields.padding) item.fields.found = find({ number: 1 }).length';
  const folder = await site.folder({ keys: [['number']], rows: [{ event: 'onCreate', newState: 'Open', action }] });
  for (let n = 0; n < 45; n++)
    await site.admin.submit(folder, { subject: `${n}`, fields: { number: 1, padding: 'x'.repeat(200_000) } });
  expect((await site.admin.submit(folder, { fields: { number: 1 } })).fields.found).toBe(45);
});
