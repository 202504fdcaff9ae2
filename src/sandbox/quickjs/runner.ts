import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import type { EffectName, Program, Scope, ScriptResults, ScriptRunner, ScriptSession } from '../../engine/scripts.ts';
import { SCRIPT_LIMITS } from '../../model/limits.ts';
import { Refusal } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import {
  capped,
  FILENAME,
  link,
  nameFault,
  nameScript,
  placesIn,
  slotOf,
  type RowScript,
  type ScriptSpan,
} from '../link.ts';
import { ScriptHost } from '../script-host.ts';
import { Machine, type JsValue, type Supervisor } from './machine.ts';
import type { EntryPoints } from './prelude.ts';
import { limitBehind, limitNamedBy, loadQuickJs, NO_MEMORY, OutOfMemory, OutOfTime, type Snapshot } from './wasm.ts';

/** QuickJS as it is with a table's scripts compiled and none of them run. */
interface Compiled {
  snapshot: Snapshot;
  /** What runs the common script. Without one, it has run before the snapshot. */
  program: JsValue | undefined;
  spans: ScriptSpan[];
}

export function compile(machine: Machine, program: Program): Compiled {
  const { source, spans } = link(program);
  machine.restore(machine.base.snapshot);
  try {
    const linked = machine.evaluate(source, FILENAME);
    if (!program.script) machine.enter('common', linked);
    return { program: program.script ? linked : undefined, snapshot: machine.snapshot(), spans };
  } catch (error) {
    if (error instanceof SyntaxError) {
      const stack = error.stack ?? '';
      const span = placesIn(stack, spans)[0]?.span;
      const where = span ? nameFault(span.row, span.name, stack, spans) : 'The table';
      throw new Refusal('script_error', `${where}: ${capped(error.message)}`);
    }
    machine.broken = true;
    const limit = limitBehind(error);
    throw limit ? new Refusal('script_limit', `The table cannot be compiled: ${limit}`) : error;
  }
}

/** A stand-in for `Math.random` that gives the same numbers for the same seed: the sfc32 generator. */
function seededRandom(seed: string): () => number {
  const digest = createHash('sha256').update(seed).digest();
  let [a = 0, b = 0, c = 0, counter = 0] = [0, 4, 8, 12].map((offset) => digest.readInt32LE(offset));
  function next(): number {
    const sum = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return sum >>> 0;
  }
  return () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}

/** The scripts of one event in QuickJS, and the count against each of their limits. */
export class Session extends ScriptHost implements ScriptSession, Supervisor {
  readonly #machine: Machine;
  readonly #compiled: Compiled;
  readonly #runningMs: number;
  readonly #stopwatch: () => number;
  #random: (() => number) | undefined;
  #started = false;
  #closed = false;
  #usedMs = 0;
  #deadline = 0;
  #effectsLength = 0;

  constructor(machine: Machine, compiled: Compiled, scope: Scope, runningMs: number, stopwatch: () => number) {
    super(scope, compiled.spans);
    this.#machine = machine;
    this.#compiled = compiled;
    this.#runningMs = runningMs;
    this.#stopwatch = stopwatch;
  }

  condition(row: Row, to: string | null): boolean {
    return row.condition === undefined || this.#run(row, 'condition', to) === 'true';
  }

  action(row: Row, to: string | null): void {
    if (row.action !== undefined) this.#run(row, 'action', to);
  }

  dueAt(row: Row, to: string | null): number | null {
    return row.at === undefined ? null : this.dateIn(this.#run(row, 'at', to));
  }

  results(): ScriptResults {
    if (this.failure) throw this.failure;
    return this.soFar();
  }

  /** Ends the session, so that another can use the machine. */
  close(): void {
    this.#closed = true;
  }

  poll(): void {
    this.#check(this.#stopwatch());
  }

  random(): number {
    return (this.#random ??= seededRandom(this.scope.seed))();
  }

  override effect(name: EffectName, argsJson: string): boolean {
    if ((this.#effectsLength += argsJson.length) > SCRIPT_LIMITS.memoryBytes) throw new OutOfMemory(NO_MEMORY);
    return super.effect(name, argsJson);
  }

  protected limitNamedBy(message: string): string | undefined {
    return limitNamedBy(message);
  }

  #run(row: Row, script: Exclude<keyof EntryPoints, 'common'>, to: string | null): string {
    if (this.failure) throw this.failure;
    if (this.#closed) throw new Error('A later session has ended this one');
    this.row = row;
    this.to = to;
    if (!this.#started) {
      this.#started = true;
      this.#machine.restore(this.#compiled.snapshot, this, this.scope.now);
      if (this.#compiled.program) this.#enterMachine(row, 'common', this.#compiled.program);
    }
    return this.#enterMachine(row, script);
  }

  #enterMachine(row: Row, script: keyof EntryPoints, program?: JsValue): string {
    const machine = this.#machine;
    const start = this.#stopwatch();
    this.script = script;
    this.#deadline = start + this.#runningMs - this.#usedMs;
    let json;
    try {
      json = machine.enter(script, program ?? machine.number(slotOf(row, script as RowScript)));
    } catch (error) {
      machine.broken = true;
      const limit = limitBehind(error);
      throw limit ? this.stop('script_limit', limit) : (this.failure ??= error);
    }
    const end = this.#stopwatch();
    this.#usedMs += end - start;
    this.#check(end);
    if (json === undefined) throw this.stop('script_error', 'it threw something that cannot be shown');
    return json;
  }

  #check(time: number): void {
    if (time > this.#deadline) {
      this.failure ??= new OutOfTime(`${nameScript(this.row, this.script)}: it ran for over ${this.#runningMs} ms`);
    }
    if (this.failure) throw this.failure;
  }
}

const ROW: Row = {
  index: 0,
  label: 'Warm-up',
  event: 'onCreate',
  states: [],
  manual: false,
  edits: [],
  action: 'item.fields.list.push({ at: new Date() }); mail({ html: html`${item.text}${item.fields.list[0] * 2}` })',
};

/** It has only what that action reads. */
const SCOPE = {
  seed: '',
  now: 0,
  item: { fields: { list: [1.5] } },
  event: {},
  text: () => '<',
  reads: [],
} as Partial<Scope> as Scope;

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
