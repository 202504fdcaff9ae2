// Version 0.1 recorded a changed field whole, twice, so a trail that it left can be far larger than its item.
import { NO_CONTENT, withChanges } from '../../src/audit/item-hashes.ts';
import { Sealer } from '../../src/audit/sealer.ts';
import { verifyAudit } from '../../src/audit/verify.ts';
import { jobForLongHistory } from '../../src/authoring/backtest/folder.ts';
import { scanItems } from '../../src/store/audit/scans.ts';
import { pageOfHistories } from '../../src/store/items/histories.ts';
import { freshDatabase } from '../support/database.ts';
import { commitEvent, open, SECRET } from './evidence.ts';

const body = 'lorem ipsum '.repeat(80_000);
let database, opened, db;
let edited: string;

/** Takes a field through these values, with entries as version 0.1 wrote them. */
async function oldTrail(values: unknown[], more = {}): Promise<string> {
  let id;
  for (const [index, doc] of values.entries()) {
    const changes = { fields: { doc: { from: values[index - 1], to: doc } } };
    id = await commitEvent(db, { id, subject: '', fields: { doc }, changes, withoutMac: true, ...more });
  }
  return id;
}

beforeAll(async () => {
  database = await freshDatabase();
  opened = await open(database);
  db = opened.knex;
  edited = await oldTrail(Array.from({ length: 6 }, (_, n) => ({ n, body })));
  await commitEvent(db, { id: edited, fields: { doc: { n: 6, body } } });
  for (let count = 0; count < 6; count++) await oldTrail([body, 'short']);
});

afterAll(async () => {
  await opened.close();
  await database.remove();
});

test('whole values and changes by path verify in one chain, and an answer counts in a large entry', async () => {
  const id = await oldTrail([body], { request: { id: 'r1', answers: [] } });
  const changes = { fields: { doc: { from: body, to: `${body}!` } } };
  await commitEvent(db, { id, fields: { doc: `${body}!` }, changes, answer: { choice: 'approve' }, withoutMac: true });
  expect(await verifyAudit(db, new Sealer(SECRET))).toMatchObject({ problems: [], entries: 21 });
});

test('small items that end with large entries are checked a few at a time', async () => {
  const pages = await Array.fromAsync(scanItems(db));
  expect(Math.max(...pages.map((items) => JSON.stringify(items).length))).toBeLessThan(5.5 * 2 ** 20);
  expect(pages.flat()).toHaveLength(Number((await db('items').count())[0].count));
});

test('a backtest reads a long trail apart, and keeps of it only what changed', async () => {
  const filter = { folder: 'claims', keys: null };
  const [long, ...others] = await pageOfHistories(db, filter);
  expect([long.item.id, 'links' in long, others]).toEqual([edited, false, []]);
  expect(await pageOfHistories(db, filter, edited)).toHaveLength(5);

  const { history }: any = await jobForLongHistory(db, long as any);
  expect(JSON.stringify(history.links).length).toBeLessThan(body.length + 10_000);
  let content = NO_CONTENT;
  const docs = history.links.map(
    ({ details }) => (content = withChanges(content, JSON.parse(details).changes)).fields.doc,
  );
  expect(docs).toEqual(Array.from({ length: 7 }, (_, n) => ({ n, body })));
});
