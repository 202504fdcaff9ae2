import type { AttachmentRefs } from '../model/effect.ts';
import type { AttachmentEdit } from '../model/event.ts';
import { findAttachment, withFields, type Attachment } from '../model/item.ts';
import { mergePatch } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import type { Turn } from './turn.ts';

/** The files that a script or caller names. They get only those they were shown: knowing a hash is no right to a body. */
export function resolveAttachments({ item, offered, mail, situation }: Turn, refs: AttachmentRefs): Attachment[] {
  if (refs.length === 0) return [];
  const shown = [offered, item.attachments, mail?.attachments ?? [], situation.item?.attachments ?? []].flat();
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
