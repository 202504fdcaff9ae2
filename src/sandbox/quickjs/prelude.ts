import {
  createFunctions,
  createHtmlTag,
  createOutputs,
  createViews,
  type Outputs,
  type Views,
} from '../guest/globals.ts';
import { createGuards, createValues, type Guards } from '../guest/guards.ts';
import type { Host } from '../guest/host.ts';
import type { RowScripts } from '../link.ts';
import { NAME_LISTS } from '../script-host.ts';

export type EntryPoints = ReturnType<typeof createEntry>;

/**
 * Makes the functions that the host calls. Each gives JSON text, or throws after `threw`.
 * Like the guest code, it is sent into the sandbox as source text.
 */
function createEntry(host: Host, guards: Guards, { item }: Views, outputs: Outputs) {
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

// Every event copies QuickJS's heap, which holds each function's source and is as large as its largest parse.
// So the parts are sent one by one, without their indentation and comments.
const sourceOf = (create: (...parts: never[]) => unknown): string =>
  `(${String(create).replace(/^\s*(\/\/.*|\/\*.*?\*\/)?/gm, '')})`;

const MAKERS = [createGuards, createViews, createValues, createOutputs, createFunctions, createHtmlTag, createEntry];
export const PARTS = Object.fromEntries(MAKERS.map((create) => [create.name, sourceOf(create)]));

/** The source of a function that takes the `Host` and those parts, sets the sandbox up, and gives the `EntryPoints`. */
export const PRELUDE = `({ host, ${Object.keys(PARTS).join()} }) => {
  const values = createValues();
  const guards = createGuards(host, values);
  const lists = ${JSON.stringify(NAME_LISTS)};
  const views = createViews(host, values, guards, lists);
  const functions = createFunctions(host, guards, lists, createHtmlTag());
  return createEntry(host, guards, views, createOutputs(host, values, views, functions, lists));
}`;
