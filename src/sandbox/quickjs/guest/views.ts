import type { Host, RecordName, ValueName } from './host.ts';
import type { Values } from './values.ts';

export type Views = ReturnType<typeof createViews>;

type Bag = Record<string | symbol, unknown>;

/** A writable part of the item. */
interface Part {
  key: string;
  guard: ProxyHandler<object>;
  changed: boolean;
  /** It was given something other than a plain value, so it may change unseen, or not be JSON. */
  loose: boolean;
}

/**
 * Makes what scripts see of the item and the event. Data is fetched when it is first read, and every object in it is
 * put behind a proxy that traps writes alone. So a condition costs the same however large the item is, and only the
 * parts that an action wrote to are sent back.
 */
export function createViews(host: Host, { isPlain, faithfulJson }: Values, writable: readonly string[]) {
  const { parse, stringify } = JSON;
  const { keys } = Object;
  const { defineProperty, deleteProperty } = Reflect;
  const Guarded = Proxy;
  /** Without a prototype, to which a script could add traps or values. */
  const bare = <T extends object>(object: T): T => Object.setPrototypeOf(object, null);

  let acting = false;
  /** Kept, so that catching it does not help. */
  let trespass: Error | undefined;
  const readOnlyObjects = new WeakSet<object>();
  /** Objects that actions put into the item. No proxy guards them, so conditions are checked by comparison. */
  const inserted = new Set<unknown>();
  let insertedJson: string | undefined;

  function requireAction(attempt: string): void {
    if (!acting) throw (trespass = new TypeError(`only an action can ${attempt}`));
  }

  function readOnly(name: string): ProxyHandler<object> {
    const refuse = (): never => {
      throw (trespass = new TypeError(`${name} is read-only`));
    };
    return bare({ defineProperty: refuse, deleteProperty: refuse, setPrototypeOf: refuse, preventExtensions: refuse });
  }

  function guarded(value: unknown, guard: ProxyHandler<object>, register?: WeakSet<object>): unknown {
    if (typeof value !== 'object' || value === null) return value;
    const names = keys(value);
    for (let i = 0; i < names.length; i++) {
      const child = (value as Bag)[names[i]!];
      if (typeof child === 'object') (value as Bag)[names[i]!] = guarded(child, guard, register);
    }
    const proxy = new Guarded(value, guard);
    register?.add(proxy);
    return proxy;
  }

  const sealed = (value: unknown, name: string) =>
    typeof value === 'object' ? guarded(value, readOnly(name), readOnlyObjects) : value;

  /** Notes a write to a part, and gives the value to store. */
  function admit(part: Part, value: unknown): unknown {
    requireAction('change the item');
    part.changed = true;
    if (isPlain(value)) return value;
    // A copy, so that `item.attachments = reply.attachments` leaves a list that can be added to.
    if (readOnlyObjects.has(value as object)) return guarded(parse(stringify(value)), part.guard);
    part.loose = true;
    inserted.add(value);
    return value;
  }

  function createPart(key: string): Part {
    const guard: ProxyHandler<object> = bare({
      ...readOnly(`the shape of item.${key}`),
      defineProperty(target, name, descriptor) {
        const value = admit(part, descriptor.value);
        return defineProperty(target, name, value === descriptor.value ? descriptor : { ...descriptor, value });
      },
      deleteProperty(target, name) {
        admit(part, null);
        return deleteProperty(target, name);
      },
    });
    const part = { key, guard, changed: false, loose: false };
    return part;
  }

  const parts = writable.map(createPart);
  const partByKey: Record<string | symbol, Part> = bare(Object.fromEntries(parts.map((part) => [part.key, part])));

  /** `moving` is the key whose value differs from script to script. */
  function createRecord(name: RecordName, moving: string, ownParts: typeof partByKey) {
    const known: Bag = bare({});
    const has = (key: string | symbol) => typeof key === 'string' && host.keys(name).includes(key);
    function get(target: object, key: string | symbol): unknown {
      if (key in known) return known[key];
      const value = typeof key === 'string' ? host.property(name, key) : undefined;
      if (value === undefined) return (target as Bag)[key];
      if (key === moving) return value;
      if (typeof value !== 'object') return (known[key] = value);
      const part = ownParts[key];
      return (known[key] = part ? guarded(value, part.guard) : sealed(value, `${name}.${key as string}`));
    }
    const traps: ProxyHandler<object> = {
      ...readOnly(name),
      get,
      set(_, key, value) {
        const part = ownParts[key];
        if (!part) throw (trespass = new TypeError(`${name}.${String(key)} is read-only`));
        known[key] = admit(part, value);
        return true;
      },
      has: (target, key) => has(key) || key in target,
      ownKeys: () => host.keys(name),
      getOwnPropertyDescriptor: (target, key) =>
        has(key) ? { get: () => get(target, key), enumerable: true, configurable: true } : undefined,
    };
    return new Guarded({}, bare(traps)) as Bag;
  }

  const item = createRecord('item', 'state', partByKey);
  const values: Bag = bare({});

  function reportChanges(): void {
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i]!;
      if (!part.changed) continue;
      const value = item[part.key];
      host.change(part.key, part.loose ? faithfulJson(value, `item.${part.key}`) : stringify(value));
      part.changed = part.loose;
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
    item,
    event: createRecord('event', 'to', bare({})),
    value: (name: ValueName) => (name in values ? values[name] : (values[name] = sealed(host.value(name), name))),
    requireAction,

    /** Starts a script, which may change the item only if it is an action. */
    begin(isAction: boolean): void {
      if (isAction) insertedJson = undefined;
      else if (inserted.size > 0) insertedJson ??= fingerprint();
      acting = isAction;
    },

    end(): void {
      const wasAction = acting;
      acting = false;
      if (wasAction) reportChanges();
      else if (insertedJson !== undefined && insertedJson !== fingerprint()) requireAction('change the item');
      if (trespass) throw trespass;
    },
  };
}
