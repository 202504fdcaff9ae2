import type { EffectName, QueryName } from '../../engine/scripts.ts';
import type { Guards, ValueHelpers } from './guards.ts';
import type { Host, NameLists, RecordName } from './host.ts';

export type Views = ReturnType<typeof createViews>;

type Properties = Record<string | symbol, unknown>;

/** Makes what scripts see of the item and the event. Each piece is fetched when it is first read. */
export function createViews(
  host: Host,
  { bare }: ValueHelpers,
  guards: Guards,
  { writableParts, valueNames, relativeKeys }: NameLists,
) {
  /** `moving` is the key whose value may differ from one script to the next. */
  function createRecord(name: RecordName, moving: string, writableKeys: readonly string[]): Properties {
    const writable: Properties = bare(Object.fromEntries(writableKeys.map((key) => [key, true])));
    const known: Properties = bare({});
    const has = (key: string | symbol) => typeof key === 'string' && host.keys(name).includes(key);

    function get(target: object, key: string | symbol): unknown {
      if (key in known) return known[key];
      if (typeof key !== 'string') return undefined;
      const value = host.property(name, key);
      if (value === undefined) return (target as Properties)[key];
      if (key === moving) return value;
      if (typeof value !== 'object' || value === null) return (known[key] = value);
      if (key === 'attachments') guards.withReadings(value);
      return (known[key] = writable[key] ? guards.writable(value, key) : guards.sealed(value, `${name}.${key}`));
    }

    const traps: ProxyHandler<Properties> = {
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

  /** Each key is fetched for all children at once, when it is first read of any. */
  function createChildren(): readonly object[] {
    const fetched: Record<string, unknown[]> = bare({});
    const valuesOf = (key: string) => {
      const all = (host.query('children', `["${key}"]`) ?? []) as unknown[];
      return (fetched[key] = key === 'fields' ? (guards.sealed(all, 'children') as unknown[]) : all);
    };
    type Child = { index: number };
    const isKey = (key: string | symbol) => relativeKeys.includes(key as string);
    const get = (child: Child, key: string) =>
      (fetched[key] ?? (isKey(key) ? valuesOf(key) : undefined))?.[child.index] ??
      (isKey(key) ? null : Reflect.get(Object.prototype, key));
    const traps = bare<ProxyHandler<Child>>({
      ...guards.readOnly('children'),
      get,
      has: (_, key) => isKey(key),
      ownKeys: () => relativeKeys,
      getOwnPropertyDescriptor: (child, key: string) =>
        isKey(key) ? { get: () => get(child, key), enumerable: true, configurable: true } : undefined,
    });
    const children = [];
    for (let index = 0, { length } = valuesOf('state'); index < length; index++)
      children[index] = new Proxy({ index }, traps);
    return Object.freeze(children);
  }

  const item = createRecord('item', 'state', writableParts);
  const event = createRecord('event', 'to', []);
  const values: Properties = bare({});
  const descriptors: PropertyDescriptorMap = {
    item: { value: item, writable: false },
    event: { value: event, writable: false },
  };
  for (const name of valueNames) {
    const get = () => {
      if (name in values) return values[name];
      const value = host.value(name);
      guards.withReadings(value?.attachments);
      return (values[name] = value && guards.sealed(value, name));
    };
    descriptors[name] = { get };
  }
  descriptors.children = { get: () => (values.children ??= createChildren()) };
  return { item, descriptors };
}

/** Makes the `html` template tag. */
export function createHtmlTag() {
  const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

  // A class, so that no data in an item can pass for markup.
  class Markup {
    readonly #text: string;

    constructor(text: string) {
      this.#text = text;
    }

    toString(): string {
      return this.#text;
    }

    toJSON(): string {
      return this.#text;
    }
  }

  const escape = (value: unknown) => String(value).replace(/[&<>"']/g, (sign) => ENTITIES[sign]!);

  function render(value: unknown): string {
    if (value === null || value === undefined) return '';
    if (value instanceof Markup) return value.toString();
    return Array.isArray(value) ? value.map(render).join('') : escape(value);
  }

  return function html(strings: TemplateStringsArray, ...values: unknown[]): { toString(): string } {
    if (!Array.isArray(strings?.raw)) throw new TypeError('html is a template tag; write html`<p>${text}</p>`');
    let text = '';
    for (let i = 0; i < strings.length; i++) text += (strings[i] ?? strings.raw[i]) + render(values[i]);
    return new Markup(text);
  };
}

/** Makes the functions that scripts can call. `engine/scripts.ts` lists their names. */
export function createFunctions(host: Host, guards: Guards, { effectNames }: NameLists, html: unknown) {
  const { stringify } = JSON;
  const toText = String;

  const effect = (name: EffectName) => {
    const attempt = `call ${name}()`;
    return (...args: unknown[]): void => {
      guards.requireAction(attempt);
      if (!host.effect(name, stringify(args))) throw new RangeError('too many effects');
    };
  };

  // The list is written by hand, since a script may have given arrays a `toJSON` of its own.
  const user = (address: unknown) =>
    typeof address === 'string' ? (host.query('user', `[${stringify(address)}]`) as { roles: unknown[] } | null) : null;

  /** A value that is undefined counts as empty. Leaving it out of a query would make more rows fit. */
  function query(name: QueryName, ...args: unknown[]): object[] {
    const answer = host.query(
      name,
      stringify(args, (_, value) => value ?? null),
    );
    if (answer === undefined) throw new Error(`${name} failed`);
    return answer as object[];
  }

  /** People capitalise their columns as they like. A misspelt one must not pass for an empty cell. */
  const rowTraps: ProxyHandler<Properties> = {
    get(row, key) {
      if (key in row || typeof key !== 'string' || key === 'toJSON' || key === 'then') return row[key];
      const column = Object.keys(row).find((one) => one.toLowerCase() === key.toLowerCase());
      if (column === undefined)
        throw new TypeError(`the list has no column "${key}"; it has ${Object.keys(row).join(', ')}`);
      return row[column];
    },
  };
  const rows = (list: unknown, values: unknown, all: boolean) =>
    query('rows', list, values, all).map((row) => new Proxy(row, rowTraps));

  return {
    lookup: (list: unknown, values: unknown) => rows(list, values, false)[0] ?? null,
    lookupAll: (list: unknown, values: unknown = {}) => rows(list, values, true),
    find: (values: unknown) => query('find', values),
    ...Object.fromEntries(effectNames.map((name) => [name, effect(name)])),
    user,
    hasRole: (address: unknown, role: unknown): boolean => user(address)?.roles.includes(role) ?? false,
    html,
    fail(message: unknown = 'A script refused this.'): never {
      const text = toText(message);
      host.fail(stringify(text));
      throw new Error(text);
    },
  };
}

export type Outputs = ReturnType<typeof createOutputs>;

/** Installs the globals, and makes the functions that check what a script gives and turn it into JSON text. */
export function createOutputs(
  host: Host,
  { describe }: ValueHelpers,
  views: Views,
  functions: object,
  { reservedNames }: NameLists,
) {
  const { stringify } = JSON;
  const toText = String;

  function install(name: string, descriptor: PropertyDescriptor): void {
    const set = (value: unknown) => Object.defineProperty(globalThis, name, { value, writable: true });
    const { get = () => descriptor.value } = descriptor as { get?: () => unknown };
    const yielding = { get, set, configurable: true };
    Object.defineProperty(globalThis, name, {
      ...(reservedNames.includes(name) ? descriptor : yielding),
      enumerable: true,
    });
  }
  for (const [name, descriptor] of Object.entries(views.descriptors)) install(name, descriptor);
  for (const [name, value] of Object.entries(functions)) install(name, { value, writable: false });

  return {
    report(error: unknown): void {
      const isError = error instanceof Error;
      const message = isError || typeof error === 'string' ? toText(error) : `it threw ${stringify(error)}`;
      host.threw(stringify(message), stringify(isError ? toText(error.stack) : ''));
    },

    condition(value: unknown): string {
      if (typeof value === 'boolean') return value ? 'true' : 'false';
      const fix = typeof value === 'function' ? 'call it, as in small()' : 'compare it, or wrap it in Boolean(…)';
      throw `it must give true or false, but gave ${describe(value)}; ${fix}`;
    },

    at(value: unknown = null): string {
      const date = value instanceof Date ? value.getTime() : value;
      if (date === null || typeof date === 'string' || Number.isFinite(date)) return stringify(date);
      throw `it must give a Date, an ISO 8601 date, milliseconds or null, but gave ${describe(value)}`;
    },
  };
}
