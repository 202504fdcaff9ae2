import { EFFECT_NAMES } from '../../engine/scripts.ts';
import { WRITABLE_PARTS } from '../scripts/changed-item.ts';
import { createGuards } from '../scripts/guest/guards.ts';
import { createHtmlTag } from '../scripts/guest/html.ts';
import { createNames } from '../scripts/guest/names.ts';
import { createOutputs } from '../scripts/guest/outputs.ts';
import { createValues } from '../scripts/guest/values.ts';
import { createViews } from '../scripts/guest/views.ts';
import { createEntry } from './entry.ts';

// Every event copies QuickJS's heap, which holds each function's source and is as large as its largest parse.
// So the parts are sent one by one, without their indentation and comments.
const sourceOf = (create: (...parts: never[]) => unknown): string =>
  `(${String(create).replace(/^\s*(\/\/.*|\/\*.*?\*\/)?/gm, '')})`;

export const PARTS = Object.fromEntries(
  [createGuards, createViews, createValues, createOutputs, createNames, createHtmlTag, createEntry].map((create) => [
    create.name,
    sourceOf(create),
  ]),
);

/** The source of a function that takes the `Host` and those parts, sets the sandbox up, and gives the `Entry`. */
export const PRELUDE = `({ host, ${Object.keys(PARTS).join()} }) => {
  const values = createValues();
  const guards = createGuards(host, values);
  const views = createViews(host, values, guards, ${JSON.stringify(WRITABLE_PARTS)});
  const names = createNames(host, guards, views, ${JSON.stringify(EFFECT_NAMES)}, createHtmlTag());
  return createEntry(host, guards, views, createOutputs(host, values, names));
}`;
