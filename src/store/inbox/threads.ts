import type { Result } from '../../model/audit.ts';
import type { Attachment } from '../../model/attachment.ts';
import type { Letter } from '../../model/letter.ts';
import { MAX_OWN_WORDS } from '../../model/message.ts';
import { IS_MAIL, type OutboxStatus } from '../outbox/outbox.ts';
import { isoText, page, query, queryOne, type Db, type Page, type PageQuery } from '../sql.ts';
import { STORED_MAIL, type StoredMail } from './inbox.ts';

/** Mail that reached an item, as its thread shows it. */
export interface ThreadMessage {
  at: string;
  /** Its own Date header. */
  date?: string | null;
  from: string | null;
  to: string[];
  cc: string[];
  subject: string;
  /** The sender's own words. */
  text: string;
  /** The mail that created the item has this in place of `text`: the hash of the body with all of its text. */
  textHash?: string | null;
  attachments: Attachment[];
  verified: boolean;
  result: Result;
  flaws?: string[];
}

/** `text` is that of the body which a message names in `textHash`. */
export type ThreadRow = { id: string; at: string; place: string } & (
  | { direction: 'in'; doc: ThreadMessage; text: string | null }
  | { direction: 'out'; doc: Letter<string>; sender: string; status: OutboxStatus }
);

const THREAD_ROWS = `(
  SELECT *, (at || '_' || id) COLLATE "C" AS place FROM (
    SELECT id, 'in' AS direction, doc->>'at' AS at, doc, NULL AS sender, NULL AS status, (
      SELECT left(convert_from(body_bytes(b), 'UTF8'), ${MAX_OWN_WORDS}) FROM bodies b WHERE hash = doc->>'textHash') AS text
    FROM messages WHERE item_id = ?
    UNION ALL
    SELECT id, 'out', ${isoText('created_at')}, letter, sender, status, NULL
    FROM outbox q WHERE item_id = ? AND ${IS_MAIL}) mail) thread`;

/** The mail that reached an item and the mail that it sent, oldest first. */
export function listThread(db: Db, itemId: string, paging: PageQuery): Promise<Page<ThreadRow>> {
  const rows = db.select('*').from(db.raw(THREAD_ROWS, [itemId, itemId]));
  return page(rows, paging, ['place', 'asc']);
}

/** The mail that reached an item, by its id or by the hash of its bytes. */
export async function findMessage(db: Db, itemId: string, which: { id: string } | { raw_hash: string }) {
  const found = db('messages as m').join('inbox as q', 'q.id', 'm.id').where({ item_id: itemId });
  if ('id' in which) found.where('m.id', which.id);
  else found.where(which);
  type Row = StoredMail & { id: string; doc: ThreadMessage };
  return found.orderBy('m.id').first<Row | undefined>(db.raw(`m.id, m.doc, ${STORED_MAIL}`));
}

/** What a message names in References and In-Reply-To. */
export interface ThreadIds {
  itemIds: string[];
  messageIds: string[];
}

const THREAD = `
  SELECT i.id FROM items i
  WHERE i.id = ANY (?::uuid[] || ARRAY(SELECT item_id FROM messages WHERE message_id = ANY (?::text[])))
    AND ? IN (i.folder, CASE WHEN i.doc->'routedFrom'->>'how' = 'move' THEN i.doc->'routedFrom'->>'folder' END)
    AND (NOT i.deleted OR i.doc->'movedTo' IS NOT NULL)
    AND (i.doc->>'createdBy' = ANY (?::text[])
      OR EXISTS (SELECT FROM messages m WHERE m.item_id = i.id AND m.participants && ?::text[])
      OR EXISTS (
        SELECT FROM outbox o, unnest(ARRAY['to', 'cc', 'bcc']) header, json_array_elements_text(o.letter->header) address
        WHERE o.item_id = i.id AND address = ANY (?::text[])))
  ORDER BY i.id DESC LIMIT 1`;

/** The newest item in a folder that is among those cited, and in whose thread the sender already has a part. */
export async function findThread(db: Db, folder: string, cited: ThreadIds, sender: string[]) {
  const bindings = [cited.itemIds, cited.messageIds, folder, sender, sender, sender];
  const [found] = await query<{ id: string }>(db, THREAD, bindings, 'find-thread');
  return found && followMoves(db, found.id);
}

const FOLDERS_CITED = `
  SELECT DISTINCT folder FROM items
  WHERE id = ANY (?::uuid[] || ARRAY(SELECT item_id FROM messages WHERE message_id = ANY (?::text[])))
    AND (NOT deleted OR doc->'movedTo' IS NOT NULL) ORDER BY folder`;

/** The folders of the items that are named, or that hold one of these messages, or did until they moved. */
export async function foldersCited(db: Db, { itemIds, messageIds }: ThreadIds): Promise<string[]> {
  const rows = await query<{ folder: string }>(db, FOLDERS_CITED, [itemIds, messageIds], 'folders-cited');
  return rows.map(({ folder }) => folder);
}

const FOLLOW_MOVES = `
  WITH RECURSIVE stops AS (
    SELECT id, deleted, (doc->'movedTo'->>'itemId')::uuid AS next FROM items WHERE id = ?
    UNION ALL
    SELECT i.id, i.deleted, (i.doc->'movedTo'->>'itemId')::uuid FROM stops JOIN items i ON i.id = stops.next)
  SELECT id FROM stops WHERE NOT deleted`;

/** The id of this item or, if it was moved, of the item that it has become. It is undefined if that was deleted. */
export async function followMoves(db: Db, id: string): Promise<string | undefined> {
  return (await queryOne<{ id: string }>(db, FOLLOW_MOVES, [id], 'follow-moves'))?.id;
}
