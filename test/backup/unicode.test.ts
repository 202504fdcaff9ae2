// Release 0.1.0 kept a Unicode domain as it was typed. It wrote this backup, of made-up people at bücher.example.
import { createPublicKey } from 'node:crypto';
import { createReadStream, readFileSync } from 'node:fs';
import { checkReceipt, unpackReceipt } from '../../src/audit/receipt.ts';
import { withDatabase } from '../../src/backup/location.ts';
import { restoreBackup } from '../../src/backup/restore.ts';
import { createLog } from '../../src/runtime/log.ts';
import { emptyFolder, freshDatabase, type FreshDatabase } from '../support/database.ts';
import { approvalTable, DOMAIN, startSite, type Client, type Site } from '../support/site.ts';
import { PASSWORD, SECRET } from './sample.ts';

const facts = JSON.parse(readFileSync(new URL('unicode/0.1.0.facts', import.meta.url), 'utf8'));
const typed = (name: string) => `${name}@bücher.example`;
const normal = (name: string) => `${name}@xn--bcher-kva.example`;

let target: FreshDatabase;
let site: Site;
let tablesWithUnicode: string[];
let max: Client, jo: Client, ida: Client, bob: Client;

const account = (email: string) => site.admin.get(`/api/users/${email}`);
const ids = async (who: Client, query: string) => (await who.get(`/api/items?${query}`)).items.map(({ id }) => id);
const signIn = async (email: string, password: string) =>
  (await site.client('').call('POST', '/api/sign-in/password', { email, password })).status;

async function findUnicode(db): Promise<string[]> {
  const tables = await db('pg_tables').where({ schemaname: 'public' }).orderBy('tablename').pluck('tablename');
  const found: string[] = [];
  for (const table of tables) if (await db({ t: table }).whereRaw(`t::text ~ '@bücher'`).first()) found.push(table);
  return found;
}

beforeAll(async () => {
  target = await (process.env.TEST_DATABASE_URL ? freshDatabase() : emptyFolder());
  const log = createLog('error');
  const backup = createReadStream(new URL('unicode/0.1.0.backup', import.meta.url));
  await restoreBackup(backup, { ...target, secret: SECRET, clock: () => facts.now, log });
  tablesWithUnicode = await withDatabase(target, log, findUnicode);
  site = await startSite({
    DATABASE_URL: target.url!,
    BUCKSLIP_DATA: target.dataDir,
    BUCKSLIP_SECRET: SECRET,
    BUCKSLIP_PRIVILEGED_AUTHORS: typed('ida'),
  });
  await site.wait(`${(facts.now - site.now()) / 1000}s`);
  const as = (name: string, token = name) => site.client(normal(name), facts.tokens[token]);
  [max, jo, ida, bob] = [as('max'), as('jo', 'joUnicode'), as('ida'), site.client('bob@example.com', facts.tokens.bob)];
});
afterAll(async () => {
  await site?.close();
  await target.remove();
});

test('the Unicode spelling is left only in what is sealed, kept answers, reports and fields', () => {
  expect(tablesWithUnicode).toEqual(['audit', 'idempotency', 'incidents', 'items', 'site', 'workflows']);
});

test('an account keeps its password, tokens, items and rights, under either spelling', async () => {
  expect(await max.get('/api/me')).toMatchObject({ email: normal('max') });
  expect([await signIn(typed('max'), PASSWORD), await signIn(normal('max'), PASSWORD)]).toEqual([200, 200]);
  expect(await account(typed('ida'))).toMatchObject({ email: normal('ida'), manager: normal('max'), aliases: [] });
  expect(await ids(max, 'waiting=me')).toEqual([facts.open]);
  expect(await ids(max, 'createdBy=me')).toEqual([facts.twoSeats]);
  expect(await ids(ida, 'folder=claims')).toHaveLength(5);
  expect((await ida.submit('host')).state).toBe('Open');
  expect((await site.admin.get('/api/webhooks/erp')).observes.as).toBe(normal('ida'));
  expect((await site.admin.get('/api/suppressions')).suppressions).toMatchObject([{ address: normal('gone') }]);
});

test('people, items and entries are found by either spelling, and fields stay as they were written', async () => {
  for (const address of [typed('max'), normal('max')]) {
    expect((await site.admin.get(`/api/users?q=${address}`)).users).toMatchObject([{ name: 'Max' }]);
    expect(await ids(site.admin, `q=from:${address}`)).toEqual([facts.twoSeats]);
    const { entries } = await site.admin.get(`/api/audit?event=onCreate&actor=${address}`);
    expect(entries).toMatchObject([{ itemId: facts.twoSeats, actor: typed('max') }]);
  }
  expect((await jo.item(facts.open)).fields.to).toEqual([typed('max')]);
});

test('two accounts of one mailbox become one, and no token gains a role', async () => {
  expect(await account(typed('jo'))).toMatchObject({
    name: 'Jo',
    roles: ['staff', 'finance'],
    aliases: ['jo@example.com'],
    properties: { desk: 1, floor: 2 },
    delegate: null,
  });
  expect(await ids(jo, 'folder=other')).toHaveLength(2);
  expect((await site.client('', facts.tokens.joPunycode).call('GET', '/api/me')).status).toBe(401);
  expect([await signIn(normal('jo'), PASSWORD), await signIn(normal('jo'), `${PASSWORD} two`)]).toEqual([200, 401]);
});

test('a deactivated account gives its twin nothing', async () => {
  expect(await site.client('', facts.tokens.eve).get('/api/me')).toMatchObject({ roles: ['staff'] });
  expect(await account(typed('eve'))).toMatchObject({ active: true, aliases: [] });
});

test('the administrator is told of everything that became one', async () => {
  const { incidents } = await site.admin.get('/api/incidents');
  expect(incidents.reverse().map(({ kind, itemId, detail }) => [kind, itemId, detail])).toEqual(
    [
      [null, `The account ${normal('ida')} had the alias ${typed('info')}`],
      [null, 'the roles staff, finance'],
      [null, `${normal('eve')} and ${typed('eve')} were one mailbox`],
      [null, `The folder claims had the alias ${typed('shared')}`],
      [facts.twoSeats, `took ${normal('jo')} for two people`],
      [facts.own, `took ${normal('jo')} for two people`],
    ].map(([itemId, words]) => ['address', itemId, expect.stringContaining(words)]),
  );
  expect((await site.admin.get('/api/folders/claims')).aliases).toEqual([normal('claims')]);
  expect((await site.mailTo(site.admin.email)).at(-1).text).toContain('were one mailbox');
});

test('a backtest replays the old entries as they went', async () => {
  const table = approvalTable('{ to: item.fields.to, policy: item.fields.policy }');
  const { bytes } = await site.admin.call('POST', '/api/folders/claims/backtest', { table });
  expect(bytes.toString()).toContain('"same":');
  for (const id of [facts.open, facts.decided, facts.half]) expect(bytes.toString()).not.toContain(id);
});

test('open requests can be answered, by mail to the old site too, and once by each person', async () => {
  await site.reply(facts.request, normal('max'), 'Approved');
  expect((await jo.item(facts.open)).state).toBe('Approved');
  expect((await max.call('POST', `/api/items/${facts.half}/answers`, { choice: 'approve' })).status).toBe(409);
  expect((await ida.answer(facts.half, 'approve')).state).toBe('Approved');
});

test('one answer does not fill two old seats, and an old seat does not let a claimant answer', async () => {
  expect((await jo.answer(facts.twoSeats, 'approve')).state).toBe('Pending');
  expect((await bob.answer(facts.twoSeats, 'approve')).state).toBe('Approved');
  expect((await jo.call('POST', `/api/items/${facts.own}/answers`, { choice: 'approve' })).status).toBe(403);
});

test('new mail in either spelling is from the one person', async () => {
  const folder = await site.folder(approvalTable(`{ to: ['${typed('jo')}', '${bob.email}'], policy: 'any' }`));
  for (const from of ['Jo@BÜCHER.example', normal('jo')]) {
    const verdict = 'Authentication-Results: mx.example.com; dmarc=pass header.from=xn--bcher-kva.example';
    await site.deliverRaw(
      normal('jo'),
      `${folder}@${DOMAIN}`,
      `${verdict}\r\nFrom: ${from}\r\nSubject: ${from}\r\n\r\nx`,
    );
  }
  const own = { createdBy: normal('jo'), request: { pending: [bob.email] } };
  expect((await jo.get(`/api/items?folder=${folder}`)).items).toMatchObject([own, own]);
});

test('the trail, an old receipt and a new one verify', async () => {
  await site.wait('2m');
  expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true, problems: [] });
  const key = createPublicKey((await site.admin.get('/api/audit/key')).publicKey);
  const fresh = await site.admin.call('GET', `/api/items/${facts.half}/receipt`);
  for (const bytes of [Buffer.from(facts.receipt), fresh.bytes]) {
    expect((await checkReceipt(unpackReceipt(bytes, key), key)).workflows).toMatchObject([{ name: 'claims' }]);
  }
});
