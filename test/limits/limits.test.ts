// One server with a capped heap meets each stated limit from both sides, and then more than it can take.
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
const MOST_MEGABYTES = 2048;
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
  if (process.platform === 'linux') expect(node.peakMegabytes()).toBeLessThan(MOST_MEGABYTES);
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
