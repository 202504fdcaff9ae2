// The content of an item: how it is compared, how large it may be, and how its attachments are edited.
import type { Changes } from '../model/audit.ts';
import { changeOfList, changeOfValue, changesOfMembers } from '../model/changes.ts';
import type { AttachmentRefs } from '../model/effect.ts';
import type { AttachmentEdit } from '../model/event.ts';
import { findAttachment, withFields, type Attachment } from '../model/attachment.ts';
import type { Content, Item } from '../model/item.ts';
import { mergePatch, storageFault } from '../model/json.ts';
import { MAX_ATTACHMENTS, MAX_SUBJECT, type Limits } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';
import type { EventContext } from './context.ts';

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

/** The names of the fields and parts in which two versions of an item differ. */
export const namesChanged = (before: Item | null, after: Item): string[] => changedNames(changesBetween(before, after));

/** The names by which `covers`, `protect`, `edits` and `event.changed` know what changed. */
export function changedNames({ fields = {}, subject, text, html, attachments }: Changes): string[] {
  const names = Object.keys(fields);
  if (subject) names.push('subject');
  if (text ?? html) names.push('text');
  if (attachments) names.push('attachments');
  return names;
}

/** A UTF-16 code unit takes at most three bytes, so short text need not be encoded to know that it fits. */
export const exceedsBytes = (text: string, bytes: number): boolean =>
  text.length * 3 > bytes && new TextEncoder().encode(text).length > bytes;

/** Checks an item's size. It is applied after a caller's edit and again after scripts, since small edits add up. */
export function checkSize({ subject, fields, attachments }: Omit<Content, 'textHash'>, limits: Limits): void {
  const refuse = (detail: string) => new Refusal('too_large', detail);
  if (subject.length > MAX_SUBJECT) throw refuse(`The subject is longer than ${MAX_SUBJECT} characters.`);
  if (attachments.length > MAX_ATTACHMENTS) throw refuse(`An item can have ${MAX_ATTACHMENTS} attachments at most.`);
  if (attachments.reduce((total, file) => total + file.size, 0) > limits.messageBytes) {
    throw refuse(`The attachments are larger than ${limits.messageBytes} bytes in all.`);
  }
  const fault = storageFault(fields, limits.jsonDepth);
  if (fault) throw refuse(`The object "fields" ${fault}.`);
  if (exceedsBytes(JSON.stringify(fields), limits.fieldsBytes)) {
    throw refuse(`The fields are larger than ${limits.fieldsBytes} bytes.`);
  }
  const described = attachments.filter((file) => file.fields);
  if (described.length === 0) return;
  const faultInFiles = storageFault(described, limits.jsonDepth);
  if (faultInFiles) throw refuse(`The list "attachments" ${faultInFiles}.`);
  if (exceedsBytes(JSON.stringify(described.map((file) => file.fields)), limits.fieldsBytes)) {
    throw refuse(`The fields of the attachments are larger than ${limits.fieldsBytes} bytes in all.`);
  }
}

export const filesShown = ({ item, offered, mail, input }: EventContext): Attachment[] =>
  [offered, item.attachments, mail?.attachments ?? [], input.item?.attachments ?? []].flat();

/**
 * Finds the files that a script or caller names, among those that it was shown. Knowing a hash gives no right to a
 * file.
 */
export function resolveAttachments(ctx: EventContext, refs: AttachmentRefs): Attachment[] {
  if (refs.length === 0) return [];
  const shown = filesShown(ctx);
  const byHash = new Map(shown.map((file) => [file.hash, file]));
  const byName = new Map(shown.toReversed().map((file) => [file.hash + file.filename, file]));
  return refs.map(({ hash, filename, fields }) => {
    const file = byName.get(hash + filename) ?? byHash.get(hash);
    if (!file) throw new Refusal('bad_request', `"${filename}" is no attachment of this item`);
    return withFields({ ...file, filename }, fields ?? file.fields);
  });
}

export function editAttachments(files: Attachment[], edit: AttachmentEdit): Attachment[] {
  if ('add' in edit) return [...files, ...edit.add];
  const wanted = 'drop' in edit ? edit.drop : edit.revise;
  const index = findAttachment(files, wanted);
  const old = files[index];
  if (!old) {
    throw new Refusal('not_found', `The item has no such version of "${wanted.filename}" now. Read the item again.`);
  }
  if ('drop' in edit) return files.toSpliced(index, 1);
  const { content, filename = content?.filename ?? old.filename, fields = {} } = edit;
  const file = content ? { ...content, version: (old.version ?? 1) + 1, replaces: old.hash } : old;
  return files.with(index, withFields({ ...file, filename }, mergePatch(old.fields ?? {}, fields)));
}
