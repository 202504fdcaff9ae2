import type { Guards } from './guards.ts';
import type { Host, RecordName, ValueName } from './host.ts';
import type { Values } from './values.ts';

export type Views = ReturnType<typeof createViews>;

type Bag = Record<string | symbol, unknown>;

/** Makes what scripts see of the item and the event. Each piece is fetched when it is first read. */
export function createViews(host: Host, { bare }: Values, guards: Guards, writableParts: readonly string[]) {
  /** `moving` is the key whose value may differ from one script to the next. */
  function createRecord(name: RecordName, moving: string, writableKeys: readonly string[]): Bag {
    const writable: Bag = bare(Object.fromEntries(writableKeys.map((key) => [key, true])));
    const known: Bag = bare({});
    const has = (key: string | symbol) => typeof key === 'string' && host.keys(name).includes(key);

    function get(target: object, key: string | symbol): unknown {
      if (key in known) return known[key];
      if (typeof key !== 'string') return undefined;
      const value = host.property(name, key);
      if (value === undefined) return (target as Bag)[key];
      if (key === moving) return value;
      if (typeof value !== 'object' || value === null) return (known[key] = value);
      return (known[key] = writable[key] ? guards.writable(value, key) : guards.sealed(value, `${name}.${key}`));
    }

    const traps: ProxyHandler<Bag> = {
      ...guards.readOnly(name),
      get,
      set(target, key, value) {
        if (!writable[key]) guards.refuse(`${name}.${String(key)} is read-only`);
        if (key === 'fields') known[key] = guards.replaceFields(value, () => get(target, key));
        else if (!guards.keepsPart(key as string)) known[key] = guards.admitPart(key as string, value);
        return true;
      },
      has: (target, key) => has(key) || key in target,
      ownKeys: () => host.keys(name),
      getOwnPropertyDescriptor: (target, key) =>
        has(key) ? { get: () => get(target, key), enumerable: true, configurable: true } : undefined,
    };
    return new Proxy({}, bare(traps));
  }

  const values: Bag = bare({});

  return {
    item: createRecord('item', 'state', writableParts),
    event: createRecord('event', 'to', []),
    value(name: ValueName): unknown {
      if (name in values) return values[name];
      const value = host.value(name);
      return (values[name] = value && guards.sealed(value, name));
    },
  };
}
