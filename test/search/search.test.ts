import { createTransport } from 'nodemailer';
import { msgFile } from '../documents/msg-file.ts';
import { approvalTable, DOMAIN, startSite, type Client, type Site } from '../support/site.ts';
import { docx, encryptedPdf, endlessPdf, odt, pdf, pptx, xlsx } from '../documents/sample-files.ts';

let site: Site;
let admin: Client;
beforeAll(async () => ({ admin } = site = await startSite()));
afterAll(() => site.close());

const pathOf = (query: object) => `/api/items?${new URLSearchParams({ ...query }).toString()}`;
const list = async (query: object, who = admin): Promise<any[]> => (await who.get(pathOf(query))).items;
const subjects = async (query: object, who = admin) => (await list(query, who)).map(({ subject }) => subject);
const marked = ({ text, marks }: any) => marks.map(({ start, end }: any) => text.slice(start, end));
const file = (filename: string, content: string | Buffer, more = {}) => ({
  filename,
  contentType: 'application/octet-stream',
  base64: Buffer.from(content).toString('base64'),
  ...more,
});

async function folderWith(...items: object[]): Promise<string> {
  const folder = await site.folder();
  await admin.ok('POST', '/api/batch', { operations: items.map((item) => ({ op: 'create', folder, ...item })) });
  await site.settle();
  return folder;
}

async function paged(path: string, key = 'items', who = admin): Promise<any[]> {
  const rows: any[] = [];
  for (let cursor = ''; cursor !== null;) {
    const page = await who.get(path + (cursor && `&cursor=${cursor}`));
    rows.push(...page[key]);
    cursor = page.next;
  }
  return rows;
}

describe('the search language', () => {
  let folder: string;
  beforeAll(async () => {
    folder = await folderWith(
      {
        subject: 'a',
        text: 'Die Straße nach BESANÇON. Invoice INV-2027/0042 for 1,250.00 from jo.ann@acme.example',
        fields: {
          amount: 100,
          'Due Date': '2027-03-31T23:30:00Z',
          supplier: { name: 'Łódź Steel' },
          tags: ['red', 'wine'],
        },
      },
      {
        subject: 'b',
        text: '東京都の請求書です。Счёт-фактура. red wine',
        fields: { amount: 100.5, due_date: '2027-04-01', ref: 'PO7731' },
      },
      {
        subject: 'c',
        text: '京都 wine, red',
        fields: { amount: '-7' },
        attachments: [file('Q3 report.bin', '\0', { fields: { kind: 'scan' } })],
      },
    );
  });

  test.each(
    Object.entries({
      'strasse besancon': 'a',
      'Straße? BESANÇON!': 'a',
      lodz: 'a',
      счет: 'b',
      red: 'abc',
      '"red wine"': 'b',
      '“wine red”': 'c',
      '"red wi"*': 'b',
      '"red wine': 'b',
      'besan*': 'a',
      besan: '',
      '*ancon': 'a',
      'b?san*n': 'a',
      'inv*42': 'a',
      'po*31': 'b',
      'INV-2027/0042': 'a',
      inv20270042: 'a',
      '0042': 'a',
      'inv-2027-00*': 'a',
      'PO-7731': 'b',
      '1250': 'a',
      'jo.ann@acme.example': 'a',
      '@acme.example': 'a',
      'ann.jo@acme.example': '',
      請求書: 'b',
      京都: 'bc',
      東京: 'b',
      都京: '',
      'tags:red': 'a',
      'text:red': 'bc',
      'SUPPLIER:steel': 'a',
      'supplier.name:"lodz st"*': 'a',
      supplier: '',
      'ref:*': 'b',
      'from:<admin@example.com>': 'abc',
      'filename:"q3 report"': 'c',
      'kind:scan': 'c',
      'red -besancon': 'bc',
      'NOT tags:red': 'bc',
      'lodz OR 東京 wine': 'ab',
      'amount:100': 'a',
      'amount:>100': 'b',
      'amount>=100': 'ab',
      'amount:-10..100': 'ac',
      '-amount:<0': 'ab',
      'duedate:..2027-03-31': 'a',
      'duedate:>2027-03': 'b',
      'date:2030': 'abc',
      'date:<2030-03-04': '',
      '*': 'abc',
      '%': '',
      "red '); -- & | ! ( \\ :* $ ?": 'abc',
    }),
  )('%s finds "%s"', async (q, expected) => {
    expect((await subjects({ folder, q, sort: 'createdAt' })).join('')).toBe(expected);
  });

  test.each([
    [{ q: 'amount:>12,5' }, 'is no range'],
    [{ q: 'amount:1..2027-01-01' }, 'is no range'],
    [{ q: 'a '.repeat(17) }, '16 terms'],
    [{ sort: 'subject', cursor: 'abc' }, 'with the same sort'],
    [{ cursor: 'abc' }, 'with the same sort'],
  ])('%j is refused', async (query, detail) => {
    expect((await admin.call('GET', pathOf(query))).body).toMatchObject({
      status: 400,
      detail: expect.stringContaining(detail),
    });
  });

  test('snippets mark the text as it was written', async () => {
    const [{ snippets }] = await list({ folder, q: 'strasse "nach besancon" inv20270042 lodz' });
    expect(snippets.map(marked)).toEqual([['Straße', 'nach BESANÇON', 'INV-2027/0042'], ['Łódź']]);
    expect(snippets).toMatchObject([{ place: 'text' }, { place: 'field', field: 'supplier.name' }]);
  });
});

test('attachments are read whatever they are called, and bad ones are flagged', async () => {
  const composer = createTransport({ streamTransport: true, buffer: true });
  const enclosing = {
    from: 'x@example.com',
    subject: 'quince',
    attachments: [{ filename: 'in.pdf', content: pdf('medlar') }],
  };
  const files = {
    fennel: pdf('fennel'),
    sorrel: docx('sorrel'),
    borage: xlsx('borage'),
    chervil: pptx('chervil'),
    tansy: odt('wild<text:s/><text:span>tan</text:span>sy'),
    möhre: Buffer.from(String.raw`{\rtf1\ansi{\fonttbl{\f0\fcharset0 hidden;}}\f0 m\'f6hre\cell raw\cell\row}`),
    crème: Buffer.from('<html><script>hidden</script><p>cr\xe8me</p>', 'latin1'),
    quokka: msgFile({ properties: { '0037': 'Note', '1000': 'quokka' } }),
    lovage: Buffer.from('\ufefflovage', 'utf16le'),
    medlar: (await composer.sendMail(enclosing)).message as Buffer,
  };
  const bad = [encryptedPdf(), docx('cut').subarray(0, 200), '%PDF-1.7 and no more', endlessPdf(), '\0\x01'];
  const holed = Buffer.concat([xlsx('cut').subarray(0, 200), xlsx('cut').subarray(300)]);
  bad.push(odt('', '<manifest:encryption-data/>'), holed, files.quokka.subarray(0, 512));
  const folder = await folderWith(
    { subject: 'bad', attachments: bad.map((bytes) => file('bad', bytes)) },
    { subject: 'good', attachments: Object.values(files).map((bytes, n) => file(`file${n}`, bytes)) },
  );
  for (const [n, word] of Object.keys(files).entries()) {
    const [{ snippets }] = await list({ folder, q: word });
    expect(snippets).toMatchObject([{ place: 'attachment', attachment: { filename: `file${n}` } }]);
    expect(marked(snippets[0])).toEqual([word]);
  }
  expect(await subjects({ folder, q: 'good fennel attachment:quince -hidden -text:fennel' })).toEqual(['good']);

  const flagged = await list({ folder, unreadable: true });
  expect(flagged).toMatchObject([{ subject: 'bad' }]);
  expect((await admin.get(`/api/items/${flagged[0].id}/indexing`)).attachments).toMatchObject([
    { status: 'unreadable', reason: 'It is encrypted.' },
    { status: 'unreadable', reason: expect.stringContaining('damaged') },
    { status: 'unreadable', reason: expect.stringContaining('damaged') },
    { status: 'unreadable', reason: expect.stringContaining('Reading it takes more than') },
    { status: 'unsupported' },
    { status: 'unreadable', reason: 'It is encrypted.' },
    { status: 'unreadable', reason: expect.stringContaining('damaged') },
    { status: 'unreadable', reason: expect.stringContaining('damaged') },
  ]);
}, 90_000);

test("words and phrases are found past all of a tsvector's limits", async () => {
  const distinct = Array.from({ length: 40_000 }, (_, n) => 1_000_000 + n).join(',');
  const folder = await folderWith(
    { subject: 'text', text: `${'the end, '.repeat(20_000)}the very end` },
    { subject: 'fields', fields: { list: `${distinct} at the very last` } },
  );
  expect(await subjects({ folder, q: 'text:"the very end"' })).toEqual(['text']);
  expect(await subjects({ folder, q: '1039999 "very last"' })).toEqual(['fields']);
  expect(await subjects({ folder, q: '"end very" OR 1040000' })).toEqual([]);
});

test('edits and deletions reach the index, and a shared file is still found through its other holder', async () => {
  const attachments = [file('a.txt', 'samphire')];
  const folder = await folderWith({ subject: 'old', attachments }, { subject: 'other', attachments });
  const [other, { id }] = await list({ folder });
  await admin.edit(id, { subject: 'new' });
  await admin.ok('DELETE', `/api/items/${other.id}`);
  await site.settle();
  expect(await subjects({ folder, q: 'samphire new -old' })).toEqual(['new']);
  await admin.ok('DELETE', `/api/items/${id}`);
  await site.settle();
  expect(await subjects({ q: 'samphire' })).toEqual([]);
});

test('a live token is neither found nor shown', async () => {
  const folder = await site.folder(approvalTable());
  const boss = site.address('boss');
  await admin.submit(folder, { fields: { approvers: [boss] } });
  const address = (await site.mailTo(boss))[0].replyTo!.value[0].address!;
  const token = address.slice(folder.length + 1, -DOMAIN.length - 1);
  const store = await folderWith({ text: `leak ${address}`, attachments: [file('a', docx(`leak ${address}`))] });
  expect(await list({ folder: store, q: token })).toEqual([]);
  const [{ snippets }] = await list({ folder: store, q: 'leak' });
  expect(snippets.map(({ text }: any) => text)).toEqual(
    Array(2).fill(`leak ${address.replace(token, 'x'.repeat(26))}`),
  );
});

test('sorting puts numbers before text and missing values last, and pages through ties', async () => {
  const values = [10, 'b', 9, undefined, 'Á', 9, '9.5'];
  const folder = await folderWith(...values.map((v, n) => ({ subject: `${n}`, fields: { a: { v } } })));
  const order = async (sort: string) =>
    (await paged(pathOf({ folder, sort, limit: 2 }))).map(({ subject }) => subject).join('');
  expect([await order('fields.a.v'), await order('-a.v'), await order('-subject')]).toEqual([
    '2560413',
    '1406523',
    '6543210',
  ]);
});

test('the inbox and the counts are exact at once, and follow delegation', async () => {
  const [deputy, clerk, second] = [await site.user(), await site.user(), await site.user()];
  const boss = await site.user({
    delegate: { to: deputy.email, until: new Date(site.now() + 3_600_000).toISOString() },
  });
  const folder = await site.folder(approvalTable('{ to: item.fields.approvers, inOrder: true }'));
  const { id } = await clerk.submit(folder, { fields: { approvers: [boss.email, second.email] } });
  const inboxes = () =>
    Promise.all([boss, deputy, second, clerk].map(async (who) => (await list({ waiting: 'me' }, who)).length));
  expect(await inboxes()).toEqual([1, 1, 0, 0]);
  expect([await list({ createdBy: 'me' }, clerk), await list({ createdBy: 'me' }, boss)]).toMatchObject([[{ id }], []]);
  await site.wait('8d');
  expect(await inboxes()).toEqual([1, 0, 0, 0]);
  await boss.answer(id, 'approve');
  expect(await inboxes()).toEqual([0, 0, 1, 0]);

  const states = [{ folder, state: 'Pending', open: 1, overdue: 1, meanSeconds: 691_200, longestSeconds: 691_200 }];
  expect(await second.get('/api/stats')).toEqual({ waiting: 1, open: 1, overdue: 1, states });
  expect(await admin.get(`/api/stats?folder=${folder}&overdueDays=9`)).toMatchObject({
    waiting: 0,
    open: 1,
    overdue: 0,
  });
  expect(await (await site.user()).get('/api/stats')).toEqual({ waiting: 0, open: 0, overdue: 0, states: [] });
  await second.answer(id, 'approve');
  expect(await second.get('/api/stats')).toMatchObject({ waiting: 0, open: 0 });
  expect(await list({ open: false, state: 'Approved' }, second)).toMatchObject([{ id }]);
});

test('the inbox follows a chain of delegates', async () => {
  const last = await site.user();
  const first = await site.user({ delegate: { to: last.email } });
  const boss = await site.user({ delegate: { to: first.email } });
  await admin.submit(await site.folder(approvalTable(`{ to: '${boss.email}' }`)));
  const inboxes = () =>
    Promise.all([boss, first, last].map(async (who) => (await list({ waiting: 'me' }, who)).length));
  expect(await inboxes()).toEqual([1, 1, 1]);
  await admin.ok('PUT', `/api/users/${first.email}`, {});
  expect(await inboxes()).toEqual([1, 1, 0]);
});

test('sparse matches are all found, by whichever index, in lists and in the audit trail', async () => {
  const [folder, few] = [await site.folder(), await site.user()];
  const mine: string[] = [];
  for (let n = 0; n < 3; n++) {
    mine.unshift(
      (await few.submit(folder, { subject: 'common needle', fields: { odd: 99.6 + n, on: `2027-12-3${n % 2}` } })).id,
    );
    await few.call(
      'POST',
      `/api/folders/${await site.folder({ rows: [{ event: 'onCreate', condition: 'false', newState: 'A' }] })}/items`,
      {},
    );
    await admin.ok('POST', '/api/batch', { operations: Array(200).fill({ op: 'create', folder, subject: 'common' }) });
    await site.settle();
  }
  const ids = async (query: object, who = admin) =>
    (await paged(pathOf({ ...query, limit: 2 }), 'items', who)).map(({ id }) => id);
  expect(await ids({ q: 'common needle' })).toEqual(mine);
  expect(await ids({ q: 'odd:>99.5' })).toEqual(mine);
  expect(await ids({ q: 'odd:..101 OR on:2027-12-31..2028-01' })).toEqual(mine.slice(1));
  expect(await ids({ q: 'on:2027-01..2027-12-30' })).toEqual([mine[0], mine[2]]);
  expect(await ids({ q: 'common', folder, open: true }, few)).toEqual(mine);
  expect(await paged(pathOf({ q: 'common', limit: 250 }))).toHaveLength(603);

  const [earlier, later] = [site.now(), site.now() + 60_000].map((time) => new Date(time).toISOString());
  await site.wait('1m');
  const last = await few.submit(folder);
  expect(await ids({ since: later })).toEqual([last.id]);
  expect(await ids({ since: earlier, until: later }, few)).toEqual(mine);
  expect(await ids({ until: '2029-01-01' })).toEqual([]);

  const trail = async (query: string, who = admin) =>
    (await paged(`/api/audit?${query}`, 'entries', who)).map(({ result }) => result);
  const hers = Array(3).fill(['applied', 'refused']).flat().concat('applied');
  expect(await trail('limit=4', few)).toEqual(hers);
  expect(await trail(`limit=4&actor=${few.email}`)).toEqual(hers);
  expect(await trail(`limit=2&actor=${few.email}&event=onCreate`)).toEqual(hers);
  expect(await trail(`actor=${few.email}&event=onChange`)).toEqual([]);
  for (const [query, who] of [
    ['limit=2', few],
    [`limit=2&actor=${few.email}`, admin],
    [`limit=129&folder=${folder}`, admin],
  ] as const) {
    const seqs = async (order: string) =>
      (await paged(`/api/audit?${query}&order=${order}`, 'entries', who)).map(({ seq }) => seq);
    expect(await seqs('newest')).toEqual((await seqs('oldest')).reverse());
  }
  expect(await trail(`limit=250&folder=${folder}&since=2030-01-01&until=${later}`)).toHaveLength(603);
});

test('a page ends at its byte budget, and the next goes on from there', async () => {
  const folder = await site.folder();
  for (let n = 0; n < 10; n++) await admin.submit(folder, { fields: { filler: ' '.repeat(1_000_000) } });
  expect(await list({ folder })).toHaveLength(9);
  expect(await paged(pathOf({ folder }))).toHaveLength(10);
});
