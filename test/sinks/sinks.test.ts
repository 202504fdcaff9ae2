import { randomUUID } from 'node:crypto';
import { Sealer } from '../../src/audit/sealer.ts';
import { newFolder } from '../../src/model/folder.ts';
import { newUser } from '../../src/model/user.ts';
import { createLog } from '../../src/runtime/log.ts';
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { administer } from '../../src/administration/administer.ts';
import { putFolder } from '../../src/administration/folders.ts';
import { putUser, storeUser } from '../../src/people/users.ts';
import { publish } from '../../src/administration/workflows.ts';
import { Registry } from '../../src/sinks/registry.ts';
import { Sinks } from '../../src/sinks/sinks.ts';
import '../../src/store/database/connect.ts';
import '../../src/store/database/open.ts';
import { loadItem } from '../../src/store/items/items.ts';
import { freshDatabase } from '../support/database.ts';
import { openDatabase } from '../../src/store/database/open.ts';

const limits = { messageBytes: 2 ** 20, fieldsBytes: 2 ** 20, jsonDepth: 64 };
const actor: any = { email: 'admin@example.com', aliases: [], roles: ['admin'], credential: { kind: 'setting' } };
const now = Date.parse('2030-01-01');
let parts: any;
let sinks: Sinks;
let close: () => Promise<void>;

beforeAll(async () => {
  const place = await freshDatabase();
  const database = await openDatabase({ ...place, log: createLog('silent'), onFatal: console.error });
  const [db, sandbox] = [database.knex, new Sandbox(limits)];
  parts = {
    db,
    sealer: new Sealer('secret'),
    sandbox,
    registry: new Registry(db),
    clock: () => now,
    domain: 'flow.example.com',
  };
  sinks = new Sinks(parts);
  close = () => sandbox.close().then(database.close).then(place.remove);
  await putFolder(parts, actor, newFolder('plain', {}));
});
afterAll(() => close());

let serial = 0;
async function folderWith(action: string, table = {}, ...rows: object[]): Promise<string> {
  const name = `folder${++serial}`;
  await publish(parts, actor, name, { ...table, rows: [{ event: 'onCreate', newState: 'A', action }, ...rows] });
  await putFolder(parts, actor, newFolder(name, { workflow: name }));
  return name;
}

function creation(folder: string, fields = {}, subject = ''): any {
  const content = { subject, text: '', textHash: null, htmlHash: null, fields, attachments: [] };
  return { event: { type: 'create', itemId: randomUUID(), folder, actor, content } };
}
const change = (itemId: string, fields: object): any => ({
  event: { type: 'change', itemId, actor, patch: { fields } },
});
const submit = async (one: any): Promise<any> => (await sinks.submit({ events: [one] }))[0];
const times = <T>(length: number, make: (index: number) => T) => Array.from({ length }, (_, index) => make(index));

/** Which of two pieces of work, begun in this order, ends first. */
async function firstOf(heavy: Promise<unknown>, light: Promise<unknown>): Promise<string> {
  const first = await Promise.race([heavy.then(() => 'heavy'), light.then(() => 'light')]);
  await Promise.all([heavy, light]);
  return first;
}

describe('a group', () => {
  test('of events that arrive together is one commit', async () => {
    const sizes: number[] = [];
    sinks.once('committed', (writes) => sizes.push(writes.rows('items').length));
    await Promise.all(times(10, () => submit(creation('plain'))));
    expect(sizes).toEqual([10]);
  });

  test('keeps the order on one item, through refusals and the slow tier', async () => {
    const action = 'const { n } = item.fields; while (n === 2); if (n === 4) fail("No."); item.fields.seen.push(n)';
    const folder = await folderWith('item.fields.seen = []', {}, { event: 'onChange', state: 'A', action });
    const { item } = await submit(creation(folder));
    await Promise.all(times(8, (n) => submit(change(item.id, { n }))));
    expect((await loadItem(parts.db, item.id))!.fields.seen).toEqual([0, 1, 3, 5, 6, 7]);
  });

  test.each(['\0', '\\\ud800'])('loses only the event that cannot be stored: %j', async (subject) => {
    const events = times(9, (n) => creation('plain', {}, n === 5 ? subject : 'Fine: \\u0000\u0001\n😀'));
    const results = await Promise.allSettled(events.map(submit));
    const stored = await Promise.all(events.map(({ event }) => loadItem(parts.db, event.itemId)));
    expect(results.map(({ status }) => status === 'fulfilled')).toEqual(times(9, (n) => n !== 5));
    expect(stored.map(Boolean)).toEqual(times(9, (n) => n !== 5));
  });
});

describe('nobody waits for', () => {
  test.each([
    ['an endless loop', 'for (;;);', {}],
    ['a native call that cannot be interrupted', 'Array(2 ** 32 - 1).join("")', {}],
    ['a pattern that backtracks', '', { fields: { properties: { code: { pattern: '^(a+)+$' } } } }],
  ])('%s', async (_name, action, table) => {
    const heavy = submit(creation(await folderWith(action || 'audit("In")', table), { code: `${'a'.repeat(60)}!` }));
    expect(await firstOf(heavy, submit(creation('plain')))).toBe('light');
    expect((await heavy).problem.code).toBe('script_limit');
  });

  test('a large group that is stuck', async () => {
    let [arrive, letGo] = [() => {}, () => {}];
    const arrived = new Promise<void>((resolve) => (arrive = resolve));
    const gate = new Promise<void>((resolve) => (letGo = resolve));
    const alongside = () => (arrive(), gate);
    const heavy = Promise.all(times(20, () => sinks.submit({ events: [creation('plain')], alongside })));
    await arrived;
    expect((await submit(creation('plain'))).entry.result).toBe('applied');
    letGo();
    expect(await heavy).toHaveLength(20);
  });

  test('a batch of scripts that are each quick enough', async () => {
    const folder = await folderWith('for (let i = 0; i < 5e4; i++);');
    const heavy = sinks.submit({ events: times(400, () => creation(folder)) });
    expect(await firstOf(heavy, submit(creation('plain')))).toBe('light');
  });
});

describe('user()', () => {
  const person = (team: string, n: number) => `${team}${n}@example.com`;
  const hire = (team: string, count: number) =>
    administer(parts, actor, async (work) => {
      for (let n = 0; n < count; n++) {
        await storeUser(work, newUser(person(team, n), { name: `No. ${n}`, manager: person(team, n + 1) }));
      }
    });

  test('follows a chain of managers', async () => {
    await hire('chain', 12);
    const folder = await folderWith('while (user(item.fields.top)) item.fields.top = user(item.fields.top).manager');
    expect((await submit(creation(folder, { top: person('chain', 0) }))).item.fields.top).toBe(person('chain', 12));
  });

  test('reads the names of a list of fifty people', async () => {
    await hire('list', 50);
    const folder = await folderWith('item.fields.names = item.fields.people.map((one) => user(one).name)');
    const { problem } = await submit(creation(folder, { people: times(50, (n) => person('list', n)) }));
    expect(problem).toBeUndefined();
  });

  test('sees a change that overtook an earlier look-up', async () => {
    await hire('moved', 1);
    const folder = await folderWith('item.fields.manager = user("moved0@example.com").manager');
    const { registry } = parts;
    const lookUp = registry.lookUp;
    registry.lookUp = async (lookup: any) => {
      const facts = await lookUp.call(registry, lookup);
      if (!lookup.user) return facts;
      delete registry.lookUp;
      await putUser(parts, actor, newUser('moved0@example.com', { manager: 'new@example.com' }));
      return facts;
    };
    await submit(creation(folder));
    expect((await submit(creation(folder))).item.fields.manager).toBe('new@example.com');
  });
});

describe('overload', () => {
  test('is refused at 20,000 waiting events, and passes', async () => {
    const waiting = times(20_000, () => sinks.write(() => {}));
    await expect(submit(creation('plain'))).rejects.toMatchObject({ problem: { code: 'overloaded' } });
    await Promise.all(waiting);
    expect((await submit(creation('plain'))).problem).toBeUndefined();
  });

  test('is refused before the waiting bodies fill the memory', async () => {
    const results = await Promise.allSettled(times(200, () => sinks.write(() => {}, 50 * 2 ** 20)));
    expect(results.at(-1)).toMatchObject({ reason: { problem: { code: 'overloaded' } } });
  });
});
