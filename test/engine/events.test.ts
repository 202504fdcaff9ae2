import { eventually } from '../support/process.ts';
import { ADMIN, startSite, type Site } from '../support/site.ts';

let site: Site;
beforeAll(async () => (site = await startSite()));
afterAll(() => site.close());

const START = { event: 'onCreate', newState: 'A' };
const EDIT = { name: 'Edit', event: 'onChange', state: '*' };
const timer = (row: object) => ({ name: 'Tick', event: 'onTimer', state: 'A', ...row });
const move = (name: string, newState: string) => ({ name, event: 'onChange', state: '*', manual: true, newState });

const begin = async (rows: object[], fields = {}, table = {}): Promise<string> =>
  (await site.admin.submit(await site.folder({ rows, ...table }), { fields })).id;
const patch = (id: string, fields: object) => site.admin.call('PATCH', `/api/items/${id}`, { fields });
const last = async (id: string) => (await site.admin.trail(id)).at(-1);
const notes = async (id: string) => (await last(id)).notes.map(({ text }) => text);
const stateOf = async (id: string) => (await site.admin.item(id)).state;
const ticks = async (id: string) =>
  (await site.admin.trail(id)).filter(({ event }) => event === 'onTimer').map(({ result }) => result);
const incidentsOf = async (id: string) =>
  (await site.admin.get('/api/incidents')).incidents.filter(({ itemId }) => itemId === id);
const retry = ({ id }) => site.admin.call('POST', `/api/incidents/${id}/retry`);
const inHours = (hours: number) => new Date(site.now() + hours * 3600_000).toISOString();

describe('rows', () => {
  const choices = [
    START,
    { name: 'Asked', event: 'onChange', state: 'A', manual: true, newState: 'B' },
    { name: 'Large', event: 'ONCHANGE', state: ['A', 'B'], condition: 'item.fields.n > 10' },
    { name: 'Some', event: 'onChange', state: '*', condition: 'item.fields.n > 0' },
  ];

  test('the first that holds is chosen, and with none nothing changes', async () => {
    const id = await begin(choices);
    for (const n of [11, 1]) await patch(id, { n });
    const { body } = await patch(id, { n: 0 });
    expect(body).toMatchObject({
      code: 'no_matching_row',
      tried: [{ row: 'Asked' }, { row: 'Large' }, { row: 'Some' }],
    });
    expect((await site.admin.trail(id)).slice(1)).toMatchObject([
      { row: 'Large' },
      { row: 'Some' },
      { result: 'refused' },
    ]);
    expect(await site.admin.item(id)).toMatchObject({ version: 3, state: 'A', fields: { n: 1 } });
  });

  test('a transition tries only the rows that it names', async () => {
    const id = await begin(choices, { n: 99 });
    const ask = (body: object) => site.admin.call('POST', `/api/items/${id}/transitions`, body);
    expect((await ask({ name: 'Askd' })).body.detail).toContain('did you mean "Asked"');
    expect((await ask({ name: 'Asked', state: 'A' })).status).toBe(409);
    expect((await ask({ state: 'B' })).body).toMatchObject({ state: 'B', transitions: [] });
  });

  test('exit rows, the action and entry rows run in that order', async () => {
    const say = (word: string) => `audit('${word} ' + item.state)`;
    const id = await begin([
      { event: 'onEnter', state: 'B', action: say('enter') },
      START,
      { ...move('Go', 'B'), action: say('act') },
      { event: 'onExit', state: 'A', condition: 'false', action: say('never') },
      { event: 'onExit', state: '*', action: say('exit') },
      { event: 'onEnter', state: '*', action: say('also') },
      { ...EDIT, action: say('edit') },
      { event: 'onDelete', state: 'B', action: say('delete') },
    ]);
    await site.admin.move(id, 'Go');
    expect(await notes(id)).toEqual(['exit A', 'act A', 'enter B', 'also B']);
    await patch(id, { n: 1 });
    expect(await notes(id)).toEqual(['edit B']);
    await site.admin.move(id, 'Go');
    expect(await notes(id)).toEqual(['exit B', 'act B', 'enter B', 'also B']);
    await site.admin.ok('DELETE', `/api/items/${id}`);
    expect(await notes(id)).toEqual(['exit B', 'delete B']);
  });

  test.each([
    ['fail("No.")', 'refused'],
    ['null.x', 'script_error'],
    ['for (;;);', 'script_limit'],
    ['item.fields.n = "one"', 'invalid_fields'],
  ])('%s on entry undoes the whole event', async (action, code) => {
    const to = site.address('witness');
    const go = { ...move('Go', 'B'), action: `item.fields.n = 2; mail({ to: '${to}', text: 'Gone' })` };
    const fields = { properties: { n: { type: 'number' } } };
    const id = await begin([START, go, { event: 'onEnter', state: 'B', action }], { n: 1 }, { fields });
    expect((await site.admin.call('POST', `/api/items/${id}/transitions`, { name: 'Go' })).body.code).toBe(code);
    expect(await site.admin.item(id)).toMatchObject({ state: 'A', version: 1, fields: { n: 1 } });
    expect(await site.mailTo(to)).toEqual([]);
  });

  test('an item stays on the version that it began with', async () => {
    const table = (word: string) => ({ rows: [START, { ...EDIT, action: `audit('${word}')` }] });
    const folder = await site.folder(table('old'));
    const publish = async (word: string) =>
      (await site.admin.ok('PUT', `/api/workflows/${folder}`, table(word))).version;
    const before = await site.admin.submit(folder);
    expect([await publish('old'), await publish('new')]).toEqual([1, 2]);
    const after = await site.admin.submit(folder);
    for (const { id } of [before, after]) await patch(id, { n: 1 });
    expect([await notes(before.id), await notes(after.id)]).toEqual([['old'], ['new']]);
  });
});

describe('timers', () => {
  test('business time skips the night, holidays and the weekend', async () => {
    expect(inHours(0)).toBe('2030-03-04T10:00:00.000Z');
    const calendar = { timeZone: 'Europe/Berlin', days: ['Mon', 'Tue', 'Thu'], holidays: ['2030-03-05'] };
    const id = await begin([START, timer({ after: '15bh', newState: 'B' })], {}, { calendar });
    await site.wait('10019m');
    expect(await stateOf(id)).toBe('A');
    await site.wait('1m');
    expect(await last(id)).toMatchObject({ to: 'B', at: '2030-03-11T09:00:00.000Z' });
  });

  test('"after" runs on through an edit, starts again on re-entry, and ends on exit', async () => {
    const rows = [START, move('Again', 'A'), move('Leave', 'B'), EDIT, timer({ after: '2h' })];
    const ids = [await begin(rows), await begin(rows), await begin(rows)];
    await site.wait('1h');
    await Promise.all([patch(ids[0], { n: 1 }), site.admin.move(ids[1], 'Again'), site.admin.move(ids[2], 'Leave')]);
    await site.wait('1h');
    expect(await Promise.all(ids.map(ticks))).toEqual([['applied'], [], []]);
    await site.wait('9h');
    expect(await Promise.all(ids.map(ticks))).toEqual([['applied'], ['applied'], []]);
  });

  test('an occurrence whose condition is false lapses, and the next is tried', async () => {
    const id = await begin([START, EDIT, timer({ every: '1h', condition: 'item.fields.on === true', newState: 'B' })]);
    await site.wait('1h');
    expect((await patch(id, { on: true })).body).toMatchObject({ state: 'A', version: 2 });
    await site.wait('1h');
    expect(await ticks(id)).toEqual(['ignored', 'applied']);
  });

  test('a monthly timer from the 31st comes back to it after a shorter month', async () => {
    const table = { rows: [START, timer({ every: '1mo', action: '(item.fields.at ??= []).push(event.at)' })] };
    const scenarios = [{ name: 'Turns', steps: [{ create: 'Lease', by: 'jo' }, { wait: '100d' }] }];
    const tests = { start: '2027-01-31T09:00:00Z', people: { jo: {} }, scenarios };
    const { item } = await site.admin.ok('POST', '/api/authoring/simulate', { table, tests });
    expect(item.fields.at.map((at) => at.slice(5, 10))).toEqual(['02-28', '03-31', '04-30']);
  });

  test('"at" follows its field, and fires once for each value', async () => {
    const past = inHours(-1);
    const id = await begin([START, EDIT, timer({ at: 'item.fields.due ?? null', newState: 'A' })], { due: inHours(1) });
    const countAfter = async (due: string | null, wait: string) => {
      await patch(id, { due });
      await site.wait(wait);
      return (await ticks(id)).length;
    };
    expect(await countAfter(null, '2h')).toBe(0);
    expect(await countAfter(inHours(2), '1h')).toBe(0);
    expect(await countAfter(past, '1s')).toBe(1);
    expect(await countAfter(inHours(1), '1h')).toBe(2);
    expect(await countAfter(past, '1h')).toBe(2);
  });

  test.each(['0000-01-01', '9999-12-31T23:59:59-12:00', '+275760-09-13T00:00:00Z', 'soon', 8.64e15, -1e15, {}])(
    '"at" given %j is no fault of the server',
    async (due) => {
      const id = await begin([START, EDIT, timer({ at: 'item.fields.due ?? null' })]);
      expect([200, 422]).toContain((await patch(id, { due })).status);
    },
  );

  test('slow timers do not hold up one that falls due after them', async () => {
    const slow = await site.folder({ rows: [START, timer({ after: '1m', action: 'for (;;);' })] });
    const quick = await begin([START, EDIT, timer({ at: 'item.fields.due ?? null' })]);
    for (let count = 0; count < 8; count++) await site.admin.submit(slow);
    const failed = async () => (await site.admin.get(`/api/audit?folder=${slow}&result=failed`)).entries;
    const waiting = site.wait('1m');
    await eventually('the first has failed', async () => (await failed())[0]);
    await patch(quick, { due: inHours(0) });
    await waiting;
    expect((await last(quick)).seq).toBeLessThan((await failed()).at(-1).seq);
  });

  test('after downtime, missed occurrences fire once and keep their schedule, and timers fire in order', async () => {
    const beat = await begin([START, timer({ every: '1h' }), move('Stop', 'B')]);
    const race = await begin([
      START,
      timer({ after: '3h', newState: 'Late' }),
      timer({ after: '2h', newState: 'Early' }),
    ]);
    await site.restart({ downMs: 5.5 * 3600_000 });
    await site.wait('29m');
    expect([await ticks(beat), await stateOf(race)]).toEqual([['applied'], 'Early']);
    await site.wait('1m');
    expect(await ticks(beat)).toHaveLength(2);
    await site.admin.move(beat, 'Stop');
  });
});

describe('incidents', () => {
  const fragile = timer({ after: '1m', action: 'if (!item.fields.mended) fail("Broken.")', newState: 'B' });

  test('a timer that fails can be retried, once for each incident', async () => {
    const id = await begin([START, EDIT, fragile]);
    await site.wait('1h');
    const [first] = await incidentsOf(id);
    expect(first).toMatchObject({ kind: 'timer', count: 1, detail: expect.stringContaining('Broken.') });
    await retry(first);
    await patch(id, { mended: true });
    expect((await retry(first)).body.code).toBe('conflict');
    await retry((await incidentsOf(id))[0]);
    expect([await ticks(id), await incidentsOf(id)]).toEqual([['refused', 'refused', 'applied'], []]);
  });

  test('a retry does nothing once the item has left the state', async () => {
    const id = await begin([START, move('Leave', 'C'), fragile]);
    await site.wait('1m');
    await site.admin.move(id, 'Leave', { fields: { mended: true } });
    await retry((await incidentsOf(id))[0]);
    expect([await stateOf(id), await ticks(id)]).toEqual(['C', ['refused', 'ignored']]);
  });

  test('the same failure again raises the count', async () => {
    const id = await begin([START, move('Stop', 'B'), timer({ every: '1m', action: 'null.x' })]);
    for (let turn = 0; turn < 3; turn++) await site.wait('1m');
    await site.admin.move(id, 'Stop');
    expect(await incidentsOf(id)).toMatchObject([{ count: 3 }]);
  });

  test('an outcome that no row takes waits for a retry', async () => {
    const boss = await site.user();
    const id = await begin([
      { ...START, action: `ask({ to: '${boss.email}', covers: ['amount'] })` },
      EDIT,
      { event: 'onReceive', state: 'A', outcome: 'approve', condition: 'item.fields.funded === true', newState: 'B' },
    ]);
    expect(await boss.answer(id, 'approve')).toMatchObject({ state: 'A', request: { outcome: 'approve' } });
    const [incident] = await incidentsOf(id);
    expect(incident.kind).toBe('outcome');
    await patch(id, { funded: true });
    await retry(incident);
    expect(await stateOf(id)).toBe('B');
  });

  test('the first alert goes at once, and those close behind it are gathered', async () => {
    for (const wait of ['2m', '2m']) await site.wait(wait);
    const seen = (await site.mailTo(ADMIN)).length;
    const alerts = async () =>
      (await site.mailTo(ADMIN)).slice(seen).map(({ text }) => text!.match(/(?<=item )[\w-]{36}/g));
    const ids: string[] = [];
    for (const after of ['1s', '2s', '3s']) ids.push(await begin([START, { ...fragile, after }]));
    for (let second = 0; second < 3; second++) await site.wait('1s');
    expect(await alerts()).toEqual([[ids[0]]]);
    await site.wait('1m');
    expect(await alerts()).toEqual([[ids[0]], expect.arrayContaining(ids.slice(1))]);
  });

  test('a timer whose error quotes a long value becomes an incident', async () => {
    const fields = { properties: { kind: { enum: ['a'] } } };
    const id = await begin(
      [START, timer({ after: '1m', action: 'item.fields.kind = "😀".repeat(50)' })],
      {},
      { fields },
    );
    await site.wait('1m');
    expect(await incidentsOf(id)).toHaveLength(1);
  });
});
