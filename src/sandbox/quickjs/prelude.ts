import { EFFECT_NAMES } from '../../engine/scripts.ts';
import { WRITABLE_PARTS } from '../scripts/changed-item.ts';
import { createGuards } from '../scripts/guest/guards.ts';
import { createHtmlTag } from '../scripts/guest/html.ts';
import { createNames } from '../scripts/guest/names.ts';
import { createOutputs } from '../scripts/guest/outputs.ts';
import { createValues } from '../scripts/guest/values.ts';
import { createViews } from '../scripts/guest/views.ts';
import { createEntry } from './entry.ts';

/** The source of a function that takes the `Host`, sets the sandbox up, and gives the `Entry`. */
export const PRELUDE = `(host) => {
  const values = (${String(createValues)})();
  const guards = (${String(createGuards)})(host, values);
  const views = (${String(createViews)})(host, values, guards, ${JSON.stringify(WRITABLE_PARTS)});
  const html = (${String(createHtmlTag)})();
  const names = (${String(createNames)})(host, guards, views, ${JSON.stringify(EFFECT_NAMES)}, html);
  const outputs = (${String(createOutputs)})(host, values, names);
  return (${String(createEntry)})(host, guards, views, outputs);
}`;
