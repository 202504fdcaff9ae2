import { EFFECT_NAMES } from '../../engine/scripts.ts';
import { createEntry } from './guest/entry.ts';
import { createHtmlTag } from './guest/html.ts';
import { createNames } from './guest/names.ts';
import { createValues } from './guest/values.ts';
import { createViews } from './guest/views.ts';

export const WRITABLE_PARTS = ['subject', 'fields', 'readers', 'authors', 'attachments'];

/** The source of a function that takes the `Host`, sets the sandbox up, and gives the `Entry`. */
export const PRELUDE = `(host) => {
  const values = (${String(createValues)})();
  const views = (${String(createViews)})(host, values, ${JSON.stringify(WRITABLE_PARTS)});
  const html = (${String(createHtmlTag)})();
  const names = (${String(createNames)})(host, views, ${JSON.stringify(EFFECT_NAMES)}, html);
  return (${String(createEntry)})(host, views, values, names);
}`;
