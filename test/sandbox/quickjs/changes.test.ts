import * as fc from 'fast-check';
import { run, scopeOf } from './harness.ts';

test('actions change the writable parts, and leave the original alone', async () => {
  const fields = { amount: 20, gone: 1, unset: 1, list: [3, 1, 2] };
  const { item } = await run(
    [
      { action: 'item.subject += "!"; item.readers.push("a"); item.authors = item.readers; item.fields.list.sort()' },
      { action: 'item.readers.push("b"); delete item.fields.gone; item.fields.unset = undefined' },
      { action: 'item.attachments = reply.attachments; item.attachments.push({}); item.fields.at = new Date(0)' },
    ],
    { fields },
  );
  expect(item).toEqual({
    subject: 'Taxi!',
    fields: { amount: 20, list: [1, 2, 3], at: '1970-01-01T00:00:00.000Z' },
    readers: ['a', 'b'],
    authors: ['a', 'b'],
    attachments: [{ filename: 'a.pdf' }, {}],
  });
  expect(fields).toEqual({ amount: 20, gone: 1, unset: 1, list: [3, 1, 2] });
});

test('any run of actions leaves the fields as plain JavaScript would', async () => {
  const step = fc.constantFrom(
    'item.fields.a = item.fields.b',
    'item.fields.b = kept',
    'item.fields.b?.push(1)',
    'item.fields.a?.unshift(2)',
    'item.fields.c.d.reverse()',
    'item.fields.c.d = kept',
    'item.fields = { ...item.fields }',
    'item.fields = first',
    'delete item.fields.a',
    'first.n = (first.n ?? 0) + 1',
    'first.c.d.length = 1; first.c.d[0] = 4',
    'kept.push(3)',
    'kept = item.fields.c.d',
  );
  const script = 'let kept = [0]; const first = item.fields;';
  const fields = () => ({ a: [5], b: [6], c: { d: [7, 8] } });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 8 }), async (actions) => {
    const item = { fields: fields() };
    // oxlint-disable-next-line typescript/no-implied-eval
    new Function('item', [script, ...actions].join(';'))(item);
    const rows = actions.map((action) => ({ action, condition: 'true' }));
    const { item: written } = await run(rows, { script, fields: fields() });
    expect(written === null ? fields() : written.fields).toEqual(item.fields);
  });
  await fc.assert(property, { seed: 1, numRuns: 300 });
});

test('fields may have the names of built-ins', async () => {
  const fields = JSON.parse('{ "__proto__": { "n": 1 }, "constructor": 1, "toString": 1 }');
  const action = 'item.fields.__proto__.n++; delete item.fields.constructor; item.fields.toJSON = 2';
  const { item } = await run({ action }, { fields });
  expect(JSON.stringify(item.fields)).toBe('{"__proto__":{"n":2},"toString":1,"toJSON":2}');
});

describe.each(['condition', 'at'])('%s', (kind) => {
  test.each([
    'item.fields.x = 1',
    'item.subject = "x"',
    'delete item.fields.amount',
    'item.fields.list.sort()',
    'item.readers.push("x")',
    'Object.defineProperty(item.fields, "x", { value: 1 })',
    'Object.getOwnPropertyDescriptor(item.fields, "list").value.pop()',
    'fields.x = 1',
    'mail({})',
    '(() => { try { remove() } catch {} })()',
  ])('cannot do %s', async (source) => {
    const { code, detail } = await run(
      { [kind]: `(${source}, null)` + (kind === 'at' ? '' : ' === null') },
      { script: 'const { fields } = item' },
    );
    expect(code).toBe('script_error');
    expect(detail).toContain(`Row "R0", ${kind}: TypeError: only an action can`);
  });
});

test('a condition cannot change what an action put into the item', async () => {
  const rows = [{ action: 'item.fields.log = []' }, { condition: 'item.fields.log.push(1) > 0' }];
  expect((await run(rows)).detail).toBe('Row "R1", condition: TypeError: only an action can change the item');
});

test('a condition can work on copies', async () => {
  const condition =
    '[...item.fields.list].sort()[0] === 1 && Array.isArray(item.fields.list.concat(item.to).reverse())';
  expect((await run({ condition })).values).toEqual([true]);
});

test('the common script can change nothing', async () => {
  expect((await run({ action: '' }, { script: 'audit("x")' })).detail).toBe(
    'Row "R0", common script: TypeError: only an action can call audit()',
  );
});

test.each([
  'item.state = "Paid"',
  'item.text = ""',
  'item.to.push("x")',
  'delete item.fields',
  'event.to = "Paid"',
  'event.changed.pop()',
  'previous.fields.amount = 1',
  'reply.choice = "approve"',
  'request = {}',
  'item = {}',
])('an action cannot do %s', async (action) => {
  expect((await run({ action })).code).toBe('script_error');
});

test.each([
  ['NaN', 'item.fields.x cannot store NaN;'],
  ['{ y: [1 / 0] }', 'item.fields.x cannot store Infinity at "0";'],
  ['new Map()', 'a Map'],
  ['[new Set()]', 'a Set'],
  ['() => 1', 'a Function'],
  ['1n', 'a BigInt'],
  ['[undefined]', 'undefined'],
  ['new Date("never")', 'an invalid Date'],
  ['item.fields', 'circular'],
])('%s cannot be left in a field', async (value, words) => {
  const problem = await run({ action: `item.fields.x = ${value}` });
  expect(problem).toEqual({ code: 'script_error', detail: expect.stringContaining(words) });
  expect((await run({ action: `item.fields.x = ${value}; item.fields.x = 1` })).item.fields.x).toBe(1);
});

test('replaced built-ins do not change what the host is told', async () => {
  const script = 'JSON.stringify = JSON.parse = Object.keys = () => "{"; Array.prototype.push = () => 0;';
  const { item, effects } = await run({ action: 'item.fields.n = [item.fields.amount]; audit("x")' }, { script });
  expect([item.fields.n, effects]).toEqual([[20], [{ row: 0, name: 'audit', args: ['x'] }]]);

  const rows = [{ action: 'item.fields.list.pop()' }, { condition: '!!(Object.prototype.toJSON = () => 1)' }];
  expect((await run(rows)).item).toMatchObject({ fields: { ...scopeOf().item.fields, list: [3, 1] } });
});

test.each(['undefined', '"text"'])('arguments whose toJSON gives %s are an error', async (value) => {
  expect((await run({ action: `Array.prototype.toJSON = () => ${value}; mail({})` })).code).toBe('script_error');
});
