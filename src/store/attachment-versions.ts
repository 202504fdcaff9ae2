import type { Attachment } from '../model/item.ts';
import { query, type Db } from './sql.ts';

/** A version of an attachment as it last was, and the event that brought it. */
export interface AttachmentVersion {
  file: Attachment;
  at: Date;
  by: string | null;
}

const ENTRIES_AT_ONCE = 100;

const LISTS = `
  SELECT position, at, actor, coalesce(change->'to', change->'added') AS files
  FROM audit, LATERAL (SELECT details::json->'changes'->'attachments' AS change OFFSET 0) recorded
  WHERE chain = ? AND position < ? AND strpos(details, '"attachments":') > 0
  ORDER BY position DESC LIMIT ${ENTRIES_AT_ONCE}`;

interface Listing {
  position: number;
  at: Date;
  actor: string | null;
  files: Attachment[] | null;
}

/** The attachments that each entry wrote, newest first: the whole list, or the part of a long one that changed. */
async function* listsOf(db: Db, itemId: string): AsyncGenerator<Listing> {
  for (let before: number | undefined = 2 ** 31 - 1; before;) {
    const entries: Listing[] = await query(db, LISTS, [itemId, before]);
    yield* entries;
    before = entries[ENTRIES_AT_ONCE - 1]?.position;
  }
}

/** Newest first. They are read from the audit trail, which records them anyway, so an item does not grow with them. */
export async function versionsOf(db: Db, itemId: string, current: Attachment): Promise<AttachmentVersion[]> {
  const versions: AttachmentVersion[] = [];
  for await (const { at, actor: by, files } of listsOf(db, itemId)) {
    const find = (hash: string | undefined, version: number) =>
      files?.find((file) => file.hash === hash && (file.version ?? 1) === version);
    const last = versions.at(-1);
    const { hash, version = 1, replaces } = last?.file ?? current;
    if (find(hash, version)) {
      versions[Math.max(0, versions.length - 1)] = { file: last?.file ?? current, at, by };
      continue;
    }
    const file = last && find(replaces, version - 1);
    if (file) versions.push({ file, at, by });
  }
  return versions;
}
