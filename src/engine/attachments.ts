import type { AttachmentRefs } from '../model/effect.ts';
import { Refusal } from '../model/problem.ts';
import type { Attachment } from '../model/item.ts';
import type { Turn } from './turn.ts';

/** The files that a script or caller names. They get only those they were shown: knowing a hash is no right to a body. */
export function resolveAttachments({ item, offered, mail, situation }: Turn, refs: AttachmentRefs): Attachment[] {
  if (refs.length === 0) return [];
  const shown = [offered, item.attachments, mail?.attachments ?? [], situation.item?.attachments ?? []].flat();
  const byHash = new Map(shown.map((file) => [file.hash, file]));
  const byName = new Map(shown.toReversed().map((file) => [file.hash + file.filename, file]));
  return refs.map(({ hash, filename }) => {
    const file = byName.get(hash + filename) ?? byHash.get(hash);
    if (!file) throw new Refusal('bad_request', `"${filename}" is no attachment of this item`);
    return { ...file, filename };
  });
}
