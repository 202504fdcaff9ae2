import { NOW, programOf, run, runEvent, runner, scopeOf, valueOf } from './harness.ts';

test('rows share the common script and keep their own declarations', async () => {
  const rows = [
    { action: 'var own = 1; const next = 5; count += next; return; count = 0' },
    { condition: 'typeof own === "undefined" && next() === 6 && user === "mine"' },
  ];
  const script = 'let count = 0; const next = () => ++count; const user = "mine" // hides a name';
  expect((await run(rows, { script })).values).toEqual([true]);
});

test.each(['true // yes', 'true;', '// why\n\ntrue; // yes', '/* a\nb */ true', '{ a: true }.a'])(
  '%j is an expression',
  async (condition) => expect((await run({ condition })).values).toEqual([true]),
);

test('each of many rows runs its own script', async () => {
  const rows = Array.from({ length: 500 }, (_, i) => (i % 7 ? { at: `${i}` } : { action: '' }));
  expect((await run(rows)).values).toEqual([...rows.keys()].filter((i) => i % 7));
});

test.each([
  ['item.fields.amount', 'gave 20; compare it'],
  ['item.fields.missing', 'gave undefined'],
  ['item.subject', 'gave the text "Taxi"'],
  ['(async () => true)()', 'gave a Promise'],
  ['() => true', 'gave a Function; call it'],
])('the condition %s is no boolean', async (condition, words) => {
  expect(await run({ condition })).toEqual({ code: 'script_error', detail: expect.stringContaining(words) });
});

test.each([
  ['new Date()', NOW],
  ['Date.now() + 0.5', NOW + 1],
  ['"2027-07-01"', NOW - 12 * 3_600_000],
  ['"2027-07-01T12:00"', NOW],
  ['"2027-07-01 14:00:00+02:00"', NOW],
  ['null', null],
  ['item.fields.missing', null],
])('at %s', async (at, time) => expect((await run({ at })).values).toEqual([time]));

test.each(['"01/02/2027"', '"2027-02-30"', '"09:30"', '"2027"', '""', 'NaN', '1e18', 'new Date(NaN)', 'false', '[1]'])(
  'at %s is no date',
  async (at) =>
    expect(await run({ at })).toEqual({ code: 'script_error', detail: expect.stringContaining('ISO 8601') }),
);

test.each([
  [{ action: 'audit(1);\nnull.x;\naudit(2)' }, '', /^Row "R1", action, line 2: TypeError: /],
  [{ action: 'undeclared = 1' }, '', /^Row "R1", action: ReferenceError: /],
  [{ action: '\r\n\r\nitem.id = 1' }, '', /^Row "R1", action, line 3: TypeError: item.id is read-only$/],
  [
    { condition: 'true &&\nf()' },
    '\n\nconst f = () => g();',
    /^Row "R1", condition, line 2, in common script, line 3: /,
  ],
  [{ at: 'null' }, '\nthrow new Error("x")', /^Row "R0", common script, line 2: Error: x$/],
  [{ action: '\nwith (item) {}' }, '', /^Row "R1", action, line 2: SyntaxError: /],
  [{ action: 'throw { a: 1 }' }, '', /^Row "R1", action: it threw {"a":1}$/],
  [{ action: 'throw { toJSON() { throw 1 } }' }, '', /^Row "R1", action: it threw something/],
])('the error of %j says where it is', async (row, script, detail) => {
  const problem = await run([{ action: '\n' }, row], { script });
  expect(problem).toEqual({ code: 'script_error', detail: expect.stringMatching(detail) });
});

test.each(['fail("No.")', 'try { fail("No.") } catch {} fail("Other")', 'for (;;) try { fail("No.") } catch {}'])(
  '%s refuses the event',
  async (action) => expect(await run({ action })).toEqual({ code: 'refused', detail: 'No.' }),
);

test.each(['fail', 'throw Error'])('the message of %s is short and storable', async (how) => {
  const { detail } = await run({ action: `${how}("\\0" + "😀".repeat(1e5))` });
  expect([detail.length < 2100, detail.isWellFormed(), detail.includes('\0')]).toEqual([true, true, false]);
});

test('nothing of the host is in sight', async () => {
  const names = '["require", "process", "fetch", "std", "os", "host", "setTimeout"]';
  expect(await valueOf(`${names}.filter((name) => audit.constructor("return this")()[name])`)).toEqual([]);
});

test('nothing is left for the next event, of the same table or another', async () => {
  const action = 'audit(name, ++count, globalThis.left, {}.left); globalThis.left = Object.prototype.left = 1';
  const programs = ['a', 'b'].map((name) => programOf([{ action }], `let count = 0; const name = "${name}"`));
  for (const i of [0, 0, 1, 0, 1]) {
    expect((await runEvent(runner, programs[i])).effects[0].args).toEqual(['ab'[i], 1, null, null]);
  }
});

test('a session ends with its first failure, or with the next session', async () => {
  const program = programOf([{ action: 'fail("No.")', condition: 'true' }]);
  const [row] = program.rows;
  const [first, second] = [await runner.open(program, scopeOf()), await runner.open(program, scopeOf())];
  expect(() => first.condition(row, null)).toThrow('A later session');
  for (const call of [() => second.action(row, null), () => second.condition(row, null), () => second.results()]) {
    expect(call).toThrow('No.');
  }
});

test('an exception of the host is passed on, past any catch', async () => {
  const text = () => {
    throw new Error('Lost');
  };
  await expect(run({ action: 'try { item.text } catch {}' }, { text })).rejects.toThrow('Lost');
  expect(await valueOf('1')).toBe(1);
});

test('memory that an earlier event used comes back blank', async () => {
  await run({ action: 'globalThis.kept = new Uint8Array(1e6).fill(7)' });
  expect(await valueOf('new Uint8Array(1e6).includes(7)')).toBe(false);
});
