import * as fc from 'fast-check';
import { ListIndex } from '../../src/engine/list-index.ts';
import { compareLists } from '../../src/lists/changes.ts';
import { checkedContent, fromCsv, fromObjects, numberWarnings } from '../../src/lists/content.ts';

const read = (csv: string, options = {}, known?: string[]) => checkedContent(fromCsv(csv, known), options);

const CLEAN = 'centre,amount from,amount to,approver\n0420,,999.5,a@x.example\n*,999.5,,b@x.example\n';

test.each([
  [
    'a BOM, CRLF and semicolons',
    '\ufeffcentre;amount from;amount to;approver\r\n0420;;999,5;a@x.example\r\n*;999,5;;b@x.example\r\n',
  ],
  [
    'tabs and empty rows',
    '\ncentre\tamount from\tamount to\tapprover\n\t\t\t\n0420\t\t999.5\ta@x.example\n\n*\t999.5\t\tb@x.example',
  ],
  ['a title', `"Approvers, 2027",,,\n\n${CLEAN}`],
  [
    'capitals, spaces and an empty column',
    'Centre ,AMOUNT FROM,Amount To,Approver,\n 0420 ,*,999.50,a@x.example,\n*,999.5,,b@x.example,',
  ],
])('a file with %s gives the same list', (_, csv) => {
  expect(read(csv, {}, read(CLEAN).columns)).toEqual({
    columns: ['centre', 'amount from', 'amount to', 'approver'],
    rows: [
      ['0420', null, 999.5, 'a@x.example'],
      ['*', 999.5, null, 'b@x.example'],
    ],
  });
});

test.each([
  ['k;n from;n to\na;0;1.000', 'Cell C2 ("1.000") could be 1 or 1000'],
  ['k,d from,d to\na,01/02/2027,', 'Cell B2 ("01/02/2027") could be 2027-02-01 or 2027-01-02'],
  [
    'k,n from,n to\na,0,1000\nb,0,70\na,999,2000',
    'Cell B4 (999) begins a range that overlaps the one which ends in cell C2',
  ],
  ['who,n from,n to\na@x.example,0,1000\nb@x.example,500,', 'Cell B3 (500) begins a range that overlaps'],
  ['k,v,K\n1,2,3', 'Cell C1 ("K") is the name of an earlier column too'],
  ['k,n from,n to\na,5,5', 'Cell C2 (5) is not above its "from"'],
  ['k,n from,n to\na,5,2027-01-01', 'Cell C2 ("2027-01-01") is a date, in a range of numbers'],
  ['k,n from,n to\na,lots,', 'Cell B2 ("lots") is no number'],
  ['k,v\n1,2,3', 'Cell C2 is in a column with no name'],
  ['k,,v\nann,bob,cy', 'could be the header'],
  ['1,2\n3,4', 'no header row'],
])('%j is refused', (csv, message) => {
  expect(() => read(csv)).toThrow(message);
});

test('what is ambiguous can be settled by an option', () => {
  expect(read('n from;n to\n1.000;2.000', { decimal: 'comma' }).rows).toEqual([[1000, 2000]]);
  expect(read('d from;d to\n01.02.2027;', { dates: 'dmy' }).rows).toEqual([['2027-02-01', null]]);
  expect(read('n from,n to\n0,\n1000,', { overlaps: true }).rows).toHaveLength(2);
});

test('rows may share a range, have none, or differ in a second one', () => {
  const csv = 'n from,n to,d from,d to,who\n0,9,,2027-01-01,a\n0,9,,2027-01-01,b\n5,20,2027-01-01,,c\n,,,,d';
  expect(read(csv).rows).toHaveLength(4);
});

test('a grouped number outside a range stays text, with a warning', () => {
  expect(numberWarnings(fromCsv('k;limit\na;1.000'))).toEqual([
    expect.stringContaining('Cell B2 ("1.000") is kept as text'),
  ]);
});

function finder(objects: any[]) {
  const content = checkedContent(fromObjects(objects), { overlaps: true });
  const index = new ListIndex({
    name: 'l',
    version: 1,
    by: '',
    at: '',
    ...content,
    since: objects.map(() => 1),
  } as any);
  return (values: any) => index.answer({ list: 'l', values, all: true }).rows.map(({ number }) => number);
}

test('a look-up gives the rows that a plain reading of the rules gives', () => {
  const word = fc.constantFrom('a', ' A ', 'b', '*', '', null);
  const row = fc.record({
    k: word,
    j: word,
    'n from': fc.constantFrom(null, 0, 3),
    'n to': fc.constantFrom(null, 4, 7),
  });
  const query = fc.record({ k: word, j: word, n: fc.option(fc.integer({ min: -1, max: 8 })) }, { requiredKeys: [] });
  const plain = (text) => (text ?? '').trim().toLowerCase();
  const fits = (one, [key, value]) => {
    if (key !== 'n') return one[key] === '*' || (plain(one[key]) !== '' && plain(one[key]) === plain(value));
    const [from, to] = [one['n from'], one['n to']];
    return value === null ? from === null && to === null : (from ?? value) <= value && value < (to ?? Infinity);
  };
  const property = fc.property(fc.array(row, { minLength: 1 }), query, (rows, values) => {
    const wanted = rows.flatMap((one, at) => (Object.entries(values).every((pair) => fits(one, pair)) ? at + 1 : []));
    expect(finder(rows)(values)).toEqual(wanted);
  });
  void fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a range takes a clear number or date, and nothing else', () => {
  const find = finder([{ 'n from': 0, 'n to': 10, 'd from': '2027-01-01', 'd to': '2027-02-01' }]);
  expect([find({ n: '9.5' }), find({ d: '2027-01-31T23:00:00Z' }), find({ d: '2027-02-01' })]).toEqual([[1], [1], []]);
  for (const n of ['1.000', '1,5', 'ten', true, '2027-01-01']) expect(() => find({ n })).toThrow('is no clear number');
  expect(() => find({ m: 1 })).toThrow('has no column "m"');
});

test('changes are told row by row, and a row that passes others has moved', () => {
  const list = (...cells: string[]) => ({ columns: ['k'], rows: cells.map((cell) => [cell]) });
  const { changes, kept } = compareLists(list('a', 'b', 'c', 'd', 'e', 'f'), list('f', 'a', 'B', 'c', 'e', 'g', 'h'));
  expect(changes.map(({ kind, row, from, to }) => `${kind} ${row} ${from?.k ?? ''}>${to?.k ?? ''}`)).toEqual([
    'moved 1 >f',
    'changed 3 b>B',
    'removed 4 d>',
    'added 6 >g',
    'added 7 >h',
  ]);
  expect(kept).toEqual([undefined, 0, undefined, 2, 4, undefined, undefined]);
});
