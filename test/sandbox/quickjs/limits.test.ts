import { once } from 'node:events';
import { execFileSync } from 'node:child_process';
import { Worker } from 'node:worker_threads';
import { OutOfTime } from '../../../src/sandbox/quickjs/wasm.ts';
import { createQuickJsRunner } from '../../../src/sandbox/quickjs/runner.ts';
import { programOf, run, runEvent, scopeOf, valueOf } from './harness.ts';

const COMPILED = new URL('../../../src/sandbox/quickjs/runner.ts', import.meta.url).href;
const limit = (words) => ({ code: 'script_limit', detail: expect.stringContaining(words) });

/** The source of a program that runs one action in the compiled runner, and has its `outcome`. */
const standalone = (action, then) => `import('${COMPILED}').then(async ({ createQuickJsRunner }) => {
  const program = ${JSON.stringify(programOf([{ action }]))};
  const session = await (await createQuickJsRunner({ runningMs: 20000 })).open(program, { item: {}, now: 0 });
  let outcome;
  try { session.action(program.rows[0], null); outcome = session.results(); } catch (error) { outcome = error.problem; }
  ${then};
})`;

afterEach(() => jest.restoreAllMocks());

describe('time', () => {
  let time;
  beforeEach(() => {
    time = 0;
  });

  test.each([
    'for (;;) {}',
    'for (;;) try { for (;;) {} } catch {}',
    'for (;;) new Promise(() => { for (;;) {} })',
    '/(a+)+$/.test("a".repeat(60) + "!")',
    'item.fields.x = { get y() { for (;;) {} } }',
    'throw { toJSON() { for (;;) {} } }',
  ])('%s is stopped, and the next event runs', async (action) => {
    const runner = await createQuickJsRunner({ runningMs: 20 });
    jest.spyOn(performance, 'now').mockImplementation(() => time++);
    const program = programOf([{ action }]);
    const session = await runner.open(program, scopeOf());
    expect(() => session.action(program.rows[0], null)).toThrow(OutOfTime);
    expect((await runEvent(runner, programOf([{ condition: 'true' }]))).values).toEqual([true]);
  });

  test('scripts share one allowance, which is not used up between them', async () => {
    const runner = await createQuickJsRunner({ runningMs: 25 });
    jest.spyOn(performance, 'now').mockImplementation(() => time);
    const program = programOf([{ action: 'user("slow")' }]);
    const session = await runner.open(program, scopeOf({ user: () => ((time += 10), null) }));
    const act = () => session.action(program.rows[0], null);
    await act();
    time += 1000;
    await act();
    expect(act).toThrow('Row "R0", action: it ran for over 25 ms');
  });
});

test.each([
  'const kept = []; for (;;) kept.push(new ArrayBuffer(1e6))',
  'try { new ArrayBuffer(1e8) } catch {}',
  'try { new ArrayBuffer(2 ** 31 - 1) } catch {}',
  '"x".repeat(2 ** 29)',
])('%s is out of memory, and the next event has it all again', async (action) => {
  expect(await run({ action })).toEqual(limit('64 MB'));
  expect(await valueOf('new ArrayBuffer(5e7).byteLength')).toBe(5e7);
});

test('a large text can be read, unless it does not fit', async () => {
  expect(await valueOf('item.text.length', { text: () => 'x'.repeat(2e7) })).toBe(2e7);
  expect(await run({ action: 'item.text' }, { text: () => 'x'.repeat(5e7) })).toEqual(limit('64 MB'));
});

test('an event has 1,000 effects in all', async () => {
  const half = { action: 'for (let i = 0; i < 500; i++) audit(i)' };
  expect((await run([half, half])).effects).toHaveLength(1000);
  expect(await run([half, half, { action: 'try { remind() } catch {}' }])).toEqual(limit('1000 effects'));
});

describe.each([
  '(function f() { f(); })()',
  'JSON.parse("[".repeat(1e6))',
  'eval("(".repeat(1e6))',
  'let a = []; for (let i = 0; i < 1e5; i++) a = [a]; item.fields = { a }',
])('%s is too deep', (action) => {
  test('on an ordinary stack', async () => {
    expect(await run({ action })).toEqual(limit('nested too deeply'));
    expect(await valueOf('1')).toBe(1);
  });

  test('on the large stack of a worker', async () => {
    const source = standalone(action, "require('node:worker_threads').parentPort.postMessage(outcome)");
    const worker = new Worker(source, { eval: true, resourceLimits: { stackSizeMb: 32 } });
    const [[outcome]] = await Promise.all([once(worker, 'message'), once(worker, 'exit')]);
    expect(outcome).toEqual(limit('nested too deeply'));
  });
});

test("local time is UTC whatever the host's zone", () => {
  const action = 'audit(new Date().getHours(), +new Date(1970, 0, 1), Date.parse("1970-01-01T00:00"), Date())';
  const source = standalone(action, 'console.log(JSON.stringify(outcome.effects[0].args))');
  const output = execFileSync(process.execPath, ['-e', source], { env: { TZ: 'Asia/Kolkata' }, encoding: 'utf8' });
  expect(JSON.parse(output)).toEqual([0, 0, 0, 'Thu Jan 01 1970 00:00:00 GMT+0000']);
});
