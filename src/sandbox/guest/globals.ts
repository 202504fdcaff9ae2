import type { EffectName } from '../../engine/scripts.ts';
import type { Guards, ValueHelpers } from './guards.ts';
import type { Host, NameLists, RecordName } from './host.ts';

export type Views = ReturnType<typeof createViews>;

type Properties = Record<string | symbol, unknown>;

/** Makes what scripts see of the item and the event. Each piece is fetched when it is first read. */
export function createViews(
  host: Host,
  { bare }: ValueHelpers,
  guards: Guards,
  { writableParts, valueNames }: NameLists,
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
      return (values[name] = value && guards.sealed(value, name));
    };
    descriptors[name] = { get };
  }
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

  return {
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
export function createOutputs(host: Host, { describe }: ValueHelpers, views: Views, functions: object) {
  const { stringify } = JSON;
  const toText = String;

  const install = (name: string, descriptor: PropertyDescriptor) =>
    Object.defineProperty(globalThis, name, { ...descriptor, enumerable: true, configurable: false });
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
