import type { Guards } from '../scripts/guest/guards.ts';
import type { Host } from '../scripts/guest/host.ts';
import type { Outputs } from '../scripts/guest/outputs.ts';
import type { Views } from '../scripts/guest/views.ts';
import type { RowScripts } from '../scripts/link.ts';

export type Entry = ReturnType<typeof createEntry>;

/**
 * Makes the functions that the host calls. Each gives JSON text, or throws after `threw`.
 * Like the guest code, it is sent into the sandbox as source text.
 */
export function createEntry(host: Host, guards: Guards, { item }: Views, outputs: Outputs) {
  const { apply } = Reflect;
  let scriptAt: RowScripts;
  Math.random = () => host.random();

  const entry =
    <T>(isAction: boolean, run: (argument: T) => string) =>
    (argument: T): string => {
      try {
        guards.beginScript(isAction);
        const json = run(argument);
        guards.endScript(item);
        return json;
      } catch (error) {
        outputs.report(error);
        throw error;
      }
    };

  const evaluate = (slot: number): unknown => apply(scriptAt, slot, [])();

  return {
    common: entry(false, (program: () => RowScripts) => {
      scriptAt = program();
      if (typeof scriptAt !== 'function') throw 'it cannot return; put that code in a function';
      return 'null';
    }),
    action: entry(true, (slot: number) => {
      evaluate(slot);
      return 'null';
    }),
    condition: entry(false, (slot: number) => outputs.condition(evaluate(slot))),
    at: entry(false, (slot: number) => outputs.at(evaluate(slot))),
  };
}
