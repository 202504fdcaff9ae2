// Reads and writes in a large store. ITEMS (default 1,000,000) sets its size. It is filled by SQL, and indexed by the server.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { openClaims, singly } from './approvals.js';
import { withBuckslip } from './harness.js';
import { percentiles } from './meters.js';

const ITEMS = Number(process.env.ITEMS ?? 1_000_000);
const REQUESTS = 40;

const table = {
  final: ['Approved'],
  rows: [
    { event: 'onCreate', newState: 'Pending' },
    { event: 'onEnter', state: 'Pending', action: 'ask({ to: item.fields.approver })' },
    { event: 'onReceive', state: 'Pending', outcome: 'approve', newState: 'Approved' },
  ],
};

// Copies of one real item over a year, by 997 clerks for 40 approvers. One in fifty is open, and "few" made five.
// The oldest third is in a folder that has since been retired. The chains' hashes are not real.
const FILL = `
  WITH made AS (
    SELECT n, (lpad(to_hex(floor(date_part('epoch', at) * 1000)::bigint), 12, '0') || '70008' || left(md5(n::text), 15))::uuid AS id,
      at, n % 50 = 0 AS open, CASE WHEN n % 50 = 0 THEN 'Pending' ELSE 'Approved' END AS state,
      CASE WHEN n < $1 / 3 THEN 'retired' ELSE 'claims' || n % 7 END AS folder, 'boss' || n / 50 % 40 || '@example.com' AS boss,
      CASE WHEN n % ($1 / 5) = 1 THEN 'few' ELSE 'clerk' || n % 997 END || '@example.com' AS clerk,
      concat_ws(' ', 'Claim', n, (ARRAY['hotel', 'taxi', 'train', 'lunch'])[n % 4 + 1], CASE WHEN n % 101 = 0 THEN 'conference' END,
        CASE WHEN n % ($1 / 10) = 7 THEN 'zeppelin' END, CASE WHEN n < $1 / 3 THEN 'legacy' END) AS subject
    FROM generate_series(1, $1::int) n, LATERAL (SELECT now() - interval '366 days' + n * interval '365 days' / $1 AS at) t
  ), stored AS (
    INSERT INTO items (id, folder, state, open, deleted, created_at, state_since, audience, lists, audit_length, audit_hash, doc)
    SELECT id, folder, state, open, false, at, at, ARRAY[clerk, 'folder:' || folder, boss],
      ARRAY['by ' || clerk, 'folder:' || folder, boss] || CASE WHEN open THEN ARRAY['awaits ' || boss] END, 2, '',
      (SELECT doc::jsonb FROM items) || jsonb_build_object('id', id, 'folder', folder, 'state', state, 'open', open,
        'subject', subject, 'createdBy', clerk, 'createdAt', at, 'asked', ARRAY[boss],
        'fields', jsonb_build_object('amount', n % 9973, 'approver', boss))
    FROM made)
  INSERT INTO audit (at, chain, item_id, position, folder, event, actor, result, details, details_hash, hash)
  SELECT at, id, id, position, folder, (ARRAY['onCreate', 'onReceive'])[position], (ARRAY[clerk, boss])[position],
    CASE WHEN n % 5000 = 0 THEN 'failed' ELSE 'applied' END, '{}', md5(n::text), md5(n::text)
  FROM made, generate_series(1, 2) position ORDER BY n, position`;

const daysAgo = (days) => new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10);

const readsOf = (id) => ({
  inbox: ['boss7', '/api/items?waiting=me'],
  submissions: ['clerk7', '/api/items?createdBy=me'],
  item: ['all', `/api/items/${id}`],
  'list, reads 5': ['few', '/api/items'],
  'list, reads all': ['all', '/api/items'],
  'list, reads an old folder': ['archivist', '/api/items'],
  folder: ['all', '/api/items?folder=claims3'],
  state: ['all', '/api/items?state=Pending'],
  'open, reads 2.5%': ['boss7', '/api/items?open=true'],
  'a week': ['all', `/api/items?since=${daysAgo(200)}&until=${daysAgo(193)}`],
  'before last month': ['all', `/api/items?until=${daysAgo(30)}`],
  'rare word': ['all', '/api/items?q=zeppelin'],
  'word in 1%': ['all', '/api/items?q=conference'],
  'common word': ['all', '/api/items?q=claim'],
  'common word, reads 5': ['few', '/api/items?q=claim'],
  'common and rare': ['all', '/api/items?q=claim+zepp*'],
  'word in an old third': ['all', '/api/items?q=legacy'],
  'rare range': ['all', '/api/items?q=amount:9970..'],
  'sorted inbox': ['boss7', '/api/items?waiting=me&sort=-amount'],
  'audit, reads all': ['all', '/api/audit'],
  'audit, reads 5': ['few', '/api/audit'],
  'audit, reads 0.1%': ['clerk7', '/api/audit'],
  'audit by folder': ['all', '/api/audit?folder=claims3'],
  'audit by actor': ['all', '/api/audit?actor=clerk7@example.com'],
  'audit by result': ['all', '/api/audit?result=failed'],
  'audit since': ['all', `/api/audit?since=${daysAgo(100)}`],
  'stats, reads all': ['all', '/api/stats'],
  'stats, reads 0.1%': ['clerk7', '/api/stats'],
});

async function fill({ call, folder, sql, kill, start }) {
  for (let n = 0; n < 7; n++) await folder(`claims${n}`, table, { readers: ['role:all'] });
  await folder('retired', table, { readers: ['role:all', 'role:archivist'] });
  const { id } = await call('POST', '/api/folders/claims0/items', { fields: { approver: 'boss0@example.com' } });
  // Today's entries are not to share an audit block with last year's, as they never would in a real store.
  await sql('ALTER TABLE audit ALTER seq RESTART 1024');
  // A running server would complain of so long a write to the audit trail.
  await kill();
  await sql(FILL, [ITEMS]);
  await start();
  while ((await sql('SELECT FROM search_progress WHERE seq < (SELECT max(seq) FROM audit)')).length) await sleep(200);
  await sql('VACUUM ANALYZE');
  await sql('CHECKPOINT');
  return id;
}

async function timeReads(server, reads) {
  const figures = {};
  for (const [name, [who, path]] of Object.entries(reads)) {
    const token = await server.tokenOf(`${who}@example.com`, [who]);
    const times = [];
    for (let n = 0; n < REQUESTS; n++) {
      const start = performance.now();
      const { items, entries, states } = await server.call('GET', path, undefined, token);
      times.push(Math.round(performance.now() - start));
      assert.notEqual((items ?? entries ?? states)?.length, 0, `${name} found nothing`);
    }
    figures[name] = percentiles(times, ['p50', 'p95']);
  }
  console.table(figures);
}

const write = async (server) => singly(server, await openClaims(server), 64);

/** It prints the milliseconds of each kind of read, and gives the figures of the approval workload in that store. */
async function million() {
  const full = await withBuckslip({}, async (server) => {
    await timeReads(server, readsOf(await fill(server)));
    return write(server);
  });
  const empty = await withBuckslip({}, write);
  return { ...full, '% of an empty store': (100 * full.perSecond) / empty.perSecond };
}

export const lists = { million };
