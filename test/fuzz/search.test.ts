import * as fc from 'fast-check';
import { startSite, type Site } from '../support/site.ts';
import { damaged, fuzz, soup } from './fuzz.ts';

let site: Site;
beforeAll(async () => {
  site = await startSite();
  const fields = { amount: 84.5, due: '2027-03-31', tags: ['a', 1] };
  await site.admin.submit(await site.folder(), { subject: 'Taxi to Köln', text: "It's 中文 ß", fields });
  await site.settle();
});
afterAll(() => site.close());

const PIECES = [
  ...[
    'taxi',
    'köln',
    'a',
    ' ',
    ' ',
    ' OR ',
    ' NOT ',
    '-',
    '"',
    '“',
    '*',
    '?',
    ':',
    'amount:',
    'date:',
    'due:',
    'tags.x:',
    'from:',
  ],
  ...[
    '..',
    '>',
    '<=',
    '1',
    '84.5',
    '1e99',
    '2027-03',
    '0000-01-01',
    'T24:00',
    "'",
    '\\',
    '$1',
    '%',
    '_',
    '&',
    '|',
    '!',
    '(',
    ')',
  ],
  ...['[', '{2}', '<->', '@', '.', ';--', 'ŉ', '㈱', '½', 'ʼ', '＊', '＼'],
];

async function isAnswered(query: Record<string, string>): Promise<void> {
  const search = new URLSearchParams(query).toString();
  expect([200, 400]).toContain((await site.admin.call('GET', `/api/items?${search}`)).status);
}

fuzz('any search reaches SQL as data, or is refused', 150, soup(PIECES, 8), (q) => isAnswered({ q }));

const filters = fc.oneof(
  fc.record({ sort: soup(['-', 'fields.', 'amount', 'subject', '"', "'", '?', '.', ','], 4) }),
  fc.record({
    since: fc.oneof(fc.constant('0001-01-01T00:00+14:00'), damaged('0001-01-01T00:00+14:00', ['0', '9', '-'])),
  }),
  fc.record({
    cursor: fc.jsonValue({ maxDepth: 1 }).map((value) => Buffer.from(JSON.stringify(value)).toString('base64url')),
    sort: fc.constantFrom('subject', '-fields.amount'),
  }),
);

fuzz('so does any order, period or cursor', 60, filters, isAnswered);
