import { readFileSync } from 'node:fs';
import { type Site, startSite } from '../support/site.ts';
import { blocksOf, checkClaims, claimsOf } from './pages.ts';

const PAGE = 'docs/processes.md';
const [choices, waitsForAll, connection, takesResult, scheduled] = blocksOf(PAGE, 'json').map(({ code }) =>
  JSON.parse(code),
);
const row = (more: object) => ({ event: 'onCreate', newState: 'Paid', ...more });

let site: Site;
beforeAll(async () => {
  site = await startSite();
  await site.user({ roles: ['support'] });
  await site.admin.ok('PUT', '/api/lists/approvers', Buffer.from(blocksOf(PAGE, 'csv')[0].code));
  await site.folder(undefined, {}, 'tasks');
  await site.admin.submit(await site.folder({ rows: [row({})] }, {}, 'payables'), {
    fields: { vat: 'DE123456789', number: 'R-1' },
  });
  // No folder's call is ever sent to it, since dry runs commit nothing.
  await site.admin.ok('PUT', '/api/connections/ledger', connection);
});
afterAll(() => site.close());

async function play(action: string[]) {
  await site.admin.ok('PUT', '/api/workflows/payables', {
    keys: [['vat', 'number']],
    read: ['text', 'invoice'],
    rows: [row({ action })],
  });
  const attachments = [{ filename: 'a.xml', base64: readFileSync('workflows/setup/invoice.xml', 'base64') }];
  const { trace, problem } = await site.admin.ok('POST', '/api/folders/payables/items?dryRun=true', { attachments });
  return { ...trace, reason: problem?.detail };
}

test.each(claimsOf(PAGE))('the action at $place', ({ lines }) => checkClaims(lines, play));

test('the rows, the field and the schedule are accepted', async () => {
  const rows = [
    row({ newState: 'Waiting' }),
    waitsForAll,
    { event: 'onTimer', state: 'Ready', after: '1d', newState: 'Posting' },
    takesResult,
  ];
  expect(
    (
      await site.admin.ok('PUT', '/api/workflows/stock', {
        fields: { properties: { centre: choices, entry: {} } },
        rows,
      })
    ).warnings,
  ).toEqual([]);
  expect(await site.admin.ok('PUT', '/api/folders/stock', scheduled)).toMatchObject(scheduled);
});
