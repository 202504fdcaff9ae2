import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { FieldSheet, fieldsOf } from '../../src/archive/field-sheet.ts';
import { fileAt, walk } from '../../src/archive/files.ts';
import { readContents } from '../../src/archive/import.ts';
import { withLabel, splitLabel } from '../../src/archive/label.ts';
import { mboxEntry } from '../../src/archive/mbox.ts';
import * as fc from 'fast-check';

const directory = mkdtempSync(join(tmpdir(), 'buckslip-formats-'));
afterAll(() => rmSync(directory, { recursive: true }));

const FROM_LINE = 'From ann@example.org Mon Mar  2 09:00:00 2020\n';
const ITEM = '01900000-0000-7000-8000-000000000000';

async function* inChunks(text: string, size: number) {
  const bytes = Buffer.from(text);
  for (let start = 0; start < bytes.length; start += size) yield bytes.subarray(start, start + size);
}

async function messagesIn(content: string | Buffer): Promise<string[]> {
  writeFileSync(join(directory, 'Inbox'), content);
  const messages = [];
  for await (const piece of readContents(walk(realpathSync(directory)), Infinity)) {
    if (piece !== 'replies') messages.push('bytes' in piece ? piece.bytes.toString() : piece.fault);
  }
  return messages;
}

test('what is written to an mbox is read back byte for byte', async () => {
  const line = fc.constantFrom(FROM_LINE, `>${FROM_LINE}`, '>>From é\r\n', 'From \n', 'Subject: x\n', '\n', '\r\n');
  const message = fc.array(line).map((lines) => `A: 1\n${lines.join('')}`);
  const isReadBack = async (messages: string[], size: number) => {
    const entryOf = (text: string) =>
      buffer(mboxEntry(inChunks(text, size), 'ann@example.org', '2020-03-02T09:00:00Z'));
    const entries = await Promise.all(messages.map(entryOf));
    expect(entries[0].toString().slice(0, FROM_LINE.length)).toBe(FROM_LINE);
    expect(await messagesIn(Buffer.concat(entries))).toEqual(messages);
  };
  const property = fc.asyncProperty(fc.array(message, { minLength: 1 }), fc.integer({ min: 1, max: 20 }), isReadBack);
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test('a "From " that was left unquoted splits no message, and padding at the top is skipped', async () => {
  const message =
    'Subject: Hours\n\nFrom Monday 9:00 on\nNote: we open\n\nFrom our call on Mon Mar 2 10:00 I recall\nthat.\n';
  expect(await messagesIn(`\ufeff\n${FROM_LINE}${message}\nFrom x\nTo: b\n`)).toEqual([message, 'To: b\n']);
});

test('a bare "From " parts messages, whichever header follows', async () => {
  const messages = ['X-Mozilla-Status: 0001\r\n', 'DKIM-Signature: v=1\r\n', 'Content-Type: text/plain\r\n'];
  expect(await messagesIn(messages.map((one) => `From \r\n${one}\r\n`).join(''))).toEqual(messages);
});

test.each([
  ['17', 'message'],
  ['17.', 'message'],
  ['notes.txt', 'document'],
])('a message in a file called %s is imported as a %s', async (name, kind) => {
  const path = join(realpathSync(directory), 'Inbox');
  writeFileSync(path, 'From: ann@example.org\nSubject: Hours\n\nWe open at 9.\n');
  const [piece] = await Readable.from(readContents([await fileAt(path, name)], Infinity)).toArray();
  expect(piece.kind).toBe(kind);
});

test('an mbox whose lines end in CR is refused for that', async () => {
  const path = join(realpathSync(directory), 'Inbox');
  writeFileSync(path, 'From x\rTo: b\r');
  const [piece] = await Readable.from(readContents([await fileAt(path, 'old.mbox')], Infinity)).toArray();
  expect(piece.fault).toBe('Its lines end in CR. Convert that to LF.');
});

test('a file that changes after it was found is not read', async () => {
  const path = join(realpathSync(directory), 'Inbox');
  writeFileSync(path, 'half');
  const file = await fileAt(path, 'Inbox');
  writeFileSync(path, 'half and half');
  const pieces = [];
  for await (const piece of readContents([file], Infinity)) pieces.push(piece);
  expect(pieces).toEqual([{ file, fault: 'It changed while it was being imported.' }, 'replies']);
});

test('a label holds any fields in short ASCII lines, and counts only at the very top', async () => {
  const raw = Buffer.from('Subject: x\r\n\r\n');
  const isReadBack = async (text: string) => {
    const label = { item: ITEM, fields: { text } };
    const bytes = await buffer(withLabel(inChunks(raw.toString(), 100), JSON.stringify(label)));
    expect(bytes.toString()).toMatch(/^([\t -~]{0,78}\r\n)+$/);
    expect(splitLabel(bytes)).toEqual({ label, raw });
    expect(splitLabel(Buffer.concat([Buffer.from('Received: x\r\n'), bytes])).label).toBeUndefined();
  };
  await fc.assert(fc.asyncProperty(fc.string({ unit: 'binary', maxLength: 200 }), isReadBack), { seed: 1 });
  expect(() => splitLabel(Buffer.from('X-Buckslip-Export: {\n\n'))).toThrow('damaged');
});

describe('cells', () => {
  const schema = {
    definitions: { money: { type: 'number' } },
    properties: {
      amount: { $ref: '#/definitions/money', title: 'Net total' },
      due: { type: 'string', format: 'date' },
      at: { type: 'string', format: 'date-time' },
      kind: { enum: ['Invoice', 'Credit'] },
      pages: { type: 'array', items: { type: 'integer' } },
    },
  };

  test.each([
    [{ 'NET TOTAL': '1.234,50' }, {}, { amount: 1234.5 }],
    [{ amount: '−1 234.5' }, {}, { amount: -1234.5 }],
    [{ amount: '0,125' }, {}, { amount: 0.125 }],
    [{ amount: '1,234' }, { decimal: 'point' }, { amount: 1234 }],
    [{ amount: '1,234' }, { decimal: 'comma' }, { amount: 1.234 }],
    [
      { Due: '01/02/2027', at: '2027-03-31 09:30' },
      { dates: 'dmy' },
      { due: '2027-02-01', at: '2027-03-31T09:30:00.000Z' },
    ],
    [{ kind: 'credit', pages: '1, 2;3', other: '007' }, {}, { kind: 'Credit', pages: [1, 2, 3], other: '007' }],
  ])('%j with %j', (cells, options: any, fields) => expect(fieldsOf(cells as any, schema, options)).toEqual(fields));

  test.each([
    [{ amount: '1.234' }, 'amount "1.234" could be 1.234 or 1234'],
    [{ amount: '1.2E+11' }, 'is no number'],
    [{ amount: '1234567890123456' }, 'too many digits'],
    [{ due: '01/02/2027' }, '--dates'],
    [{ amount: '1', 'Net total': '2' }, 'a second value'],
  ])('%j is refused', (cells, why) => expect(() => fieldsOf(cells as any, schema, {})).toThrow(why));
});

describe('a sheet', () => {
  const sheetOf = (text: string | Buffer) => new FieldSheet('/data/rows.csv', Buffer.from(text));

  test.each(['2026/A.pdf', '.\\2026\\a.PDF', 'scans/2026/A.pdf', '/data/scans/2026/A.pdf'])(
    'may name a file %s',
    (name) => {
      const sheet = sheetOf(`\ufeffMy list\r\n\r\nNo; File Name ;Subject\r\n7;${name};Toner\r\n;;\r\n`);
      const file = { path: '/data/scans/2026/A.pdf', name: '2026/A.pdf', size: 1, stamp: '' };
      expect(sheet.rowFor(file)).toMatchObject({ line: 4, subject: 'Toner', cells: { No: '7' } });
    },
  );

  test.each([
    ['name,n\na,1', 'a column "file"'],
    ['file,n\na,1\n./a,2', 'Line 3: a is on line 2 too'],
    ['file,n\na,1,5', 'Line 2: "5" has no heading'],
    ['file,n\n,1', 'Line 2: It names no file'],
    [Buffer.from('file\né', 'latin1'), 'not UTF-8'],
  ])('%j is refused', (text, why) => expect(() => sheetOf(text)).toThrow(why));
});
