import type { Changes } from '../model/audit.ts';
import { changeOfList, changeOfValue, changesOfMembers } from '../model/changes.ts';
import type { Item } from '../model/item.ts';

const LISTS = ['attachments', 'readers', 'authors'] as const;

export function changesBetween(before: Item | null, after: Item): Changes {
  const changes: Changes = {};
  const { subject = '', textHash = null, htmlHash = null } = before ?? {};
  if (subject !== after.subject) changes.subject = { from: subject, to: after.subject };
  if (textHash !== after.textHash) changes.text = { from: textHash, to: after.textHash };
  if (htmlHash !== after.htmlHash) changes.html = { from: htmlHash, to: after.htmlHash };
  for (const list of LISTS) {
    const change = changeOfList<unknown>(before?.[list] ?? [], after[list] ?? []);
    if (change) changes[list] = change;
  }
  const fields = changesOfMembers(before?.fields ?? {}, after.fields, changeOfValue);
  if (fields) changes.fields = fields;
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
