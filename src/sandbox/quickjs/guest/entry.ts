import type { Guards } from './guards.ts';
import type { Host } from './host.ts';
import type { Values } from './values.ts';
import type { Views } from './views.ts';

/** Runs the common script, and gives a function that finds a row's script by the slot passed as `this`. */
type LinkedProgram = () => (this: number) => () => unknown;

export type Entry = ReturnType<typeof createEntry>;

/** Installs the names, and makes the functions that the host calls. Each gives JSON text, or throws after `threw`. */
export function createEntry(host: Host, { describe }: Values, guards: Guards, { item }: Views, names: object) {
  const { stringify } = JSON;
  const { apply } = Reflect;
  const toText = String;
  let scriptAt: ReturnType<LinkedProgram>;

  for (const [name, descriptor] of Object.entries(Object.getOwnPropertyDescriptors(names))) {
    const constant = 'value' in descriptor ? { value: descriptor.value, writable: false } : descriptor;
    Object.defineProperty(globalThis, name, { ...constant, configurable: false });
  }
  Math.random = () => host.random();

  function report(error: unknown): void {
    const isError = error instanceof Error;
    const message = isError || typeof error === 'string' ? toText(error) : `it threw ${stringify(error)}`;
    host.threw(stringify(message), stringify(isError ? toText(error.stack) : ''));
  }

  const entry =
    <T>(isAction: boolean, run: (argument: T) => string) =>
    (argument: T): string => {
      try {
        guards.beginScript(isAction);
        const json = run(argument);
        guards.endScript(item);
        return json;
      } catch (error) {
        report(error);
        throw error;
      }
    };

  const evaluate = (slot: number): unknown => apply(scriptAt, slot, [])();

  return {
    common: entry(false, (program: LinkedProgram) => {
      scriptAt = program();
      if (typeof scriptAt !== 'function') throw 'it cannot return; put that code in a function';
      return 'null';
    }),

    action: entry(true, (slot: number) => {
      evaluate(slot);
      return 'null';
    }),

    condition: entry(false, (slot: number) => {
      const value = evaluate(slot);
      if (typeof value === 'boolean') return value ? 'true' : 'false';
      const fix = typeof value === 'function' ? 'call it, as in small()' : 'compare it, or wrap it in Boolean(…)';
      throw `it must give true or false, but gave ${describe(value)}; ${fix}`;
    }),

    at: entry(false, (slot: number) => {
      const value = evaluate(slot) ?? null;
      const date = value instanceof Date ? value.getTime() : value;
      if (date === null || typeof date === 'string' || Number.isFinite(date)) return stringify(date);
      throw `it must give a Date, an ISO 8601 date, milliseconds or null, but gave ${describe(value)}`;
    }),
  };
}
