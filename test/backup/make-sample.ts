// Writes this release's sample backup, with something in every table: npm run sample-backup
// It runs under jest for the sake of the test site. Its people and mail are made up.
import { randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { withDatabase } from '../../src/backup/location.ts';
import { checkBackup } from '../../src/backup/read.ts';
import { writeBackup } from '../../src/backup/write.ts';
import { createLog } from '../../src/runtime/log.ts';
import { Vault } from '../../src/runtime/crypto.ts';
import { VERSION } from '../../src/runtime/package.ts';
import { emptyFolder } from '../support/database.ts';
import { approvalTable, DOMAIN, startSite, uniqueKey, type Site } from '../support/site.ts';
import { ANN, FIELDS, FILES, MAILBOX_PASSWORD, MAX, PASSWORD, SAMPLES, SECRET } from './sample.ts';

async function setUp(site: Site, importRoot: string) {
  const { ok } = site.admin;
  await ok('PUT', '/api/scripts/shared', { source: '' });
  const lapse = { name: 'Lapse', event: 'onTimer', state: 'Pending', after: '3d', newState: 'Rejected' };
  await site.folder(approvalTable(`{ to: '${MAX}' }`, lapse), {}, 'claims');
  await site.folder(undefined, { schedules: [{ cron: '0 8 1 1 *', item: { subject: 'Clear out' } }] }, 'scans');
  await ok('PUT', '/api/lists/centres', { rows: [{ centre: '0420' }] });
  await ok('PUT', '/api/folders/scans/retention', { days: 3650 });
  await ok('PUT', '/api/suppressions/gone@example.com', {});
  const login = { user: 'payables', password: MAILBOX_PASSWORD };
  await ok('PUT', '/api/sources/payables', { host: 'imap.invalid', login, folder: 'claims', enabled: false });
  const observes = { as: ANN, events: ['item.moved'] };
  await ok('PUT', '/api/webhooks/erp', { url: 'https://erp.invalid/hook', observes });
  await mkdir(join(importRoot, 'in'));
  await writeFile(join(importRoot, 'in', 'scan.txt'), 'A scanned page');
  await ok('PUT', '/api/watches/scanner', { folder: 'scans', path: 'in', as: site.admin.email });

  await ok('PUT', `/api/users/${ANN}/password`, { password: PASSWORD });
  await site.client('').call('POST', '/api/sign-in/password', { email: ANN, password: PASSWORD });
  await site.client('').call('POST', '/api/sign-in/password', { email: MAX, password: 'not the right one' });
  await ok('POST', '/api/sign-in/server', {});
}

async function work(site: Site) {
  const { admin } = site;
  const attachments = Object.entries(FILES).map(([filename, content]) => ({ filename, content }));
  await site.deliver({ from: ANN, to: `claims@${DOMAIN}`, subject: 'Taxi', text: 'Please pay.', attachments });
  const [open] = (await admin.get('/api/items?folder=claims')).items;
  const [{ subject, messageId, replyTo, from }] = await site.mailTo(MAX);
  const claim = { subject: 'Hotel', fields: FIELDS };
  const lapsing = (await admin.call('POST', '/api/folders/claims/items', claim, uniqueKey())).body;
  await admin.ok('PUT', `/api/items/${lapsing.id}/hold`, { reason: 'A dispute' });
  const erased = await admin.submit('scans', { subject: 'Private' });
  await admin.ok('POST', `/api/items/${erased.id}/erase`, { reason: 'On request' });
  // The trail is indexed by full blocks.
  await Promise.all(Array.from({ length: 128 }, () => admin.submit('scans')));
  await site.wait('2m');
  await site.wait('2m');
  return { open: open.id, lapsing: lapsing.id, erased: erased.id, request: { subject, messageId, replyTo, from } };
}

/** What only an outside server, a fault or a running node would leave. */
async function addRareRows(db: any, at: Date) {
  const [hash, gone] = ['0'.repeat(64), randomUUID()];
  const sent = await db('outbox').orderBy('id', 'desc').first('id');
  const trouble = { kind: 'timer', cause: 'sample', detail: 'A script failed.', remedy: '{}', alerted: true };
  const rows = {
    identities: { email: MAX, issuer: 'https://id.invalid', subject: '1' },
    refresh_tokens: { first_hash: hash, sealed: new Vault(SECRET).seal('a refresh token'), leased_until: at },
    source_messages: { source: 'payables', fingerprint: hash },
    source_leftovers: { source: 'payables', uid: 2 ** 32 - 1, reason: 'tooLarge' },
    bounces: { id: randomUUID(), outbox_id: sent.id, failures: '[]', at },
    returned_mail: { inbox_id: (await db('inbox').first('id')).id, outbox_id: sent.id },
    signature_lines: { person: MAX, item_id: randomUUID(), line: 'Onwards', is_condition: false, at },
    item_keys: { key: hash, item_id: randomUUID() },
    key_turns: { key: hash, turn: 1, item_id: randomUUID() },
    family_events: { item_id: gone, event: JSON.stringify({ type: 'child', itemId: gone }), due_at: at },
    readings: { hash: (await db('item_bodies').first('hash')).hash, kind: 'invoice', value: null },
    incidents: { id: randomUUID(), ...trouble, status: 'dismissed', at },
    nodes: { id: randomUUID(), name: 'old-node', version: VERSION, duties: ['api'], started_at: at, seen_at: at },
  };
  await db('sources').insert({ name: 'payables' }).onConflict().ignore();
  for (const [table, row] of Object.entries(rows)) await db(table).insert(row);
}

test('a sample is made', async () => {
  const root = await emptyFolder();
  const site = await startSite({ BUCKSLIP_SECRET: SECRET, BUCKSLIP_IMPORT_ROOT: root.dataDir });
  try {
    const [{ token }] = [await site.user({}, ANN), await site.user({}, MAX)];
    await setUp(site, root.dataDir);
    const facts = { token, ...(await work(site)) };
    await site.server().close();
    const bytes = await withDatabase(site.database, createLog('error'), async (db) => {
      await addRareRows(db, new Date(site.now()));
      return writeBackup(db, site.now, buffer);
    });

    const { rows } = await checkBackup([bytes]);
    expect({ emptyTables: Object.keys(rows).filter((table) => rows[table] === 0) }).toEqual({ emptyTables: [] });
    await writeFile(new URL(`${VERSION}.backup`, SAMPLES), bytes);
    await writeFile(
      new URL(`${VERSION}.facts`, SAMPLES),
      `${JSON.stringify({ ...facts, now: site.now() }, null, 2)}\n`,
    );
  } finally {
    await Promise.all([site.close(), root.remove()]);
  }
});
