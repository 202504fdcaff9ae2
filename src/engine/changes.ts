import type { Change, Changes } from '../model/audit.ts';
import type { Item } from '../model/item.ts';
import { own, sameJson } from '../model/json.ts';

const partsOf = (item: Item | null) => ({
  subject: item?.subject ?? '',
  text: item?.textHash ?? null,
  html: item?.htmlHash ?? null,
  attachments: item?.attachments ?? [],
  readers: item?.readers ?? [],
  authors: item?.authors ?? [],
});

const PARTS = Object.keys(partsOf(null)) as (keyof ReturnType<typeof partsOf>)[];

function differences(before: Record<string, unknown>, after: Record<string, unknown>): [string, Change][] {
  const found: [string, Change][] = [];
  if (before === after) return found;
  for (const name of Object.keys(after)) {
    const [from, to] = [own(before, name), after[name]];
    if (!sameJson(from, to)) found.push([name, { from, to }]);
  }
  for (const name of Object.keys(before)) {
    if (!Object.hasOwn(after, name)) found.push([name, { from: before[name], to: undefined }]);
  }
  return found;
}

export function changesBetween(before: Item | null, after: Item): Changes {
  const changes: Changes = {};
  const [was, is] = [partsOf(before), partsOf(after)];
  for (const part of PARTS) if (!sameJson(was[part], is[part])) changes[part] = { from: was[part], to: is[part] };
  const fields = differences(before?.fields ?? {}, after.fields);
  if (fields.length) changes.fields = Object.fromEntries(fields);
  return changes;
}

/** The names by which `covers`, `protect`, `edits` and `event.changed` know what changed. */
export function changedNames({ fields = {}, subject, text, html, attachments }: Changes): string[] {
  const names = Object.keys(fields);
  if (subject) names.push('subject');
  if (text ?? html) names.push('text');
  if (attachments) names.push('attachments');
  return names;
}
