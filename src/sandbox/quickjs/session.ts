import type { EffectCall, Scope, ScriptResults, ScriptSession } from '../../engine/scripts.ts';
import { own, type Json, type JsonObject } from '../../model/json.ts';
import { SCRIPT_LIMITS } from '../../model/limits.ts';
import { Refusal, type ProblemCode } from '../../model/problem.ts';
import type { Row } from '../../model/table.ts';
import { ChangedItem } from './changed-item.ts';
import type { Compiled } from './compile.ts';
import { capped, nameFault, nameScript } from './details.ts';
import { dueDateOf } from './due-date.ts';
import type { RecordName, ValueName } from './guest/host.ts';
import { limitBehind, limitNamedBy, NO_MEMORY, OutOfRoom, OutOfTime } from './limits.ts';
import { slotOf, type RowScript, type ScriptName } from './link.ts';
import type { Machine, Supervisor } from './machine.ts';
import { seededRandom } from './random.ts';

/**
 * The scripts of one event. It is also what they call, and it keeps the effects, the changes and the count against
 * each limit out here, where no script can tamper with them.
 */
export class Session implements ScriptSession, Supervisor {
  readonly #machine: Machine;
  readonly #compiled: Compiled;
  readonly #scope: Scope;
  readonly #runningMs: number;
  readonly #item: ChangedItem;
  readonly #effects: EffectCall[] = [];
  #state: Json | undefined;
  #random: (() => number) | undefined;
  #started = false;
  #closed = false;
  #usedMs = 0;
  #deadline = 0;
  #effectsLength = 0;
  /** The first reason to stop. It stands, whatever the script does next. */
  #failure: unknown;
  #row: Row | undefined;
  #script: ScriptName = 'common';
  #to: string | null = null;

  constructor(machine: Machine, compiled: Compiled, scope: Scope, runningMs: number) {
    this.#machine = machine;
    this.#compiled = compiled;
    this.#scope = scope;
    this.#runningMs = runningMs;
    this.#state = scope.item.state;
    this.#item = new ChangedItem(scope.item);
  }

  condition(row: Row, to: string | null): boolean {
    return row.condition === undefined || this.#run(row, 'condition', to) === 'true';
  }

  action(row: Row, to: string | null): void {
    if (row.action !== undefined) this.#run(row, 'action', to);
  }

  dueAt(row: Row, to: string | null): number | null {
    const json = row.at === undefined ? 'null' : this.#run(row, 'at', to);
    if (json === 'null') return null;
    const time = dueDateOf(JSON.parse(json));
    if (time !== undefined) return time;
    const fix = 'use a Date, milliseconds, or ISO 8601 such as "2027-01-31" or "2027-01-31T09:00Z"';
    throw this.#stop('script_error', `it gave ${json.slice(0, 80)}, which is no clear date; ${fix}`);
  }

  enter(state: string): void {
    this.#state = state;
  }

  /** What no action wrote to is shared with the scope's item. */
  results(): ScriptResults {
    if (this.#failure) throw this.#failure;
    return { item: this.#item.current(), effects: [...this.#effects] };
  }

  /** Gives up the machine. */
  close(): void {
    this.#closed = true;
  }

  #run(row: Row, script: RowScript, to: string | null): string {
    if (this.#failure) throw this.#failure;
    if (this.#closed) throw new Error('A later session has ended this one');
    this.#row = row;
    this.#to = to;
    if (!this.#started) {
      this.#started = true;
      this.#machine.restore(this.#compiled.snapshot, this, this.#scope.now);
      this.#enterMachine(row, 'common');
    }
    return this.#enterMachine(row, script);
  }

  #enterMachine(row: Row, script: ScriptName): string {
    const machine = this.#machine;
    const start = performance.now();
    this.#script = script;
    this.#deadline = start + this.#runningMs - this.#usedMs;
    let json;
    try {
      json = machine.enter(script, script === 'common' ? this.#compiled.program : machine.number(slotOf(row, script)));
    } catch (error) {
      machine.broken = true;
      const limit = limitBehind(error);
      throw limit ? this.#stop('script_limit', limit) : (this.#failure ??= error);
    }
    const end = performance.now();
    this.#usedMs += end - start;
    this.#check(end);
    if (json === undefined) throw this.#stop('script_error', 'it threw something that cannot be shown');
    return json;
  }

  #stop(code: ProblemCode, message: string): unknown {
    return (this.#failure ??= new Refusal(code, `${nameScript(this.#row, this.#script)}: ${capped(message)}`));
  }

  #check(time: number): void {
    if (time > this.#deadline) {
      this.#failure ??= new OutOfTime(`${nameScript(this.#row, this.#script)}: it ran for over ${this.#runningMs} ms`);
    }
    if (this.#failure) throw this.#failure;
  }

  poll(): void {
    this.#check(performance.now());
  }

  keys(name: RecordName): string[] {
    return [...new Set(Object.keys(this.#scope[name])).add(name === 'item' ? 'text' : 'to')];
  }

  property(name: RecordName, key: string): Json | undefined {
    if (name === 'event') return key === 'to' ? this.#to : own(this.#scope.event, key);
    if (key === 'text') return this.#scope.text();
    return key === 'state' ? this.#state : own(this.#scope.item, key);
  }

  value(name: ValueName): JsonObject | null {
    return this.#scope[name]();
  }

  user(addressJson: string): Json {
    return this.#scope.user(JSON.parse(addressJson));
  }

  random(): number {
    return (this.#random ??= seededRandom(this.#scope.seed))();
  }

  effect(name: EffectCall['name'], argsJson: string): boolean {
    if ((this.#effectsLength += argsJson.length) > SCRIPT_LIMITS.memoryBytes) throw new OutOfRoom(NO_MEMORY);
    const args = this.#fromAction(argsJson);
    if (this.#effects.length >= SCRIPT_LIMITS.effects) {
      this.#stop('script_limit', `an event can have at most ${SCRIPT_LIMITS.effects} effects`);
    } else if (Array.isArray(args)) {
      this.#effects.push({ row: this.#row!.index, name, args });
    } else {
      this.#stop('script_error', `the arguments of ${name}() cannot be read`);
    }
    return !this.#failure;
  }

  change(part: string, json: string): void {
    this.#item.setPart(part, this.#fromAction(json));
  }

  changeField(nameJson: string, json: string): void {
    this.#item.setField(JSON.parse(nameJson), this.#fromAction(json));
  }

  removeField(nameJson: string): void {
    this.#item.setField(JSON.parse(nameJson), undefined);
  }

  /** A `toJSON` of the script's own can turn a value into nothing. */
  #fromAction(json: string): Json {
    if (this.#script === 'action' && json !== 'undefined') return JSON.parse(json);
    throw this.#stop('script_error', 'it gave a value that has no JSON');
  }

  fail(messageJson: string): void {
    this.#failure ??= new Refusal('refused', capped(String(JSON.parse(messageJson))));
  }

  threw(messageJson: string, stackJson: string): void {
    if (this.#failure) return;
    const message = String(JSON.parse(messageJson));
    const where = nameFault(this.#row, this.#script, String(JSON.parse(stackJson)), this.#compiled.spans);
    const limit = limitNamedBy(message);
    this.#failure = new Refusal(limit ? 'script_limit' : 'script_error', `${where}: ${limit ?? capped(message)}`);
  }
}
