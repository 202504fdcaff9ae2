import { LRUCache } from 'lru-cache';
import type { Program, Scope, ScriptRunner } from '../../engine/scripts.ts';
import type { Row } from '../../model/table.ts';
import { Machine } from './machine.ts';
import { compile, Session, type Compiled } from './session.ts';
import { loadQuickJs } from './wasm.ts';

const ROW: Row = {
  index: 0,
  label: 'Warm-up',
  event: 'onCreate',
  states: [],
  manual: false,
  edits: [],
  action: 'item.fields.list.push({ at: new Date() }); mail({ html: html`${item.text}${item.fields.list[0] * 2}` })',
};

const SCOPE: Scope = {
  seed: '',
  now: 0,
  item: { fields: { list: [1.5] } },
  event: {},
  text: () => '<',
  previous: () => null,
  reply: () => null,
  request: () => null,
  user: () => null,
};

/** V8 compiles each WebAssembly function at its first call, which would take milliseconds from the first event. */
function warmUp(machine: Machine): void {
  new Session(machine, compile(machine, { rows: [ROW] }), SCOPE, Infinity, () => 0).action(ROW, null);
}

const CACHE_BYTES = 64 * 2 ** 20;

/**
 * Runs restricted scripts in QuickJS, each event from a snapshot. The time limit is not checked during a native call,
 * so run this in a worker that can be terminated, with `stackSizeMb: 32`.
 */
export async function createQuickJsRunner({
  runningMs,
  stopwatch = () => performance.now(),
}: {
  runningMs: number;
  stopwatch?: () => number;
}): Promise<ScriptRunner> {
  const instantiate = await loadQuickJs();
  const cache = new LRUCache<Program, Compiled>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ snapshot }) => snapshot.statics.length + snapshot.heap.length,
  });
  let machine = new Machine(await instantiate());
  let session: Session | undefined;
  warmUp(machine);

  function open(program: Program, scope: Scope): Session | Promise<Session> {
    session?.close();
    if (machine.broken) return replaceMachine().then(() => open(program, scope));
    let compiled = cache.get(program);
    if (!compiled) cache.set(program, (compiled = compile(machine, program)));
    return (session = new Session(machine, compiled, scope, runningMs, stopwatch));
  }

  async function replaceMachine(): Promise<void> {
    machine = new Machine(await instantiate(), machine.base);
  }

  return { open };
}
