// One server with a capped heap meets each stated limit from both sides, and then more than it can take.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { connect } from 'node:net';
import { gzipSync } from 'node:zlib';
import { ADMIN_TOKEN, DOMAIN, IS_LONG_RUN, longTest, Node, times } from '../faults/rig/node.ts';
import { freshDatabase, type FreshDatabase } from '../support/database.ts';
import { eventually } from '../support/process.ts';
import { limitsFor, MB, prepare, rawMail } from './cases.ts';

const MESSAGE_BYTES = (IS_LONG_RUN ? 50 : 3) * MB;
const HEAP_MB = 512;
/** Of the whole process, with the embedded database and every thread. */
const MAX_MEGABYTES = 2048;
const ITEMS = '/api/folders/store/items';

let database: FreshDatabase;
let node: Node;

beforeAll(async () => {
  database = await freshDatabase();
  const settings = { BUCKSLIP_DATA: database.dataDir, BUCKSLIP_MAX_MESSAGE: `${MESSAGE_BYTES / MB}MB` };
  node = new Node({ ...settings, DATABASE_URL: database.url ?? '' }, [`--max-old-space-size=${HEAP_MB}`]);
  await prepare(await node.start());
});

afterEach(() => {
  if (!node.isRunning) throw new Error(`The server has ended: ${node.log}`);
  if (process.platform === 'linux') expect(node.peakMegabytes()).toBeLessThan(MAX_MEGABYTES);
});

afterAll(async () => {
  await node.stop();
  await database.remove();
});

const limits = limitsFor(MESSAGE_BYTES).filter(({ isHeavy }) => IS_LONG_RUN || !isHeavy);

test.each(limits)(
  '$name: $most works, and more is $beyond',
  async ({ most, beyond, attempt }) => {
    expect([await attempt(node, most), await attempt(node, most + 1)]).toEqual(['works', beyond]);
  },
  60_000,
);

test.each([
  ['empty objects', '{},'],
  ['numbers', '0,'],
  ['brackets', '['],
])('fields of %s that fill the largest body are refused', async (_, piece) => {
  const body = `{"fields":{"a":[${piece.repeat((MESSAGE_BYTES * 1.3 + MB / 2) / piece.length)}0]}}`;
  expect((await node.call('POST', ITEMS, body)).body).toMatchObject({
    status: 413,
    detail: expect.stringContaining('values'),
  });
});

longTest.each([
  ['elements', '<a/>'],
  ['entities', '&lt;'],
])('a mail set of XML %s that fill the largest body is refused', async (what, piece) => {
  const body = `<set>${piece.repeat((MESSAGE_BYTES * 1.3) / piece.length)}</set>`;
  expect((await node.call('POST', '/api/outbox', body)).body).toMatchObject({
    status: 413,
    detail: expect.stringContaining(what),
  });
});

test('a packed body counts at its unpacked size', async () => {
  const packed = gzipSync('{}'.padEnd(2 * MESSAGE_BYTES));
  expect((await node.call('POST', ITEMS, packed, { 'content-encoding': 'gzip' })).status).toBe(413);
});

describe('small requests about large items', () => {
  const body = 'lorem ipsum '.repeat(80_000);
  const TABLE = {
    rows: [
      { event: 'onCreate', newState: 'Open' },
      {
        name: 'Tell',
        event: 'onChange',
        state: 'Open',
        manual: true,
        action: "mail({ to: 'ann@example.com', subject: event.comment, text: item.fields.doc.body, delay: '1w' })",
      },
      { event: 'onChange', state: 'Open', action: 'if (item.fields.doc?.n === 3) item.fields.doc.seen = true' },
    ],
  };
  const large = (folder = 'store', item: object = { fields: { doc: { n: -1, body } } }) =>
    node.ok('POST', `/api/folders/${folder}/items`, item).then(({ id }) => id as string);
  const patches = (id: string, length: number) =>
    Array.from({ length }, (_, n) => ({ op: 'change', id, fields: { doc: { n } } }));
  const batch = (operations: object[], headers = {}, query = '') =>
    node.call('POST', `/api/batch${query}`, { operations }, headers);
  const versionOf = async (id: string) => (await node.ok('GET', `/api/items/${id}`)).version;
  const download = (path: string, init = {}) =>
    fetch(`http://127.0.0.1:${node.port}${path}`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` }, ...init });
  async function backtest(folder: string, table: object): Promise<any[]> {
    const answer = await download(`/api/folders/${folder}/backtest`, {
      method: 'POST',
      body: JSON.stringify({ table }),
    });
    return (await answer.text())
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  }
  /** The first page must end early, and the pages together must hold everything. */
  async function inPages(path: string, key: string): Promise<any[]> {
    const first = await node.call('GET', `${path}?limit=1000`);
    expect([first.text.length < 11 * MB, first.body.next]).toEqual([true, expect.any(String)]);
    return node.all(`${path}?`, key);
  }

  test('patches inside a large field are recorded by path, and verify and replay', async () => {
    await node.folder('patched', TABLE);
    const id = await large('patched');
    expect((await batch(patches(id, 5))).status).toBe(200);
    const entries = await node.all(`/api/items/${id}/audit?`, 'entries');
    expect(entries[4]).toMatchObject({
      ownChanges: { fields: { doc: { within: { n: { from: 2, to: 3 } } } } },
      changes: { fields: { doc: { within: { n: { from: 2, to: 3 }, seen: { to: true } } } } },
    });
    expect(JSON.stringify(entries.slice(1)).length).toBeLessThan(10_000);
    expect(await node.ok('GET', '/api/audit/verify')).toMatchObject({ ok: true });
    const { receipt } = await node.ok('GET', `/api/items/${id}/receipt`);
    expect(Object.values<any>(receipt.contents).map(({ fields }) => fields.doc.n)).toEqual([-1, 4]);
    expect((await backtest('patched', TABLE)).at(-1)).toMatchObject({ same: 1, events: 6 });
    const { rows } = TABLE;
    expect((await backtest('patched', { rows: rows.with(2, { ...rows[2], action: ';' }) })).at(-1).different).toBe(1);
  });

  test.each([
    ['a write', ''],
    ['a dry run', '?dryRun=true'],
  ])('%s of a batch that repeats a large item too often is refused whole', async (_, query) => {
    const id = await large();
    expect((await batch(patches(id, 200), {}, query)).body).toMatchObject({
      status: 413,
      detail: expect.stringContaining('Nothing was written'),
    });
    expect(await versionOf(id)).toBe(1);
  });

  test('items that are too large for one batch can be edited side by side, and are migrated in pages', async () => {
    await node.folder('long', TABLE);
    const ids = await times(13, () => large('long', { text: 'x'.repeat(3 * MB) }));
    expect((await batch(ids.map((id) => ({ op: 'change', id, subject: 'New' })))).status).toBe(413);
    const edited = await times(16, (n) => node.ok('PATCH', `/api/items/${ids[n % 13]}`, { subject: `Edit ${n}` }));
    expect(edited.map(({ version }) => version).sort()).toEqual([...Array(13).fill(2), 3, 3, 3]);

    await node.ok('PUT', '/api/workflows/long', { ...TABLE, description: 'The second version' });
    const planned = [];
    for (let cursor; cursor !== null;) {
      const page = await node.ok('POST', '/api/workflows/long/migrations', { folder: 'long', cursor });
      planned.push(...page.items.map(({ id }) => id));
      cursor = page.next;
    }
    expect(planned).toEqual(ids.toSorted());
  });

  test('a large answer is given whole, and is kept abridged for a repeat', async () => {
    const id = await large();
    const operations = [...patches(id, 5), { op: 'delete', id: randomUUID() }];
    const send = async () => (await batch(operations, { 'idempotency-key': 'large' })).body.results;
    expect((await send())[4].item).toMatchObject({ version: 6, fields: { doc: { n: 4, body } } });
    expect((await send()).slice(4)).toEqual([
      { status: 200, item: { id, folder: 'store', state: null, open: true, version: 6, abridged: true } },
      { status: 404, title: 'Not Found', code: 'not_found', detail: 'There is no such item.', abridged: true },
    ]);
    expect(await versionOf(id)).toBe(6);
  });

  test('a thread of large mail comes in pages', async () => {
    await node.folder('told', TABLE);
    const id = await large('told');
    await batch(Array.from({ length: 10 }, (_, n) => ({ op: 'transition', id, name: 'Tell', comment: `Mail ${n}` })));
    const subjects = (await inPages(`/api/items/${id}/messages`, 'messages')).map(({ subject }) => subject);
    expect(subjects).toEqual(Array.from({ length: 10 }, (_, n) => `Mail ${n}`));
  });

  test('the versions of a file with large fields come in pages, also from a long list of files', async () => {
    const file = (filename: string, text: string) => ({ filename, base64: btoa(text) });
    const others = Array.from({ length: 3 }, (_, n) => file(`${n}.txt`, 'other'));
    const id = await large('store', { attachments: [...others, { ...file('a.txt', '1'), fields: { body } }] });
    let { url } = (await node.ok('GET', `/api/items/${id}`)).attachments[3];
    for (let version = 2; version <= 10; version++) {
      const item = await node.ok('POST', `${url}/versions`, { attachments: [file('a.txt', `${version}`)] });
      ({ url } = item.attachments[3]);
    }
    const versions = await inPages(`${url}/versions`, 'versions');
    expect(versions.map(({ version }) => version)).toEqual([10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
  });

  describe('with a trail of entries that each hold a field twice', () => {
    let id: string;
    const rewrite = async (count: number) => {
      for (let n = 0; n < count; n++) {
        await node.ok('PATCH', `/api/items/${id}`, { fields: { doc: randomUUID().repeat(28_000) } });
      }
    };
    beforeAll(async () => {
      await node.folder('rewritten', TABLE);
      id = await large('rewritten');
      await rewrite(6);
    });

    test.each([
      ['audit', 'entries'],
      ['explanation', 'events'],
    ])('the route %s gives it in pages', async (route, key) => {
      const entries = await inPages(`/api/items/${id}/${route}`, key);
      expect(entries.map(({ position }) => position)).toEqual([1, 2, 3, 4, 5, 6, 7]);
    });

    test('it is exported, replayed and put in a receipt', async () => {
      const exported = await (await download(`/api/audit/export?item=${id}&format=jsonl`)).text();
      expect(exported.trim().split('\n')).toHaveLength(7);
      expect((await backtest('rewritten', TABLE)).at(-1)).toMatchObject({ same: 1, events: 7 });
      expect((await node.ok('GET', `/api/items/${id}/receipt`)).receipt.entries).toHaveLength(7);
    });

    longTest(
      'past their limits, a receipt and a backtest say so, and the trail still verifies',
      async () => {
        await rewrite(50);
        expect((await node.call('GET', `/api/items/${id}/receipt`)).body).toMatchObject({ code: 'too_large' });
        expect(await backtest('rewritten', TABLE)).toContainEqual(
          expect.objectContaining({ type: 'skipped', item: id }),
        );
        expect(await node.ok('GET', '/api/audit/verify')).toMatchObject({ ok: true });
      },
      120_000,
    );
  });
});

describe('under overload', () => {
  const body = Buffer.from('{}'.padEnd(MESSAGE_BYTES));
  const flood = Math.ceil(((IS_LONG_RUN ? 3000 : 260) * MB) / MESSAGE_BYTES);

  /** Sends all but the last byte, and gives a function that sends that. */
  async function stalledUpload() {
    const headers = { authorization: `Bearer ${ADMIN_TOKEN}`, 'content-length': body.length };
    const upload = request({ host: '127.0.0.1', port: node.port, method: 'POST', path: ITEMS, headers });
    const answer = once(upload, 'response');
    await new Promise((sent) => upload.write(body.subarray(0, -1), sent));
    return async () => {
      upload.end(' ');
      const [{ statusCode }] = await answer;
      upload.destroy();
      return statusCode;
    };
  }

  test('uploads that find no room get 429, small writes go on, and the room comes back', async () => {
    const finishers = [];
    for (let sent = 0; sent < flood; sent++) finishers.push(await stalledUpload());
    // The server may not have read all that was sent, and each try may crowd out another.
    const refusal = await eventually('there is no room', async () => {
      finishers.push(await stalledUpload());
      return node.call('POST', ITEMS, body).then((answer) => (answer.status === 201 ? undefined : answer));
    });
    expect([refusal.body.code, refusal.headers.get('retry-after')]).toEqual(['overloaded', '1']);
    expect((await node.call('POST', ITEMS, {})).status).toBe(201);
    const statuses = await Promise.all(finishers.map((finish) => finish()));
    expect([...new Set([...statuses, 429])].sort()).toEqual([201, 429]);
    expect((await node.call('POST', ITEMS, body)).status).toBe(201);
  });

  longTest('batches past 20,000 waiting events get 429, and exactly the others are stored', async () => {
    await node.ok('PUT', '/api/folders/flooded', {});
    const batch = { operations: Array(1000).fill({ op: 'create', folder: 'flooded' }) };
    const statuses = await times(60, async () => (await node.call('POST', '/api/batch', batch)).status);
    expect([...new Set(statuses)].sort()).toEqual([200, 429]);
    const stored = await node.all('/api/items?folder=flooded', 'items');
    expect(stored.length).toBe(1000 * statuses.filter((status) => status === 200).length);
  });

  longTest(
    'large mail that finds no room is deferred, and all that got 250 becomes items',
    async () => {
      await node.ok('PUT', '/api/folders/mailed', {});
      const codes = await times(40, () => node.deliver('ann@example.com', `mailed@${DOMAIN}`, rawMail(10 * MB)));
      expect([...new Set(codes)].sort()).toEqual([250, 452]);
      const count = async () => (await node.all('/api/items?folder=mailed', 'items')).length;
      const taken = codes.filter((code) => code === 250).length;
      for (let seen = 0; seen < taken; seen++) await eventually('one more is read', async () => (await count()) > seen);
      expect(await count()).toBe(taken);
    },
    600_000,
  );

  longTest('SMTP connections past 500 get 421, and idle HTTP connections keep nobody out', async () => {
    const open = (port: number) => connect(port, '127.0.0.1').on('error', () => {});
    const sockets = [];
    const greet = async () =>
      String((await once(sockets[sockets.push(open(node.smtpPort)) - 1], 'data'))[0]).slice(0, 3);
    const greetings = [...(await times(250, greet)), ...(await times(250, greet)), await greet()];
    expect([new Set(greetings.slice(0, 500)), greetings[500]]).toEqual([new Set(['220']), '421']);
    for (let count = 0; count < 2000; count++) await once(sockets[sockets.push(open(node.port)) - 1], 'connect');
    expect((await node.call('POST', ITEMS, {})).status).toBe(201);
    for (const socket of sockets) socket.destroy();
    const deliver = () => node.deliver('ann@example.com', `store@${DOMAIN}`, rawMail(100));
    await eventually('mail is taken again', async () => (await deliver()) === 250);
  });
});
