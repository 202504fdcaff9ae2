import type { EffectCall } from '../../engine/scripts.ts';
import type { Guards, ValueHelpers } from './guards.ts';
import type { Host, RecordName, ValueName } from './host.ts';

export type Views = ReturnType<typeof createViews>;

type Bag = Record<string | symbol, unknown>;

/** Makes what scripts see of the item and the event. Each piece is fetched when it is first read. */
export function createViews(host: Host, { bare }: ValueHelpers, guards: Guards, writableParts: readonly string[]) {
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

/** The names that scripts see, as properties of one object. */
export function createNames(
  host: Host,
  guards: Guards,
  views: Views,
  effectNames: readonly EffectCall['name'][],
  html: unknown,
) {
  const { stringify } = JSON;
  const toText = String;

  const effect = (name: EffectCall['name']) => {
    const attempt = `call ${name}()`;
    return (...args: unknown[]): void => {
      guards.requireAction(attempt);
      if (!host.effect(name, stringify(args))) throw new RangeError('too many effects');
    };
  };

  const user = (address: unknown) =>
    typeof address === 'string' ? (host.user(stringify(address)) as { roles: unknown[] } | null) : null;

  return {
    ...Object.fromEntries(effectNames.map((name) => [name, effect(name)])),
    item: views.item,
    event: views.event,
    get previous() {
      return views.value('previous');
    },
    get reply() {
      return views.value('reply');
    },
    get request() {
      return views.value('request');
    },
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

/** Installs the names, and makes the functions that check what a script gives and turn it into JSON text. */
export function createOutputs(host: Host, { describe }: ValueHelpers, names: object) {
  const { stringify } = JSON;
  const toText = String;

  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(names))) {
    const constant = 'value' in descriptor ? { value: descriptor.value, writable: false } : descriptor;
    Object.defineProperty(globalThis, name, { ...constant, configurable: false });
  }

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
