import type { Host } from './host.ts';

export type ValueHelpers = ReturnType<typeof createValues>;

/** Makes the functions that look at a script's values. They hold on to the built-ins, which a script may replace. */
export function createValues() {
  const { stringify } = JSON;
  const { setPrototypeOf } = Object;
  const { isArray } = Array;
  const { isFinite } = Number;
  const toText = String;
  const tagOf = Function.prototype.call.bind(Reflect.get(Object.prototype, 'toString')) as (value: unknown) => string;

  /** Takes away the prototype, to which a script could add traps or values. */
  const bare = <T extends object>(object: T): T => setPrototypeOf(object, null);

  /** Names a value in an error. */
  function describe(value: unknown): string {
    if (typeof value === 'string') return `the text ${stringify(value.length > 60 ? `${value.slice(0, 60)}…` : value)}`;
    if (typeof value === 'number' || value === undefined || isPlain(value)) return toText(value);
    if (value instanceof Date && !isFinite(value.getTime())) return 'an invalid Date';
    const kind = tagOf(value).slice('[object '.length, -1);
    return `${/^[AEIO]/.test(kind) ? 'an' : 'a'} ${kind}`;
  }

  const isPlain = (value: unknown): boolean =>
    typeof value === 'string' || typeof value === 'boolean' || value === null || isFinite(value);

  /** Like `JSON.stringify`, but it throws where that would lose a value. Dates and markup become text. */
  function faithfulJson(whole: unknown, name: string): string {
    if (isPlain(whole)) return stringify(whole);
    return stringify(whole, function (this: Record<string, unknown>, key: string, value: unknown) {
      if (typeof value === 'string' || typeof value === 'boolean' || isFinite(value)) return value;
      // An invalid Date has turned itself into null by now.
      if (value === null ? this[key] === null : isArray(value) || tagOf(value) === '[object Object]') return value;
      if (value === undefined && !isArray(this)) return value;
      const place = key === '' ? '' : ` at ${stringify(key)}`;
      throw `${name} cannot store ${describe(this[key])}${place}; use text, finite numbers, lists and plain objects`;
    });
  }

  return { bare, describe, isPlain, faithfulJson };
}

export type Guards = ReturnType<typeof createGuards>;

/** The names written to. True marks one that was given an object, which may change unseen, or is not JSON. */
type WriteLog = Record<string, boolean>;

/**
 * Makes the proxies that keep data from being changed, except the item by an action. They trap writes alone, so a
 * condition costs the same however large the item is, and only what an action wrote to is sent back.
 */
export function createGuards(host: Host, { bare, isPlain, faithfulJson }: ValueHelpers) {
  const { parse, stringify } = JSON;
  const { keys, hasOwn } = Object;
  const { defineProperty, deleteProperty } = Reflect;
  const Guarded = Proxy;

  const partWrites: WriteLog = bare({});
  const fieldWrites: WriteLog = bare({});
  const sealedObjects = new WeakSet<object>();
  /** Objects that actions put into the item. No proxy guards them, so other scripts are checked by comparison. */
  const inserted = new Set<unknown>();
  let insertedJson: string | undefined;
  let acting = false;
  let keptNames: WriteLog | undefined;
  /** A forbidden write. It is thrown again when the script ends, so that catching it does not help. */
  let violation: Error | undefined;

  function refuse(message: string): never {
    throw (violation = new TypeError(message));
  }

  function requireAction(attempt: string): void {
    if (!acting) refuse(`only an action can ${attempt}`);
  }

  function readOnly(name: string): ProxyHandler<object> {
    const trap = () => refuse(`${name} is read-only`);
    return bare({ defineProperty: trap, deleteProperty: trap, setPrototypeOf: trap, preventExtensions: trap });
  }

  /** When scripts are run again to renew a request, they must not undo what has been edited since. */
  function kept(): WriteLog {
    if (!keptNames) {
      keptNames = bare<WriteLog>({});
      const names = host.kept();
      for (let i = 0; i < names.length; i++) keptNames[names[i]!] = true;
    }
    return keptNames;
  }

  const isKept = (log: WriteLog, name: string): boolean =>
    acting && name in kept() && (log === fieldWrites || name !== 'fields');

  /** Gives a file, or each of a list of them, its `text` and `invoice`. They are fetched when read, and never stored. */
  function withReadings<T>(files: T): T {
    for (const file of [files].flat() as { hash?: unknown }[]) {
      for (const kind of typeof file?.hash === 'string' ? host.reads() : []) {
        let reading: unknown;
        const get = () => (reading ??= host.query('reading', stringify([file.hash, kind])));
        defineProperty(file, kind, { get });
      }
    }
    return files;
  }

  /** Notes a write, and gives the value to store. */
  function admit(log: WriteLog, name: string, value: unknown): unknown {
    requireAction('change the item');
    log[name] ||= !isPlain(value);
    if (typeof value !== 'object' || value === null) return value;
    // A copy, so that `item.attachments = reply.attachments` leaves a list that can be added to.
    const stored = sealedObjects.has(value) ? parse(stringify(value)) : value;
    if (stored !== value && log === partWrites && name === 'attachments') withReadings(stored);
    inserted.add(stored);
    return stored;
  }

  /** Notes writes under `name`, or without one, under the key that is written. */
  class WriteGuard implements ProxyHandler<object> {
    readonly #log: WriteLog;
    readonly #name: string | undefined;

    constructor(log: WriteLog, name?: string) {
      this.#log = log;
      this.#name = name;
    }

    defineProperty(target: object, key: string, descriptor: PropertyDescriptor): boolean {
      if (isKept(this.#log, this.#name ?? key)) return true;
      const value = admit(this.#log, this.#name ?? key, descriptor.value);
      return defineProperty(target, key, typeof value === 'object' ? { ...descriptor, value } : descriptor);
    }

    deleteProperty(target: object, key: string): boolean {
      if (isKept(this.#log, this.#name ?? key)) return true;
      admit(this.#log, this.#name ?? key, null);
      return deleteProperty(target, key);
    }

    setPrototypeOf(): never {
      return refuse('the data in an item cannot be given a prototype');
    }

    preventExtensions(): never {
      return refuse('the data in an item cannot be frozen');
    }
  }
  bare(WriteGuard.prototype);
  const fieldsGuard = new WriteGuard(fieldWrites);

  function guarded(object: object, guard: ProxyHandler<object>, register?: WeakSet<object>): object {
    const children = object as Record<string, unknown>;
    const names = keys(children);
    for (let i = 0; i < names.length; i++) {
      const name = names[i]!;
      const child = children[name];
      if (typeof child !== 'object' || child === null) continue;
      children[name] = guarded(child, guard === fieldsGuard ? new WriteGuard(fieldWrites, name) : guard, register);
    }
    const proxy = new Guarded(object, guard);
    register?.add(proxy);
    return proxy;
  }

  /** Gives what `item.fields = fields` stores. The fields that are kept carry over, and stay guarded. */
  function replaceFields(fields: unknown, current: () => unknown): unknown {
    const stored = admit(partWrites, 'fields', fields);
    const names = keys(kept());
    if (names.length === 0 || typeof stored !== 'object' || stored === null) return stored;
    const old = (current() ?? {}) as Record<string, unknown>;
    for (let i = 0; i < names.length; i++) {
      const name = names[i]!;
      const property = { value: old[name], writable: true, enumerable: true, configurable: true };
      if (hasOwn(old, name)) defineProperty(stored, name, property);
      else deleteProperty(stored, name);
    }
    return new Guarded(stored, fieldsGuard);
  }

  function reportChanges(item: Record<string, unknown>): void {
    const fieldsReplaced = 'fields' in partWrites;
    for (const part in partWrites) {
      host.change(part, faithfulJson(item[part] ?? null, `item.${part}`));
      if (!partWrites[part]) delete partWrites[part];
    }
    if (fieldsReplaced) return;
    for (const name in fieldWrites) {
      const fields = item.fields as Record<string, unknown>;
      const value = hasOwn(fields, name) ? fields[name] : undefined;
      if (value === undefined) host.removeField(stringify(name));
      else host.changeField(stringify(name), faithfulJson(value, `item.fields.${name}`));
      if (!fieldWrites[name]) delete fieldWrites[name];
    }
  }

  function fingerprint(): string {
    try {
      return stringify([...inserted]);
    } catch {
      // What has no JSON was taken out of the item again, or its action would have failed.
      return '';
    }
  }

  return {
    refuse,
    requireAction,
    readOnly,
    withReadings,
    sealed: (object: object, name: string) => guarded(object, readOnly(name), sealedObjects),
    writable: (object: object, part: string) =>
      guarded(object, part === 'fields' ? fieldsGuard : new WriteGuard(partWrites, part)),
    keepsPart: (part: string) => isKept(partWrites, part),
    replaceFields,
    admitPart: (part: string, value: unknown) => admit(partWrites, part, value),

    beginScript(isAction: boolean): void {
      if (isAction) insertedJson = undefined;
      else if (inserted.size > 0) insertedJson ??= fingerprint();
      acting = isAction;
    },

    endScript(item: Record<string, unknown>): void {
      const wasAction = acting;
      acting = false;
      if (wasAction) reportChanges(item);
      else if (insertedJson !== undefined && insertedJson !== fingerprint()) requireAction('change the item');
      if (violation) throw violation;
    },
  };
}
