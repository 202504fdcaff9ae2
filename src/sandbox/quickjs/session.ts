import type { EffectCall, Scope, ScriptResults, ScriptSession } from '../../engine/scripts.ts';
import { SCRIPT_LIMITS } from '../../model/limits.ts';
import type { Row } from '../../model/table.ts';
import { nameScript } from '../scripts/details.ts';
import { slotOf, type RowScript } from '../scripts/link.ts';
import { ScriptHost } from '../scripts/script-host.ts';
import type { Compiled } from './compile.ts';
import type { Entry } from './entry.ts';
import { limitBehind, limitNamedBy, NO_MEMORY, OutOfRoom, OutOfTime } from './limits.ts';
import type { Machine, Supervisor, Value } from './machine.ts';
import { seededRandom } from './random.ts';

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

  /** Gives up the machine. */
  close(): void {
    this.#closed = true;
  }

  poll(): void {
    this.#check(this.#stopwatch());
  }

  random(): number {
    return (this.#random ??= seededRandom(this.scope.seed))();
  }

  override effect(name: EffectCall['name'], argsJson: string): boolean {
    if ((this.#effectsLength += argsJson.length) > SCRIPT_LIMITS.memoryBytes) throw new OutOfRoom(NO_MEMORY);
    return super.effect(name, argsJson);
  }

  protected limitNamedBy(message: string): string | undefined {
    return limitNamedBy(message);
  }

  #run(row: Row, script: Exclude<keyof Entry, 'common'>, to: string | null): string {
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

  #enterMachine(row: Row, script: keyof Entry, program?: Value): string {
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
