// What a node does when its database, or its neighbour, misbehaves.
import pg from 'pg';
import { runOnServer } from '../support/database.ts';
import { eventually } from '../support/process.ts';
import { startSink, type Sink } from '../support/smtp-sink.ts';
import { makeDisk, type Disk } from './rig/disk.ts';
import { startLink, type Link } from './rig/link.ts';
import { longTest, Node, times } from './rig/node.ts';
import { describeWithPostgres, startPostgres, type Postgres } from './rig/postgres.ts';

const COUNTER = {
  rows: [
    { event: 'onCreate', newState: 'Open', action: 'item.fields.count = 0' },
    { event: 'onChange', state: 'Open', action: 'item.fields.count += 1' },
  ],
};

const HOUR_MS = 3_600_000;
const TIMED = { rows: [COUNTER.rows[0], { ...COUNTER.rows[1], event: 'onTimer', after: '1h' }] };

const create = async (node: Node): Promise<string> => (await node.ok('POST', '/api/folders/counter/items', {})).id;
const bump = (node: Node, id: string, key: string) =>
  node.call('PATCH', `/api/items/${id}`, {}, { 'idempotency-key': key });

async function secondsFor(work: Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work;
  return (performance.now() - start) / 1000;
}

describeWithPostgres('nodes on one server', () => {
  let [disk, postgres, link, sink]: [Disk?, Postgres?, Link?, Sink?] = [];
  let [direct, linked]: Node[] = [];
  let locker: pg.Client;

  const isWaitingForLock = async () => (await locker.query('select from pg_locks where not granted')).rowCount;

  beforeAll(async () => {
    disk = await makeDisk();
    [postgres, sink] = await Promise.all([startPostgres(disk.folder), startSink()]);
    link = await startLink(postgres.url);
    const settings = { BUCKSLIP_DATA: disk.folder, BUCKSLIP_SMTP_URL: sink.url, BUCKSLIP_RETRY: '1s,1s' };
    [direct, linked] = [postgres.url, link.url].map((url) => new Node({ ...settings, DATABASE_URL: url }));
    await Promise.all([direct.start(), linked.start()]);
    await direct.folder('counter', COUNTER);
    await (locker = new pg.Client(postgres.url)).connect();
  });

  afterAll(async () => {
    await Promise.all([direct?.stop(), linked?.stop(), locker?.end(), sink?.stop(), link?.close()]);
    await postgres?.stop();
    await disk.remove();
  });

  test('that start together on an empty database set it up once', async () => {
    const { entries } = await linked.ok('GET', '/api/audit');
    expect(entries.filter(({ event }) => event === 'settings')).toHaveLength(1);
    expect((await linked.ok('GET', '/api/audit/verify')).ok).toBe(true);
  });

  test('that each demote one of two administrators at once leave one', async () => {
    const administrators = async () => (await direct.ok('GET', '/api/users?role=admin')).users;
    await direct.ok('PUT', '/api/users/second@example.com', { roles: ['admin'] });
    const both = await administrators();
    await locker.query('begin; select from site for update');
    const calls = [direct, linked].map((node, i) => node.call('PUT', `/api/users/${both[i].email}`, { roles: [] }));
    await eventually('both wait', async () => (await isWaitingForLock()) >= 2);
    await locker.query('commit');
    expect((await Promise.all(calls)).map(({ status }) => status).sort()).toEqual([200, 409]);
    expect(await administrators()).toHaveLength(1);
  });

  test('a timer in the hands of a node that is killed fires within 30 s, and once', async () => {
    await direct.stop('SIGTERM');
    await linked.folder('timed', TIMED);
    const { id } = await linked.ok('POST', '/api/folders/timed/items', {});
    await locker.query('begin; lock table audit in exclusive mode');
    await linked.setClockAhead(HOUR_MS);
    await eventually(
      'it is claimed',
      async () => (await locker.query('select from timers where claim is not null')).rowCount,
    );
    await linked.stop();
    // Or the server would finish the commit that the node had begun.
    await locker.query(
      `select pg_terminate_backend(pid, 30000) from pg_stat_activity where application_name = 'buckslip'`,
    );
    await locker.query('commit');

    const count = async () => (await direct.ok('GET', `/api/items/${id}`)).fields.count;
    await Promise.all([direct, linked].map((node) => node.setClockAhead(HOUR_MS + 20_000).then(() => node.start())));
    await eventually('it has fired', count);
    expect(await count()).toBe(1);
  });

  longTest(
    'a connection that goes silent gives 503 and is replaced, while a statement that is only slow goes on',
    async () => {
      const id = await create(linked);
      await locker.query('begin; select from site for update');
      const slow = direct.call('PUT', '/api/users/patient@example.com', {});
      await eventually('it waits', isWaitingForLock);
      link.silence();
      link.mend();
      const lost = await bump(linked, id, 'once');
      expect([lost.status, lost.body.code]).toEqual([503, 'unavailable']);
      await eventually('it is back', async () => (await bump(linked, id, 'once')).status === 200);
      expect((await direct.ok('GET', `/api/items/${id}`)).fields.count).toBe(1);
      await locker.query('commit');
      expect((await slow).status).toBeLessThan(300);
    },
  );

  longTest('behind a stalled database work piles up only so far, then gets 429 and 451, and recovers', async () => {
    const batch = { operations: Array(1000).fill({ op: 'create', folder: 'piled' }) };
    const send = () => direct.deliver('ann@example.com', 'piled@flow.example.com', 'Subject: Hello\r\n\r\nHello');
    await direct.ok('PUT', '/api/folders/piled', {});
    await locker.query('begin; lock table audit in exclusive mode');
    const answers = Array.from({ length: 30 }, () => direct.call('POST', '/api/batch', batch));
    const first = await Promise.race(answers);
    expect([first.status, first.headers.get('retry-after'), await send()]).toEqual([429, '1', 451]);
    await locker.query('commit');

    const taken = (await Promise.all(answers)).filter(({ status }) => status === 200).length;
    expect((await direct.all('/api/items?folder=piled', 'items')).length).toBe(taken * 1000);
    expect(await send()).toBe(250);
  });

  longTest('a database that cannot be heard at all gives 503 and 451, and does not hold up a stop', async () => {
    link.silence();
    const mail = linked.deliver('ann@example.com', 'counter@flow.example.com', 'Subject: Hello\r\n\r\nHello');
    const health = linked.call('GET', '/healthz');
    expect(await secondsFor(Promise.all([mail, health]))).toBeLessThan(30);
    expect([await mail, (await health).status]).toEqual([451, 503]);
    expect(await secondsFor(linked.stop('SIGTERM'))).toBeLessThan(45);
    expect(await linked.ended).toBe(0);
  });

  longTest('a start waits for a database that is slow to answer', async () => {
    await linked.stop();
    link.silence();
    setTimeout(link.mend, 12_000);
    expect((await (await linked.start()).call('GET', '/healthz')).status).toBe(200);
  });

  longTest(
    'a node that freezes in a transaction loses its locks within 30 s, and commits nothing on thawing',
    async () => {
      await locker.query('begin; select from site for update');
      const frozen = linked.call('PUT', '/api/users/ann@example.com', { name: 'Stale' });
      await eventually('it waits', isWaitingForLock);
      linked.signal('SIGSTOP');
      await locker.query('commit');
      expect(await secondsFor(direct.ok('PUT', '/api/users/ann@example.com', { name: 'Fresh' }))).toBeLessThan(30);
      linked.signal('SIGCONT');
      expect((await frozen).status).toBe(503);
      expect((await direct.ok('GET', '/api/users/ann@example.com')).name).toBe('Fresh');
    },
  );

  longTest.each(['SIGSTOP', 'SIGKILL'] as const)(
    'mail in the hands of a node at %s goes within 30 s',
    async (signal) => {
      const to = `${signal.toLowerCase()}@example.com`;
      await direct.stop('SIGTERM');
      const release = sink.stall(to);
      const { messages } = await linked.ok('POST', '/api/outbox', {
        messages: [{ to, subject: 'Hello', text: 'Hello' }],
      });
      const first = await sink.next(to);
      linked.signal(signal);
      release('cut');
      const second = direct.start().then(() => sink.next(to));
      expect(await secondsFor(second)).toBeLessThan(30);
      expect((await second).messageId).toBe(first.messageId);

      const fate = () => direct.ok('GET', `/api/outbox/${messages[0].id}`);
      const sent = await eventually('it is on record', () => fate().then((one) => one.status === 'sent' && one));
      if (signal === 'SIGSTOP') linked.signal('SIGCONT');
      // A stop waits for the send that it had begun.
      await linked.stop('SIGTERM');
      expect(await fate()).toEqual(sent);
      await linked.start();
    },
  );

  longTest('SIGTERM under load ends a node soon, and it has answered for all that it committed', async () => {
    const ids = await times(30, () => create(linked));
    let [total, stopping] = [0, Promise.resolve(0)];
    const counts = await times(ids.length, async (writer) => {
      for (let count = 0; ; count++) {
        const answer = await bump(linked, ids[writer], `${writer}-${count}`).catch(() => undefined);
        if (answer?.status !== 200) return count;
        if (++total === 300) stopping = secondsFor(linked.stop('SIGTERM'));
      }
    });
    expect(await stopping).toBeLessThan(10);
    expect(await linked.ended).toBe(0);
    expect(await times(ids.length, async (n) => (await direct.ok('GET', `/api/items/${ids[n]}`)).fields.count)).toEqual(
      counts,
    );
  });

  longTest('a running node stops when a newer release migrates, and will not start again', async () => {
    await runOnServer(postgres.url, `insert into knex_migrations (name, batch) values ('999-future', 99)`);
    expect(await direct.ended).toBe(1);
    expect(direct.log).toContain('a newer release has migrated the database ("999-future")');
    await expect(direct.start()).rejects.toThrow('newer than this Buckslip');
  });
});
