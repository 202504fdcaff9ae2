import { NOW, programOf, run, runner, scopeOf, valueOf } from './harness.ts';

test('effects are recorded with their arguments as they were at the call', async () => {
  const action = 'const o = { to: item.createdBy, at: new Date(0) }; mail(o); o.to = 1; ask(o); remind(); remove()';
  const at = '1970-01-01T00:00:00.000Z';
  expect((await run([{ action: 'escalate({}); audit("a", 1)' }, { action }])).effects).toEqual([
    { row: 0, name: 'escalate', args: [{}] },
    { row: 0, name: 'audit', args: ['a', 1] },
    { row: 1, name: 'mail', args: [{ to: 'ann@example.test', at }] },
    { row: 1, name: 'ask', args: [{ to: 1, at }] },
    { row: 1, name: 'remind', args: [] },
    { row: 1, name: 'remove', args: [] },
  ]);
});

test('item and event read as ordinary objects', async () => {
  const { item, event } = scopeOf();
  expect(await valueOf('[item, { ...event }, previous, request]')).toEqual([
    { ...item, text: 'To the station' },
    { ...event, to: 'Done' },
    { fields: { amount: 10 } },
    null,
  ]);
  const probes = `['id' in item, 'no' in item, item.hasOwnProperty('id'), item.fields === item.fields, typeof item.no]`;
  expect(await valueOf(probes)).toEqual([true, false, true, true, 'undefined']);
});

test('item.state and event.to follow the session', async () => {
  const program = programOf([{ action: 'audit(item.state, event.to)' }]);
  const session = await runner.open(program, scopeOf());
  await session.action(program.rows[0], null);
  session.enter('Paid');
  await session.action(program.rows[0], 'Paid');
  expect((await session.results()).effects.map(({ args }) => args)).toEqual([
    ['Pending', null],
    ['Paid', 'Paid'],
  ]);
});

test('what is lazy is fetched once, and only if it is read', async () => {
  const [text, previous] = [jest.fn(() => 'x'), jest.fn(() => null)];
  await run({ action: 'Object.keys(item); item.fields.n = 1' }, { text, previous });
  expect([text.mock.calls.length, previous.mock.calls.length]).toEqual([0, 0]);
  await run({ action: 'item.text + item.text + previous + previous' }, { text, previous });
  expect([text.mock.calls.length, previous.mock.calls.length]).toEqual([1, 1]);
});

test.each(['', 'a\0b', '\uFEFFé😀', 'half \uD800'])('the text %j crosses both ways unchanged', async (text) => {
  const fields = { [text]: text };
  expect(await valueOf('[item.text, item.fields]', { text: () => text, fields })).toEqual([text, fields]);
});

test('user and hasRole know only the directory', async () => {
  const bob = '"bob@example.test"';
  expect(await valueOf(`[user(${bob}).email, user(null), user("x@example.test"), user(${bob} + "\\0")]`)).toEqual([
    'bob@example.test',
    null,
    null,
    null,
  ]);
  const asked = `[[${bob}, "finance"], [${bob}, "fin"], [null, "finance"], [[${bob}], "finance"]]`;
  expect(await valueOf(`${asked}.map((pair) => hasRole(...pair))`)).toEqual([true, false, false, false]);
});

test('html escapes all but its own results', async () => {
  const fields = { note: `<a b="c" d='e'>&` };
  expect(await valueOf('html`<p>${item.fields.note}${null}${undefined}${0}</p>`', { fields })).toBe(
    '<p>&lt;a b=&quot;c&quot; d=&#39;e&#39;&gt;&amp;0</p>',
  );
  expect(await valueOf('String(html`<ul>${[html`<li>${"<"}`, "<"]}${html`</ul>`}`)')).toBe('<ul><li>&lt;&lt;</ul>');
  expect((await run({ action: 'html(item.subject)' })).detail).toContain('html is a template tag');
});

test('the time is that of the event, in UTC', async () => {
  expect(await valueOf('[Date.now(), +new Date(), new Date().getHours()]')).toEqual([NOW, NOW, 12]);
  expect(await valueOf('Date.now()', { now: NOW + 999 })).toBe(NOW + 999);
});

test('Math.random follows the seed', async () => {
  const draw = (seed) => valueOf('Array.from({ length: 1000 }, Math.random)', { seed });
  const numbers = await draw('a');
  expect(await draw('a')).toEqual(numbers);
  expect(new Set([...numbers, ...(await draw('b'))]).size).toBe(2000);
  expect(new Set(numbers.map((number) => Math.floor(number * 10)))).toEqual(new Set(Array(10).keys()));
});

test('promises never run', async () => {
  const action = 'Promise.resolve().then(() => audit(1)); import("fs").catch(() => audit(2))';
  expect((await run([{ action }, { action: '' }])).effects).toEqual([]);
});
