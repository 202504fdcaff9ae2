import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import pg from 'pg';
import { freshDatabase, type FreshDatabase } from '../support/database.ts';
import { eventually, startProcess, type Process } from '../support/process.ts';

const COUNTER = {
  rows: [
    { event: 'onCreate', newState: 'Open', action: 'item.fields.count = 0' },
    { event: 'onChange', state: 'Open', action: 'item.fields.count += 1' },
    { name: 'Wake', event: 'onTimer', state: 'Open', at: 'item.fields.wake ?? null' },
  ],
};
const running: Process[] = [];
let database: FreshDatabase;

async function start(url = database.url): Promise<Process> {
  running.push(await startProcess({ ...database, url }));
  return running.at(-1)!;
}
async function setUp(node: Process): Promise<void> {
  await node.call('PUT', '/api/workflows/counter', COUNTER);
  await node.call('PUT', '/api/folders/counter', { workflow: 'counter' });
}
const create = async (node: Process, fields = {}): Promise<string> =>
  (await node.call('POST', '/api/folders/counter/items', { fields })).body.id;
const bump = (node: Process, id: string, headers = {}) => node.call('PATCH', `/api/items/${id}`, {}, headers);
const countOf = async (node: Process, id: string) => (await node.get(`/api/items/${id}`)).fields.count;
const times = <T>(length: number, make: (index: number) => Promise<T>) =>
  Promise.all(Array.from({ length }, (_, index) => make(index)));

beforeAll(async () => (database = await freshDatabase()));
afterAll(async () => {
  await Promise.all(running.map((node) => node.kill()));
  await database.remove();
});

test('kill -9 under load loses nothing acknowledged, and a repeat with the same key counts once', async () => {
  const doomed = await start();
  await setUp(doomed);
  const ids = await times(8, () => create(doomed));
  let acknowledged = 0;
  const done = await times(ids.length, async (writer) => {
    for (let count = 0; ; count++) {
      const answer = await bump(doomed, ids[writer], { 'idempotency-key': `${writer}-${count}` }).catch(() => null);
      if (!answer) return count;
      expect(answer.status).toBe(200);
      if (++acknowledged === 100) void doomed.kill();
    }
  });
  await doomed.kill();

  const node = await start();
  for (const [writer, id] of ids.entries()) {
    expect([done[writer], done[writer] + 1]).toContain(await countOf(node, id));
    await bump(node, id, { 'idempotency-key': `${writer}-${done[writer]}` });
    expect(await countOf(node, id)).toBe(done[writer] + 1);
  }
  expect(await node.get('/api/audit/verify')).toMatchObject({ ok: true });
  await node.kill();
});

/** A way to the database that can be cut. */
async function startLink(url: string) {
  const target = new URL(url);
  const sockets = new Set<Socket>();
  let isUp = true;
  const server = createServer((near) => {
    if (!isUp) return void near.resetAndDestroy();
    const far = connect(Number(target.port || 5432), target.hostname);
    for (const socket of [near, far]) sockets.add(socket.on('error', () => {}).setNoDelay());
    near.pipe(far).pipe(near);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return {
    url: Object.assign(new URL(url), { host: `127.0.0.1:${(server.address() as AddressInfo).port}` }).href,
    mend: () => (isUp = true),
    cut() {
      isUp = false;
      for (const socket of sockets) socket.destroy();
    },
  };
}

(process.env.TEST_DATABASE_URL ? describe : describe.skip)('two nodes on one database', () => {
  let nodes: Process[];
  let link: Awaited<ReturnType<typeof startLink>>;
  beforeAll(async () => {
    link = await startLink(database.url!);
    nodes = await Promise.all([start(), start(link.url)]);
    await setUp(nodes[0]);
  });

  test('lose no update of one item', async () => {
    const id = await create(nodes[0]);
    const answers = await times(60, (n) => bump(nodes[n % 2], id));
    expect(new Set(answers.map(({ body }) => body.version)).size).toBe(60);
    expect(await countOf(nodes[1], id)).toBe(60);
  });

  test.each([
    [{ 'if-match': '"1"' }, 1],
    [{ 'idempotency-key': 'shared' }, 10],
  ])('apply one of the writes that share %j', async (headers, successes) => {
    const id = await create(nodes[0]);
    const answers = await times(10, (n) => bump(nodes[n % 2], id, headers));
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(successes);
    expect(await countOf(nodes[0], id)).toBe(1);
  });

  test('fire each timer once', async () => {
    await times(30, (n) => create(nodes[n % 2], { wake: '2020-01-01' }));
    const woken = await eventually('all have fired', async () => {
      const { entries } = await nodes[0].get('/api/audit?limit=1000');
      const fired = entries.filter(({ event }) => event === 'onTimer').map(({ itemId }) => itemId);
      return new Set(fired).size === 30 && fired;
    });
    expect(woken).toHaveLength(30);
  });

  test('page the audit trail without a gap, where one commit overtakes another', async () => {
    const [early, late] = [await create(nodes[0]), await create(nodes[0])];
    const cursor = (await nodes[0].get(`/api/items/${late}/audit`)).entries[0].seq;
    const client = new pg.Client(database.url);
    await client.connect();
    const seen = (sql: string) => async () => {
      await client.query('select pg_stat_clear_snapshot()');
      return (await client.query(`select from pg_stat_activity where datname = current_database() and ${sql}`))
        .rowCount;
    };
    try {
      // Holds a commit after it has drawn its number.
      await client.query(`
        create function stall() returns trigger language plpgsql as
          $$ begin perform pg_advisory_xact_lock(7); return null; end $$;
        create trigger stall after insert on audit for each row when (new.chain = '${early}') execute function stall();
        select pg_advisory_lock(7)`);
      const overtaken = bump(nodes[0], early);
      await eventually('the commit stalls', seen(`wait_event = 'advisory'`));
      await bump(nodes[1], late);
      const page = nodes[1].get(`/api/audit?cursor=${cursor}`);
      await eventually('the reader waits', seen(`query like '%pg_locks%' and pid <> pg_backend_pid()`));
      await client.query('select pg_advisory_unlock(7)');
      await overtaken;
      expect((await page).entries.map(({ itemId }) => itemId)).toEqual([early, late]);
    } finally {
      await client.end();
    }
  });

  test('answer 503 without the database, and carry on when it returns', async () => {
    const id = await create(nodes[1]);
    link.cut();
    for (const answer of await Promise.all([bump(nodes[1], id), nodes[1].call('GET', '/healthz')])) {
      expect([answer.status, answer.body.code, answer.headers.get('retry-after')]).toEqual([503, 'unavailable', '1']);
    }
    expect((await bump(nodes[0], id)).status).toBe(200);
    link.mend();
    await eventually('it is back', async () => (await nodes[1].call('GET', '/healthz')).status === 200);
    expect((await bump(nodes[1], id)).body.fields.count).toBe(2);
  });
});
