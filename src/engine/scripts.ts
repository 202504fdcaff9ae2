// What a table's scripts are given, and how the engine runs them. Script processes load this file, so keep it light.
import type { Json, JsonObject } from '../model/json.ts';
import type { Row } from '../model/table.ts';

/** The functions by which an action has effects. `effects.ts` carries them out once the scripts have ended. */
export const EFFECT_NAMES = [
  'ask',
  'remind',
  'escalate',
  'mail',
  'audit',
  'remove',
  'webhook',
  'moveTo',
  'copyTo',
  'spawn',
  'call',
] as const;
export type EffectName = (typeof EFFECT_NAMES)[number];

/** The read-only objects that are fetched whole when a script first reads them. `scope.ts` makes them. */
export const VALUE_NAMES = ['previous', 'reply', 'request', 'parent', 'child', 'result'] as const;
export type ValueName = (typeof VALUE_NAMES)[number];
type ScriptValues = Record<ValueName, () => JsonObject | null>;

/**
 * The functions that read something outside the item. `scope.ts` answers them for restricted scripts, and
 * `sinks/script-store.ts` for privileged ones. `sandbox/guest/globals.ts` has the side that scripts call.
 */
export const QUERY_NAMES = ['user', 'rows', 'find', 'children', 'reading'] as const;
export type QueryName = (typeof QUERY_NAMES)[number];
type ScriptQueries = Record<QueryName, (...args: Json[]) => Json>;

const words = (text: string) => text.split(' ');

const ITEM_KEYS = [
  ...words('id folder state version createdBy agent automatic from fromName replyTo to cc bcc date messageId text'),
  ...words('subject fields readers authors attachments'),
];

export const RELATIVE_KEYS = words('id folder state open subject fields');

/** The objects that every script is given, with their keys. */
export const GIVEN_OBJECTS: ReadonlyMap<string, readonly string[]> = new Map([
  ['item', ITEM_KEYS],
  ['previous', ITEM_KEYS],
  ['event', words('type actor verified automatic from to changed comment at routedFrom')],
  ['reply', words('from replyTo text attachments via choice comment outcome')],
  ['request', words('id status choices pending answers outcome')],
  ['parent', RELATIVE_KEYS],
  ['child', RELATIVE_KEYS],
  ['result', words('connection path ok status body error')],
]);

export const GIVEN_NAMES = [
  ...GIVEN_OBJECTS.keys(),
  ...words('children user hasRole lookup lookupAll find html fail'),
  ...EFFECT_NAMES,
];

/** A table may not declare these. Any other name of ours gives way to the table's own, so a new one breaks no table. */
export const RESERVED_NAMES = [
  ...words('item previous event reply request user hasRole html fail'),
  ...words('ask remind escalate mail audit remove webhook moveTo copyTo'),
];

type Awaitable<T> = T | Promise<T>;

/** The scripts of one version of a table. A runner may cache what it compiles, by the identity of this object. */
export interface Program {
  script?: string;
  rows: readonly Row[];
}

/** What the scripts of one event see. */
export interface Scope extends ScriptValues, ScriptQueries {
  /** Seeds `Math.random`. */
  seed: string;
  /** What `Date.now()` gives. */
  now: number;
  /** The item without its `text`. Only `subject`, `fields`, `readers`, `authors` and `attachments` are writable. */
  item: JsonObject;
  /** The event without its `to`, which each call of a script gives. */
  event: JsonObject;
  /** The fields and parts of the item to which writes have no effect. */
  kept?: string[];
  /** What can be read of each attachment, by the table's `read`. */
  reads: readonly string[];
  /** The item's text may be large, so it is fetched only if a script reads it. */
  text(): string;
}

/** A call that a script made. Like all that leaves the sandbox, it is unchecked. */
export interface EffectCall {
  row: number;
  name: EffectName;
  args: Json[];
}

export interface ScriptResults {
  /** The writable parts of the item, unchecked. Null if no action wrote to it. */
  item: JsonObject | null;
  effects: EffectCall[];
}

/**
 * The scripts of one event, which share a state and one allowance of time and memory.
 * A script that throws, calls `fail()` or passes a limit makes the call throw a `Refusal` with the code
 * `script_error`, `refused` or `script_limit`, and ends the session.
 */
export interface ScriptSession {
  /** `to` is what the script sees as `event.to`. */
  condition(row: Row, to: string | null): Awaitable<boolean>;
  action(row: Row, to: string | null): Awaitable<void>;
  /** The date that an `at` row gives, in milliseconds, or null. Like a condition, it can change nothing. */
  dueAt(row: Row, to: string | null): Awaitable<number | null>;
  /** From here on, scripts see this as `item.state`. */
  enter(state: string): void;
  /** What the actions have done so far. */
  results(): Awaitable<ScriptResults>;
}

export interface ScriptRunner {
  /** Starts from a clean state. It ends any earlier session. */
  open(program: Program, scope: Scope): Awaitable<ScriptSession>;
}
