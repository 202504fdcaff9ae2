import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { inertHtml } from '../../src/documents/inert-html.ts';
import { isPdf } from '../../src/documents/formats.ts';
import { importFilterFor, Office, RenderCache } from '../../src/documents/office.ts';
import { docx, odf, PNG } from './office-files.ts';

const dir = mkdtempSync(join(tmpdir(), 'buckslip-office-test-'));
afterAll(() => rmSync(dir, { recursive: true }));
const RTF = { filename: 'private name.rtf', bytes: Buffer.from('{\\rtf1 Hi}') };
const refusal = (code: string, words: string) => ({ problem: { code, detail: expect.stringContaining(words) } });

let serial = 0;
/** With a shell script in place of LibreOffice. */
function officeThat(script: string, limits = {}) {
  const program = join(dir, `soffice${++serial}`);
  writeFileSync(program, `#!/bin/sh\n${script}`, { mode: 0o700 });
  return new Office(program, limits);
}

test('without LibreOffice, it says what to install', async () => {
  const converting = new Office(join(dir, 'none')).convert(RTF, 'pdf');
  await expect(converting).rejects.toMatchObject(refusal('unavailable', 'apt install libreoffice'));
});

test("the program sees neither our environment nor the file's name, and its folder is removed", async () => {
  const seen = (await officeThat('{ env; echo "$@"; } >document.pdf').convert(RTF, 'pdf')).toString();
  const names = seen.match(/^\w+(?==)/gm)!.filter((name) => !['PWD', 'SHLVL', '_'].includes(name));
  expect(names.sort()).toEqual(['HOME', 'LANG', 'PATH', 'TMPDIR']);
  expect(seen).toContain('--infilter=Rich Text Format');
  expect([seen.includes('private'), existsSync(/^HOME=(.*)/m.exec(seen)![1])]).toEqual([false, false]);
});

test.each([
  ['exit 0', {}, 'damaged or has a password'],
  ['echo 12345 >document.pdf', { outputBytes: 5 }, 'over 5 bytes'],
  ['sleep 60', { ms: 50 }, 'took more than 0.05 s'],
])('a program that does "%s" refuses the file', async (script, limits, words) => {
  await expect(officeThat(script, limits).convert(RTF, 'pdf')).rejects.toMatchObject(refusal('refused', words));
});

test('only so many may wait, and closing ends them and all that they started', async () => {
  const witness = createServer();
  await once(witness.listen(join(dir, 'socket')), 'listening');
  const child = `'${process.execPath}' -e "net.connect('${join(dir, 'socket')}')" 2>/dev/null & wait`;
  const office = officeThat(child, { waiting: 1 });
  const results = Promise.allSettled([1, 2, 3, 4].map(() => office.convert(RTF, 'pdf')));
  const [socket] = await once(witness, 'connection');
  await Promise.all([office.close(), once(socket.resume(), 'close')]);
  witness.close();
  const words = (await results).map(({ reason }: any) => reason.message.split('.')[0]);
  expect(words.sort()).toEqual([...Array(3).fill('The server is stopping'), 'Too many documents are being converted']);
});

test.each([
  ['a.DOC', '', RTF.bytes, 'Rich Text Format'],
  ['a.doc ', '', docx(''), 'MS Word 2007 XML'],
  ['scan', 'application/vnd.ms-excel', odf('spreadsheet', ''), 'calc8'],
  ['a.xls', '', Buffer.from('d0cf11e0a1b11ae1', 'hex'), 'MS Excel 97'],
  ['a.xls', '', docx(''), undefined],
  ['a.doc', '', Buffer.from('<html><img src="x">'), undefined],
  ['a.zip', '', docx(''), undefined],
])('%s (%s) is read by its bytes: case %#', (filename, contentType, bytes, filter) => {
  expect(importFilterFor({ filename, contentType, bytes })?.filter).toBe(filter);
});

test('a PDF is known by its start', () => {
  const starts = ['%PDF-1.7', '\ufeff\r\n%PDF-1.4', 'Subject: %PDF-1.4'];
  expect(starts.map((start) => isPdf(Buffer.from(start)))).toEqual([true, true, false]);
});

test.each([
  ['<html><head><title>T</title><link href=x></head><body background=x><p onclick=x>a &lt;b</body>', '<p>a &lt;b</p>'],
  [
    '<img src="file:///x" alt="<Logo>"><script>x</script><svg><image href=x></svg><object data=x>b</object>',
    '[&lt;Logo&gt;]b',
  ],
  [
    '<td background=x style="color:RGB(1,2,3);background:url(x);background-color:url(1)">a</td>',
    '<td style="color:rgb(1,2,3)">a</td>',
  ],
  ['<a href="file:///x">a</a><a href=\'https://x/"\'>b</a>', '<a>a</a><a href="https://x/&quot;">b</a>'],
  ['<table width=900></table><div style="display: none">a</div>', '<table width="100%"></table>'],
  [`<img src="data:image/png;base64,${btoa('<svg xmlns="http://www.w3.org/2000/svg"/>')}">`, ''],
  [
    '<img src="CID:a%40b" width=1280>',
    `<img width="640" height="640" src="data:image/png;base64,${PNG.toString('base64')}">`,
  ],
])('of %s, nothing is left that loads', (html, inert) => {
  expect(inertHtml(html, (id) => (id === 'a@b' ? PNG : undefined))).toBe(inert);
});

test('readers of one PDF share its conversion, and a failure is not kept', async () => {
  const cache = new RenderCache();
  await expect(cache.get('a', () => Promise.reject(new Error('busy')))).rejects.toThrow('busy');
  const got = await Promise.all(['1', '2'].map((text) => cache.get('a', async () => Buffer.from(text))));
  expect(got.map(String)).toEqual(['1', '1']);
  expect(await cache.get('large', async () => Buffer.alloc(65 * 2 ** 20))).toHaveLength(65 * 2 ** 20);
});

test('where it cannot be confined, it is given no document unless the operator has named it', async () => {
  // A namespace hides this folder, so this program cannot be confined on any machine.
  writeFileSync(join(dir, 'soffice'), '#!/bin/sh\necho converted >document.xlsx', { mode: 0o700 });
  const sheet = { filename: 'sums.ods', bytes: odf('spreadsheet', '') };
  const { PATH } = process.env;
  process.env.PATH = `${dir}:${PATH}`;
  try {
    const converting = new Office(undefined).convert(sheet, 'xlsx');
    await expect(converting).rejects.toMatchObject(refusal('unavailable', 'BUCKSLIP_LIBREOFFICE'));
    expect((await new Office('soffice').convert(sheet, 'xlsx')).toString()).toBe('converted\n');
  } finally {
    process.env.PATH = PATH;
  }
});
