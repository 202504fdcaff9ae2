import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import pg from 'pg';
import { DOMAIN, startSite, uniqueKey } from '../support/site.ts';

const AUTHOR = 'trusted@example.com';
const open = { name: 'Open', event: 'onCreate', newState: 'Open' };
const manual = (name, more) => ({ name, event: 'onChange', state: 'Open', manual: true, ...more });

let site, author, service;
let calls: string[];
let serial = 0;
/** A call to /wait is answered when the test says so. */
let onWait: (response: ServerResponse) => void;
const nextWait = () => new Promise<ServerResponse>((resolve) => (onWait = resolve));
const tell = (path) => `await fetch('http://127.0.0.1:${service.address().port}/' + ${path});`;

async function privileged(rows, more = {}) {
  const name = `host${++serial}`;
  await author.ok('PUT', `/api/workflows/${name}`, { mode: 'privileged', rows, ...more });
  await site.admin.ok('PUT', `/api/folders/${name}`, { workflow: name });
  return name;
}
const create = (folder, item = {}, headers = {}) =>
  site.admin.call('POST', `/api/folders/${folder}/items`, item, headers);
const move = (id, name) => site.admin.call('POST', `/api/items/${id}/transitions`, { name });
const incidentsIn = async (folder) =>
  (await site.admin.get('/api/incidents')).incidents.filter((one) => one.folder === folder);

beforeAll(async () => {
  service = createServer((request, response) => {
    calls.push(decodeURIComponent(request.url!.slice(1)));
    if (request.url === '/wait') onWait(response);
    else response.end();
  });
  await once(service.listen(0, '127.0.0.1'), 'listening');
  site = await startSite({ BUCKSLIP_PRIVILEGED_AUTHORS: AUTHOR.toUpperCase() });
  author = await site.user({ roles: ['author'], name: 'Tru' }, AUTHOR);
});
beforeEach(() => void (calls = []));
afterAll(async () => {
  await site.close();
  service.closeAllConnections();
  service.close();
});

describe('what scripts can do', () => {
  test('they have the usual names, and await, require and fetch', async () => {
    const reader = site.address('reader');
    const folder = await privileged(
      [
        { event: 'onCreate', condition: 'await Promise.resolve(false)', newState: 'Never' },
        {
          ...open,
          action: [tell('item.subject'), `item.fields.by = user('${AUTHOR}').name;`, 'item.fields.n = twice(21);'],
        },
        {
          event: 'onEnter',
          state: 'Open',
          action: `mail({ to: '${reader}', text: posix.join(item.state, event.to) })`,
        },
      ],
      { script: "const { posix } = require('node:path'); const twice = (n) => n * 2;" },
    );
    expect((await create(folder, { subject: 'hello' })).body).toMatchObject({
      state: 'Open',
      fields: { by: 'Tru', n: 42 },
    });
    expect(calls).toEqual(['hello']);
    expect((await site.mailTo(reader))[0].text).toContain('Open/Open');
    expect(await incidentsIn(folder)).toEqual([]);
  });

  test('they see no setting of the server, and nothing of the event before', async () => {
    const action = 'item.fields.seen = [Object.keys(process.env), globalThis.left ?? null]; globalThis.left = 1';
    const folder = await privileged([{ ...open, action }]);
    for (let round = 0; round < 2; round++) {
      const [names, left] = (await create(folder)).body.fields.seen;
      expect(names.filter((name) => !/^(PATH|HOME|LANG|TZ|TMPDIR|NODE_EXTRA_CA_CERTS|\w+_PROXY)$/i.test(name))).toEqual(
        [],
      );
      expect(left).toBeNull();
    }
  });

  test.each([
    [{ condition: '(item.fields.x = 1, true)' }, 'script_error', /only an action can change the item/],
    [{ condition: "(store.create('x', {}), true)" }, 'script_error', /only an action can call store.create/],
    [{ condition: '1' }, 'script_error', /must give true or false/],
    [{ action: ['', 'await null; null.x'] }, 'script_error', /Row "Open", action, line 2: TypeError/],
    [{ action: "try { fail('No budget') } catch {}" }, 'refused', /^No budget$/],
    [{ action: 'process.exit(3)' }, 'script_error', /its process ended \(code 3\)/],
    [
      { action: "await new Promise(() => setTimeout(() => { throw new Error('late') }))" },
      'script_error',
      /process ended/,
    ],
    [{ action: "store.get('nonsense')" }, 'script_error', /must be an id/],
  ])('%j fails the event', async (row, code, detail) => {
    const { body } = await create(await privileged([{ ...open, ...row }]));
    expect(body).toMatchObject({ code, detail: expect.stringMatching(detail) });
  });

  test('one that waits holds up only its own item', async () => {
    const folder = await privileged([
      open,
      manual('Slow', { action: tell("'wait'") }),
      manual('Next', { action: tell("'next'") }),
    ]);
    const [one, other] = [(await create(folder)).body, (await create(folder)).body];
    const waiting = nextWait();
    const slow = move(one.id, 'Slow');
    const response = await waiting;
    const behind = move(one.id, 'Next');
    expect((await move(other.id, 'Next')).status).toBe(200);
    expect(calls).toEqual(['wait', 'next']);
    response.end();
    expect([(await slow).body.version, (await behind).body.version]).toEqual([2, 3]);
  });

  test('requests under one Idempotency-Key run the action once', async () => {
    const [folder, key] = [await privileged([{ ...open, action: tell("'pay'") }]), uniqueKey()];
    const repeats = await Promise.all([1, 2, 3].map(() => create(folder, {}, key)));
    expect(new Set(repeats.map(({ body }) => body.id)).size).toBe(1);
    expect(calls).toEqual(['pay']);
  });
});

describe('store', () => {
  let ledger, budget;
  const spend = `const [budget] = (await store.list({ folder: item.fields.ledger })).items;
    store.change(budget.id, { fields: { left: (await store.get(budget.id)).fields.left - item.fields.amount }, version: budget.version });`;

  beforeEach(async () => {
    ledger = await site.folder({
      rows: [open, { event: 'onChange', state: 'Open', condition: 'item.fields.left >= 0' }],
    });
    budget = await site.admin.submit(ledger, { fields: { left: 100 } });
  });

  test("its changes commit with the event, in the author's name", async () => {
    const archive = await site.folder();
    const folder = await privileged([
      { ...open, action: [spend, `item.fields.copy = store.create('${archive}', { text: 'kept' })`] },
    ]);
    const { body } = await create(folder, { fields: { ledger, amount: 30 } });
    expect((await site.admin.item(budget.id)).fields).toEqual({ left: 70 });
    expect((await site.admin.item(body.fields.copy)).text).toBe('kept');
    expect((await site.admin.trail(budget.id))[1]).toMatchObject({
      actor: AUTHOR,
      credential: { kind: 'script', itemId: body.id },
    });
  });

  test('a change that is refused undoes the event, and compensates', async () => {
    const folder = await privileged([{ ...open, action: spend, compensate: tell("'undo'") }]);
    const { body } = await create(folder, { fields: { ledger, amount: 130 } });
    expect(body).toMatchObject({ code: 'script_error', detail: expect.stringContaining('No row allows this edit') });
    expect((await site.admin.get(`/api/items?folder=${folder}`)).items).toEqual([]);
    expect(await site.admin.item(budget.id)).toMatchObject({ version: 1, fields: { left: 100 } });
    expect(calls).toEqual(['undo']);
  });

  test('scripts that queue each other for ever are stopped', async () => {
    const folder = await privileged([{ ...open, action: 'store.create(item.folder, {})' }]);
    const { body } = await create(folder);
    expect(body.detail).toContain('at most 100 events');
    expect((await site.admin.get(`/api/items?folder=${folder}`)).items).toEqual([]);
  });
});

describe('compensation', () => {
  const step = (name, more = '') => ({ action: tell(`'${name}'`) + more, compensate: tell(`'undo ${name}'`) });

  test.each([
    ['throws', "throw new Error('down')"],
    ['ends its process', 'process.exit(1)'],
    ['calls fail()', "fail('no')"],
  ])('it runs last first when an action %s', async (_, ending) => {
    const folder = await privileged([
      open,
      { event: 'onExit', state: 'Open', ...step('exit') },
      manual('Go', { ...step('go', ending), newState: 'Gone' }),
      { event: 'onEnter', state: 'Gone', ...step('enter') },
    ]);
    const { id } = (await create(folder)).body;
    expect((await move(id, 'Go')).status).toBe(422);
    expect(calls).toEqual(['exit', 'go', 'undo go', 'undo exit']);
    expect((await site.admin.trail(id))[1].notes).toEqual([
      { text: 'Row "Go" was compensated.' },
      { text: 'Row 2 was compensated.' },
    ]);
    expect(await incidentsIn(folder)).toEqual([]);
  });

  test('it sees what the action noted in the item, and runs when the fields do not fit', async () => {
    const row = { ...open, action: "item.fields.booking = 'B7'", compensate: tell('item.fields.booking') };
    const folder = await privileged([row], { fields: { type: 'object', required: ['amount'] } });
    expect((await create(folder)).body.code).toBe('invalid_fields');
    expect(calls).toEqual(['B7']);
  });

  test('it runs for the earlier operations of an atomic batch', async () => {
    const folder = await privileged([
      {
        ...open,
        condition: "item.subject !== 'c'",
        action: tell('item.subject'),
        compensate: tell("'undo ' + item.subject"),
      },
    ]);
    const operations = ['a', 'b', 'c'].map((subject) => ({ op: 'create', folder, subject }));
    const { body } = await site.admin.call('POST', '/api/batch', { atomic: true, operations });
    expect(body).toMatchObject({ code: 'no_matching_row', operation: 2 });
    expect(calls).toEqual(['a', 'b', 'undo b', 'undo a']);
  });

  test('one that fails is an incident', async () => {
    const folder = await privileged([{ ...open, action: "fail('no')", compensate: "throw new Error('stuck')" }]);
    expect((await create(folder)).body.code).toBe('refused');
    expect(await incidentsIn(folder)).toMatchObject([{ kind: 'script', detail: expect.stringContaining('stuck') }]);
  });

  (process.env.TEST_DATABASE_URL ? test : () => {})(
    'a change by another node meanwhile is an incident, with no second run',
    async () => {
      const folder = await privileged([open, manual('Pay', { action: tell("'wait'"), compensate: tell("'undo'") })]);
      const { id } = (await create(folder)).body;
      const waiting = nextWait();
      const paying = move(id, 'Pay');
      const response = await waiting;
      const otherNode = new pg.Client(site.database.url);
      await otherNode.connect();
      await otherNode.query(`UPDATE items SET doc = (doc::jsonb || '{"version": 2}')::json WHERE id = $1`, [id]);
      await otherNode.end();
      response.end();
      expect((await paying).body.code).toBe('conflict');
      expect(calls).toEqual(['wait', 'undo']);
      expect(await incidentsIn(folder)).toMatchObject([{ kind: 'script', itemId: id }]);
    },
  );

  test('mail whose action is unaccounted for is not run again until that incident is closed', async () => {
    const folder = await privileged([{ ...open, action: tell("'pay'") + "fail('no')", compensate: 'throw 1' }]);
    await site.deliver({ from: site.address('supplier'), to: `${folder}@${DOMAIN}`, subject: 'Invoice' });
    const settle = async (kind, verb) => {
      await site.admin.ok(
        'POST',
        `/api/incidents/${(await incidentsIn(folder)).find((one) => one.kind === kind).id}/${verb}`,
      );
      await site.settle();
    };
    await settle('mail', 'retry');
    expect(calls).toEqual(['pay']);
    await settle('script', 'dismiss');
    await settle('mail', 'retry');
    expect(calls).toEqual(['pay', 'pay']);
  });
});

describe('the right', () => {
  const table = { mode: 'privileged', rows: [open] };

  test('only a listed author publishes such a table, or a script that it uses', async () => {
    const other = await site.user({ roles: ['author'] });
    for (const caller of [other, site.admin])
      expect((await caller.call('PUT', '/api/workflows/mine', table)).status).toBe(403);
    await other.ok('PUT', '/api/scripts/helpers', { source: 'const one = 1;' });
    expect((await author.call('PUT', '/api/workflows/mine', { ...table, use: ['helpers'] })).status).toBe(403);
    await author.ok('PUT', '/api/scripts/helpers', { source: 'const one = 1;' });
    expect((await author.call('PUT', '/api/workflows/mine', { ...table, use: ['helpers'] })).status).toBe(200);
  });

  test('it is checked at every event', async () => {
    const folder = await privileged([open, manual('Go', { action: tell("'go'") })]);
    const { id } = (await create(folder)).body;
    for (const profile of [{ roles: [] }, { roles: ['author'], active: false }]) {
      await site.admin.ok('PUT', `/api/users/${AUTHOR}`, profile);
      expect((await move(id, 'Go')).body.code).toBe('forbidden');
    }
    await site.admin.ok('PUT', `/api/users/${AUTHOR}`, { roles: ['author'] });
    await site.restart({ settings: { BUCKSLIP_PRIVILEGED_AUTHORS: '' } });
    expect([(await move(id, 'Go')).status, (await create(folder)).status]).toEqual([403, 403]);
    expect(calls).toEqual([]);
  });
});
