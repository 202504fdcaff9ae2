import type { Attachment } from '../../model/attachment.ts';
import { sizeOf } from '../../model/json.ts';
import { MAX_PAGE_BYTES } from '../../model/limits.ts';
import { allPages, page, type Db, type Page, type PageQuery } from '../sql.ts';

/** A version of an attachment as it last was, and the event that brought it. */
export interface AttachmentVersion {
  file: Attachment;
  at: Date;
  by: string | null;
}

const PAGE_ENTRIES = 100;

const FILES = `(SELECT coalesce(change->'to', change->'added')
  FROM (SELECT details::json->'changes'->'attachments' AS change OFFSET 0) recorded) AS files`;

/** The attachments that each entry wrote, newest first: the whole list, or the part of a long one that changed. */
async function* listsOf(db: Db, itemId: string) {
  type Row = { at: Date; actor: string | null; files: Attachment[] | null };
  const entries = db('audit').select('at', 'actor', db.raw(FILES)).where({ chain: itemId });
  entries.whereRaw(`strpos(details, '"attachments":') > 0`);
  const pageAt = (cursor?: string) => page<Row>(entries.clone(), { limit: PAGE_ENTRIES, cursor }, ['position', 'desc']);
  for await (const rows of allPages(pageAt)) yield* rows;
}

/**
 * Gives the newest version first. Who added a version is known only once the oldest entry that lists it has been read.
 */
async function* versionsOf(db: Db, itemId: string, current: Attachment): AsyncGenerator<AttachmentVersion> {
  let last: AttachmentVersion | undefined;
  for await (const { at, actor: by, files } of listsOf(db, itemId)) {
    const find = (hash: string | undefined, version: number) =>
      files?.find((file) => file.hash === hash && (file.version ?? 1) === version);
    const { hash, version = 1, replaces } = last?.file ?? current;
    if (find(hash, version)) {
      last = { file: last?.file ?? current, at, by };
      continue;
    }
    const file = find(replaces, version - 1);
    if (!last || !file) continue;
    yield last;
    last = { file, at, by };
  }
  if (last) yield last;
}

/** Versions are read from the audit trail, which records them anyway, so an item does not grow with them. */
export async function listVersions(
  db: Db,
  itemId: string,
  current: Attachment,
  { limit, cursor }: PageQuery,
): Promise<Page<AttachmentVersion>> {
  const rows: AttachmentVersion[] = [];
  let bytes = 0;
  for await (const one of versionsOf(db, itemId, current)) {
    if (cursor !== undefined && (one.file.version ?? 1) >= Number(cursor)) continue;
    if (rows.length === limit || bytes >= MAX_PAGE_BYTES) return { rows, next: String(rows.at(-1)?.file.version) };
    rows.push(one);
    bytes += sizeOf(one.file);
  }
  return { rows, next: null };
}
