import {
  EFFECT_NAMES,
  RELATIVE_KEYS,
  RESERVED_NAMES,
  VALUE_NAMES,
  type EffectCall,
  type EffectName,
  type QueryName,
  type Scope,
  type ScriptResults,
  type ValueName,
} from '../engine/scripts.ts';
import { isObject, own, type Json, type JsonObject } from '../model/json.ts';
import { CHILD_LIMITS, SCRIPT_LIMITS } from '../model/limits.ts';
import { Refusal, type ProblemCode } from '../model/problem.ts';
import type { Row } from '../model/table.ts';
import { FIRST_MOMENT, LAST_MOMENT, parseIsoTime } from '../model/time.ts';
import type { Host, RecordName } from './guest/host.ts';
import { capped, isStatements, nameFault, nameScript, type ScriptName, type ScriptSpan } from './link.ts';

const WRITABLE_PARTS = ['subject', 'fields', 'readers', 'authors', 'attachments'];
export const NAME_LISTS = {
  writableParts: WRITABLE_PARTS,
  valueNames: VALUE_NAMES,
  effectNames: EFFECT_NAMES,
  relativeKeys: RELATIVE_KEYS,
  reservedNames: RESERVED_NAMES,
};

/** The writable parts of an item, with the changes that actions report. The original is shared, never changed. */
class WrittenItem {
  readonly #parts: JsonObject = {};
  /** Made at the first change to a single field. */
  #fields: Map<string, Json> | undefined;
  #isPartSet = false;

  constructor(original: JsonObject) {
    for (const part of WRITABLE_PARTS) if (original[part] !== undefined) this.#parts[part] = original[part];
  }

  setPart(part: string, value: Json): void {
    this.#isPartSet = true;
    if (part === 'fields') this.#fields = undefined;
    if (WRITABLE_PARTS.includes(part)) this.#parts[part] = value;
  }

  /** Undefined removes the field. */
  setField(name: string, value: Json | undefined): void {
    if (!isObject(this.#parts.fields)) return;
    this.#fields ??= new Map(Object.entries(this.#parts.fields));
    if (value === undefined) this.#fields.delete(name);
    else this.#fields.set(name, value);
  }

  /** Null if nothing was written. */
  current(): JsonObject | null {
    if (this.#fields) return { ...this.#parts, fields: Object.fromEntries(this.#fields) };
    return this.#isPartSet ? { ...this.#parts } : null;
  }
}

/**
 * What the scripts of one event call, in either mode. It keeps the effects, the changes and the first failure
 * out here, where a restricted script cannot tamper with them.
 */
export abstract class ScriptHost implements Host {
  protected readonly scope: Scope;
  /** The first failure. It stands even if the script catches the exception. */
  protected failure: unknown;
  protected row: Row | undefined;
  protected script: ScriptName = 'common';
  protected to: string | null = null;
  readonly #spans: readonly ScriptSpan[];
  readonly #item: WrittenItem;
  readonly #effects: EffectCall[] = [];
  #children = 0;
  #state: Json | undefined;

  constructor(scope: Scope, spans: readonly ScriptSpan[]) {
    this.scope = scope;
    this.#spans = spans;
    this.#state = scope.item.state;
    this.#item = new WrittenItem(scope.item);
  }

  abstract random(): number;

  enter(state: string): void {
    this.#state = state;
  }

  keys(name: RecordName): string[] {
    return [...new Set(Object.keys(this.scope[name])).add(name === 'item' ? 'text' : 'to')];
  }

  property(name: RecordName, key: string): Json | undefined {
    if (name === 'event') return key === 'to' ? this.to : own(this.scope.event, key);
    if (key === 'text') return this.scope.text();
    return key === 'state' ? this.#state : own(this.scope.item, key);
  }

  value(name: ValueName): JsonObject | null {
    return this.scope[name]();
  }

  kept(): string[] {
    return this.scope.kept ?? [];
  }

  reads(): readonly string[] {
    return this.scope.reads;
  }

  query(name: QueryName, argsJson: string): Json | undefined {
    try {
      return this.scope[name](...(JSON.parse(argsJson) as Json[]));
    } catch (error) {
      if (!(error instanceof Refusal) || error.problem.code !== 'script_error') throw error;
      this.stop('script_error', `${name === 'rows' ? 'lookup' : name}(): ${error.message}`);
      return undefined;
    }
  }

  effect(name: EffectName, argsJson: string): boolean {
    const args = this.#fromAction(argsJson);
    if (name === 'spawn' && ++this.#children > CHILD_LIMITS.inEvent) {
      this.stop('script_limit', `an event can make at most ${CHILD_LIMITS.inEvent} children`);
    } else if (name !== 'spawn' && this.#effects.length - this.#children >= SCRIPT_LIMITS.effects) {
      this.stop('script_limit', `an event can have at most ${SCRIPT_LIMITS.effects} effects`);
    } else if (Array.isArray(args)) {
      this.#effects.push({ row: this.row!.index, name, args });
    } else {
      this.stop('script_error', `the arguments of ${name}() cannot be read`);
    }
    return !this.failure;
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

  fail(messageJson: string): void {
    this.failure ??= new Refusal('refused', capped(String(JSON.parse(messageJson))));
  }

  threw(messageJson: string, stackJson: string): void {
    if (this.failure) return;
    const message = String(JSON.parse(messageJson));
    const where = nameFault(this.row, this.script, String(JSON.parse(stackJson)), this.#spans);
    const limit = this.limitNamedBy(message);
    this.failure = new Refusal(limit ? 'script_limit' : 'script_error', `${where}: ${limit ?? capped(message)}`);
  }

  /** The limit that an error in a script stands for, if any. */
  protected abstract limitNamedBy(message: string): string | undefined;

  /** The results so far. The parts of the item that no action wrote to are shared with the scope, and not copied. */
  protected soFar(): ScriptResults {
    return { item: this.#item.current(), effects: [...this.#effects] };
  }

  protected stop(code: ProblemCode, message: string): unknown {
    return (this.failure ??= new Refusal(code, `${nameScript(this.row, this.script)}: ${capped(message)}`));
  }

  /** Reads what an `at` expression gave. */
  protected dateIn(json: string): number | null {
    if (json === 'null') return null;
    const value: unknown = JSON.parse(json);
    const time = typeof value === 'string' ? parseIsoTime(value) : value;
    if (typeof time === 'number' && time >= FIRST_MOMENT && time <= LAST_MOMENT) return Math.ceil(time);
    const fix = 'use a Date, milliseconds, or ISO 8601 such as "2027-01-31" or "2027-01-31T09:00Z"';
    throw this.stop('script_error', `it gave ${json.slice(0, 80)}, which is no clear date; ${fix}`);
  }

  /** A `toJSON` of the script's own can turn a value into nothing. */
  #fromAction(json: string): Json {
    if (isStatements(this.script) && json !== 'undefined') return JSON.parse(json);
    throw this.stop('script_error', 'it gave a value that has no JSON');
  }
}
