import { Machine } from '../../../src/sandbox/quickjs/machine.ts';
import { compile, Session } from '../../../src/sandbox/quickjs/runner.ts';
import { loadQuickJs, VARIABLE_BYTES } from '../../../src/sandbox/quickjs/wasm.ts';
import { programOf, scopeOf } from './harness.ts';

const CALL_EVERYTHING = `
  const samples = ['Straße İ 1e3', /a(?<b>\\p{L})+/giu, 1.5, 2n ** 70n, [3, 1], new Date(0), new Map(), new Uint8Array(4)];
  const owners = [Math, JSON, Date, Object, ...samples];
  let calls = 0;
  for (const owner of owners) {
    const names = [owner, Object.getPrototypeOf(owner)].flatMap((one) => Object.getOwnPropertyNames(Object(one)));
    for (const name of names) {
      for (const argument of [2, 'NFKD', {}]) try { owner[name](argument); calls++; } catch {}
    }
  }
  item.fields.calls = calls;`;

test("QuickJS writes only to the part of its statics that every event's restore covers", async () => {
  const wasm = await (await loadQuickJs())();
  const pristine = Buffer.from(wasm.bytes.subarray(0, 2 ** 20));
  const machine = new Machine(wasm);
  const program = programOf([{ action: CALL_EVERYTHING }]);
  const session = new Session(machine, compile(machine, program), scopeOf(), Infinity, () => 0);
  session.action(program.rows[0], null);
  expect(session.results().item).toMatchObject({ fields: { calls: expect.any(Number) } });

  const firstWritten = pristine.findIndex((byte, address) => byte !== wasm.bytes[address]);
  expect(machine.base.snapshot.statics.length - firstWritten).toBeLessThan(VARIABLE_BYTES / 2);
});
