import type { Host } from './host.ts';
import type { Values } from './values.ts';

export type Outputs = ReturnType<typeof createOutputs>;

/** Installs the names, and makes the functions that check what a script gives and turn it into JSON text. */
export function createOutputs(host: Host, { describe }: Values, names: object) {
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
