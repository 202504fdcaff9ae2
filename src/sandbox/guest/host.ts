import type { EffectName, QueryName, ValueName } from '../../engine/scripts.ts';
import type { Json, JsonObject } from '../../model/json.ts';

/** The names whose properties are fetched one at a time. */
export type RecordName = 'item' | 'event';

/**
 * All that the code in this folder can reach. Its `create…` functions are sent into the sandbox as source text, so each
 * must refer to nothing outside itself. What a script supplies goes out as JSON text, which no NUL cuts short, and what
 * comes back is a copy.
 */
export interface Host {
  keys(name: RecordName): string[];
  property(name: RecordName, key: string): Json | undefined;
  value(name: ValueName): JsonObject | null;
  /** The fields and parts of the item to which writes have no effect. */
  kept(): string[];
  /** What can be read of each attachment. */
  reads(): readonly string[];
  /** Undefined if the query is wrong, which ends the event. */
  query(name: QueryName, argsJson: string): Json | undefined;
  random(): number;
  /** Records a call. False once the event has had all the effects that it may. */
  effect(name: EffectName, argsJson: string): boolean;
  /** Reports the new value of a writable part of the item. */
  change(part: string, json: string): void;
  changeField(nameJson: string, json: string): void;
  removeField(nameJson: string): void;
  fail(messageJson: string): void;
  threw(messageJson: string, stackJson: string): void;
}

/** The code in this folder cannot import these lists, so it is handed them. */
export interface NameLists {
  writableParts: readonly string[];
  valueNames: readonly ValueName[];
  effectNames: readonly EffectName[];
  relativeKeys: readonly string[];
  reservedNames: readonly string[];
}
