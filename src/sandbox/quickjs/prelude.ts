import { EFFECT_NAMES } from '../../engine/scripts.ts';
import { WRITABLE_PARTS } from './changed-item.ts';
import { createEntry } from './guest/entry.ts';
import { createGuards } from './guest/guards.ts';
import { createHtmlTag } from './guest/html.ts';
import { createNames } from './guest/names.ts';
import { createValues } from './guest/values.ts';
import { createViews } from './guest/views.ts';

/** The source of a function that takes the `Host`, sets the sandbox up, and gives the `Entry`. */
export const PRELUDE = `(host) => {
  const values = (${String(createValues)})();
  const guards = (${String(createGuards)})(host, values);
  const views = (${String(createViews)})(host, values, guards, ${JSON.stringify(WRITABLE_PARTS)});
  const html = (${String(createHtmlTag)})();
  const names = (${String(createNames)})(host, guards, views, ${JSON.stringify(EFFECT_NAMES)}, html);
  return (${String(createEntry)})(host, values, guards, views, names);
}`;
