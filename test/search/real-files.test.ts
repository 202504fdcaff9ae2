// What search finds in mail and files as people really send them.
import iconv from 'iconv-lite';
import { findProgram } from '../../src/runtime/program.ts';
import { docx, encryptedPdf, formPdf, pdf, receiptPng, scannedPdf, zip } from '../documents/sample-files.ts';
import { winmail } from '../mail/mime/winmail.ts';
import { DOMAIN, startSite, type Mail, type Site } from '../support/site.ts';

let site: Site;
beforeAll(async () => (site = await startSite({ BUCKSLIP_TESSERACT: '/nowhere/tesseract' })));
afterAll(() => site.close());

const search = async ({ folder }: any, q: string): Promise<any[]> =>
  (await site.admin.get(`/api/items?${new URLSearchParams({ folder, q }).toString()}`)).items;
const finds = async (item: any, q: string) => (await search(item, q)).length > 0;
const statusOf = async ({ id }: any) => (await site.admin.get(`/api/items/${id}/indexing`)).attachments[0];

async function stored(content: object) {
  const item = await site.admin.submit(await site.folder(), content);
  await site.settle();
  return item;
}
const withFile = (bytes: Buffer, contentType?: string) =>
  stored({ attachments: [{ filename: 'file', contentType, base64: bytes.toString('base64') }] });

async function mailed(mail: Partial<Mail>) {
  const folder = await site.folder();
  const sent = { from: 'jo@example.com', to: `${folder}@${DOMAIN}`, subject: 'Papers' };
  return { folder, sent, messageId: await site.deliver({ ...sent, ...mail }) };
}

test.each([
  ['DE89370400440532013000', '"DE89 3704 0044 0532 0130 00"'],
  ['DE89370400440532013000', 'DE89 3704 0044 0532 0130 00'],
  ['Pay to NL91 ABNA 0417 1643 00 12 days after', 'nl91abna0417164300'],
  ['NL91ABNA0417164300', 'ladder NL91 ABNA 0417 1643 00'],
  ['MT84 MALT 0110 0001 2345 MTLC AST0 01S', 'MT84MALT011000012345MTLCAST001S'],
  ['Order 5 2027.004.211', '2027-0042-11'],
  ['RE20270042', 'RE–2027/0042'],
  ['RE 2027 / 0042', 'RE-2027-0042'],
  ['INV-2027-0042', 'inv202700*'],
  ['The con\u00ad\nsignment', 'consignment'],
  ['The con\u2010 \r\nsignment', 'consignment'],
  ['Write to jo@xn--bcher-kva.example', 'jo@bücher.example'],
])('%j is found by %j', async (text, q) => {
  expect(await finds(await stored({ subject: 'ladder', text }), q)).toBe(true);
});

test.each([
  ['DE89 3704 0044 0532 0130 00', 'DE89370400440532013001'],
  ['1234567', '123456'],
  ['1250.00', '125000'],
  ['12 34', '1234'],
])('%j is not found by %j', async (text, q) => {
  expect(await finds(await stored({ text }), q)).toBe(false);
});

test("a PDF's form and the files in it are found, and what was not picked is not", async () => {
  const item = await withFile(formPdf('Marigold', 'Harbour', '<Seller>Quincetree</Seller>'));
  for (const q of ['marigold', 'harbour', 'quincetree']) expect([q, await finds(item, q)]).toEqual([q, true]);
  expect(await finds(item, 'unpicked')).toBe(false);
});

describe('a zip', () => {
  test('is searched with the documents and archives in it', async () => {
    const item = await withFile(zip({ 'a.docx': docx('Trestle'), 'more.zip': zip({ 'in/b.pdf': pdf('Scaffold') }) }));
    expect([await finds(item, 'trestle scaffold'), (await statusOf(item)).status]).toEqual([true, 'indexed']);
  });

  let deep = zip({ 'word.txt': 'Bottom' });
  for (let level = 0; level < 9; level++) deep = zip({ 'in.zip': deep });
  const many = Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`${index}.txt`, 'x']));
  // The size is the one that the archive claims, at offset 24 of the file's entry in its list.
  const bomb = zip({
    'top.txt': 'Top',
    'huge.txt': crypto.getRandomValues(Buffer.alloc(60_000)).toString('hex').repeat(8),
  });
  bomb.writeUInt32LE(201 * 2 ** 20, bomb.lastIndexOf('504b0102', undefined, 'hex') + 24);

  test.each([
    ['is encrypted', zip({ 'top.txt': 'Top', 'b.pdf': encryptedPdf() })],
    ['more than 8 deep', zip({ 'top.txt': 'Top', 'deep.zip': deep })],
    ['the first 1000 files', zip({ 'top.txt': 'Top', ...many })],
    ['200 MB', bomb],
  ])('says what it left out: %s', async (reason, bytes) => {
    const item = await withFile(bytes);
    expect(await statusOf(item)).toMatchObject({ status: 'partial', reason: expect.stringContaining(reason) });
    expect(await finds(item, 'top OR x')).toBe(true);
  });
});

test('a text file is read in the charset that its part or its upload declares', async () => {
  const [content, contentType] = [iconv.encode('Ромашка;100', 'windows-1251'), 'text/csv; charset=windows-1251'];
  expect(await finds(await mailed({ attachments: [{ filename: 'a.csv', content, contentType }] }), 'ромашка')).toBe(
    true,
  );
  expect(
    await finds(await withFile(iconv.encode('Γάλα', 'iso-8859-7'), 'text/plain; charset=iso-8859-7'), 'γαλα'),
  ).toBe(true);
});

test('HTML is found behind a plain part that only points to it', async () => {
  const item = await mailed({ text: 'Please use a newer mail program.', html: '<p>Invoice for quinces</p>' });
  expect((await search(item, 'quinces'))[0].snippets).toMatchObject([{ place: 'text' }]);
});

test('the words and files of follow-up mail find their item, until it is erased', async () => {
  const item = await mailed({ text: 'First' });
  const attachments = [{ filename: 'plan.pdf', content: pdf('Mezzanine') }];
  await site.deliver({
    ...item.sent,
    text: 'The Larchwood model',
    attachments,
    headers: { 'In-Reply-To': item.messageId },
  });
  const [found] = await search(item, 'larchwood mezzanine');
  expect(found.snippets).toMatchObject([
    { place: 'followUp' },
    { place: 'attachment', attachment: { filename: 'plan.pdf' } },
  ]);
  await site.admin.ok('POST', `/api/items/${found.id}/erase`, { reason: 'Asked for' });
  await site.settle();
  expect(await finds(item, 'larchwood OR mezzanine')).toBe(false);
});

test('a winmail.dat that is stored as a file is searched', async () => {
  expect(
    await finds(await withFile(winmail({ body: 'Gable', files: { 'a.pdf': pdf('Rafter') } })), 'gable rafter'),
  ).toBe(true);
});

const withTesseract = (await findProgram('tesseract')) ? test : test.skip;

withTesseract('scans say that they are unread, and a reindex reads them once Tesseract is there', async () => {
  const items = [await withFile(scannedPdf('Stamped')), await withFile(receiptPng())];
  const reason = expect.stringContaining('Tesseract is not installed');
  expect(await Promise.all(items.map(statusOf))).toMatchObject([
    { status: 'partial', reason },
    { status: 'unsupported', reason },
  ]);
  const { findings } = await site.admin.ok('POST', '/api/doctor');
  expect(findings).toContainEqual({ subject: 'Tesseract', level: 'warning', detail: reason });

  // With no node to index, it is asked for and then waits for the next start.
  await site.restart({ settings: { BUCKSLIP_DUTIES: 'api' } });
  const { progress } = await site.admin.ok('POST', '/api/reindex');
  expect(progress).toEqual({ done: 0, total: expect.any(Number) });
  expect(await finds(items[0], 'stamped')).toBe(true);

  await site.restart({ settings: { BUCKSLIP_TESSERACT: '' } });
  await site.settle();
  expect(await site.admin.get('/api/reindex')).toEqual({ progress: null });
  for (const item of items)
    expect([await finds(item, 'guesthouse'), await statusOf(item)]).toMatchObject([
      true,
      { status: 'indexed', reason: null },
    ]);
});
