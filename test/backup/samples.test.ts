import { createReadStream, readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { restoreBackup } from '../../src/backup/restore.ts';
import { createLog } from '../../src/runtime/log.ts';
import { Vault } from '../../src/runtime/crypto.ts';
import { startServer } from '../../src/server/server.ts';
import { readSettings } from '../../src/server/settings.ts';
import { emptyFolder, freshDatabase, type FreshDatabase } from '../support/database.ts';
import { startSite, type Site } from '../support/site.ts';
import { ANN, FIELDS, FILES, MAILBOX_PASSWORD, MAX, PASSWORD, SAMPLES, SECRET } from './sample.ts';

const names = readdirSync(SAMPLES).filter((name) => name.endsWith('.backup'));

/** Written by the code of the first three migrations, which had no search, lists, lanes or sources. */
const EARLIEST = 'schema-003.backup';

// A release that cannot pass this with the samples of those before it must not be made.
describe.each(names)('the sample %s', (name) => {
  const file = new URL(name, SAMPLES);
  const facts = JSON.parse(readFileSync(new URL(name.replace(/backup$/, 'facts'), SAMPLES), 'utf8'));
  let target: FreshDatabase;
  let site: Site;
  /** What came of a first start without the site's mail settings. */
  let startedBare: string | undefined;

  beforeAll(async () => {
    target = await (process.env.TEST_DATABASE_URL ? freshDatabase() : emptyFolder());
    const options = { ...target, secret: SECRET, clock: () => facts.now, log: createLog('error') };
    expect((await restoreBackup(createReadStream(file), options)).leftOut).toEqual([]);
    const place = { DATABASE_URL: target.url!, BUCKSLIP_DATA: target.dataDir, BUCKSLIP_SECRET: SECRET };
    const bare = readSettings({ ...place, BUCKSLIP_PORT: '0', BUCKSLIP_SMTP_PORT: '0', BUCKSLIP_LOG_LEVEL: 'error' });
    startedBare = await startServer(bare, { onFatal: console.error }).then((server) => server.close(), String);
    site = await startSite(place);
    await site.wait(`${(facts.now - site.now()) / 1000}s`);
  });
  afterAll(async () => {
    await site?.close();
    await target.remove();
  });

  test('is known to be a real site, and to have sent its mail through a relay', () => {
    expect(startedBare).toContain('the site was real and would be a trial');
    // The earliest did not record which way its mail went.
    if (name !== EARLIEST) expect(startedBare).toContain('BUCKSLIP_SMTP_URL was set and would be unset');
  });

  test('has its items and files, for the tokens and passwords that it had', async () => {
    const ann = site.client(ANN, facts.token);
    const { attachments, ...item } = await ann.item(facts.open);
    expect(item).toMatchObject({ subject: 'Taxi', state: 'Pending' });
    expect(attachments.map(({ filename }) => filename)).toEqual(Object.keys(FILES));
    for (const { filename, hash } of attachments) {
      const { bytes } = await ann.call('GET', `/api/items/${item.id}/attachments/${hash}/${filename}`);
      expect(bytes.equals(FILES[filename])).toBe(true);
    }
    expect(JSON.stringify((await site.admin.item(facts.lapsing)).fields)).toBe(JSON.stringify(FIELDS));
    const signIn = await site.client('').call('POST', '/api/sign-in/password', { email: ANN, password: PASSWORD });
    expect(signIn.status).toBe(200);
  });

  test('finds old and new items by their words', async () => {
    const added = await site.admin.submit('scans', { subject: 'Another aerodrome' });
    await site.settle();
    const { items } = await site.admin.get('/api/items?q=aerodrome');
    expect(items.map(({ id }) => id).sort()).toEqual([facts.open, added.id].sort());
  });

  test('has its items on the lists of those who sent them, and of those who are asked', async () => {
    const max = await site.user({}, MAX);
    const lists = [await max.get('/api/items?waiting=me'), await max.get(`/api/items?createdBy=${ANN}`)];
    expect(lists.map(({ items }) => items.map(({ id }) => id))).toEqual([[facts.lapsing, facts.open], [facts.open]]);
  });

  if (name === EARLIEST) {
    test('sends what was queued, and sends again what had failed', async () => {
      await site.admin.ok('POST', `/api/outbox/${facts.failed}/resend`, { to: 'cy@example.com' });
      await site.wait('1h');
      expect(site.sink.messages.map(({ parsed }) => parsed.subject)).toEqual(['Misaddressed', 'Delayed']);
      expect((await site.mailTo('bob@example.com'))[0].attachments[0].content.toString()).toBe('12 EUR');
      expect((await site.admin.get(`/api/outbox?item=${facts.open}`)).messages).toMatchObject([{ status: 'sent' }]);
    });
  } else {
    test("can open a source's password", async () => {
      const { status: _status, name: _name, ...source } = await site.admin.get('/api/sources/payables');
      // To keep a hidden password, the server opens it and seals it again.
      await site.admin.ok('PUT', '/api/sources/payables', source);
      const [, , doc] = JSON.parse(/^\["source","payables".*/m.exec(gunzipSync(readFileSync(file)).toString())![0]);
      expect(new Vault(SECRET).open(JSON.parse(doc).login.password)).toBe(MAILBOX_PASSWORD);
    });
  }

  test('knows no node of the old site', async () => {
    await site.settle();
    expect((await site.admin.get('/api/nodes')).nodes).toHaveLength(1);
  });

  test('takes an answer to mail that the old site sent', async () => {
    await site.reply(facts.request, MAX, 'Approved');
    expect((await site.admin.item(facts.open)).state).toBe('Approved');
  });

  test('fires a timer that the old site set', async () => {
    expect((await site.admin.item(facts.lapsing)).state).toBe('Pending');
    await site.wait('3d');
    expect((await site.admin.item(facts.lapsing)).state).toBe('Rejected');
  });

  test('has a trail that verifies, with an erasure in it', async () => {
    expect((await site.admin.trail(facts.erased)).at(-1).event).toBe('erase');
    expect(await site.admin.get('/api/audit/verify')).toMatchObject({ ok: true, problems: [] });
  });
});
