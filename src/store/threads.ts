import type { Result } from '../model/audit.ts';
import type { Attachment } from '../model/item.ts';
import { MAX_OWN_WORDS } from '../model/message.ts';
import { STORED_MAIL, type StoredMail } from './inbox.ts';
import { whereNow } from './moves.ts';
import { query, type Db } from './sql.ts';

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
  /** Of the mail that started the item, in place of `text`: the body with all of its text. */
  textHash?: string | null;
  attachments: Attachment[];
  verified: boolean;
  result: Result;
  flaws?: string[];
}

const MESSAGES = `
  SELECT id, doc, (
    SELECT left(convert_from(body_bytes(b), 'UTF8'), ${MAX_OWN_WORDS}) FROM bodies b WHERE hash = doc->>'textHash') AS text
  FROM messages WHERE item_id = ?`;

export async function messagesOf(db: Db, itemId: string): Promise<{ id: string; doc: ThreadMessage }[]> {
  const found = await query<{ id: string; doc: ThreadMessage; text: string | null }>(db, MESSAGES, [itemId]);
  return found.map(({ id, doc: { textHash: _hash, ...doc }, text }) => ({
    id,
    doc: { ...doc, text: text ?? doc.text },
  }));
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
export async function findThread(
  db: Db,
  folder: string,
  cited: ThreadIds,
  sender: string[],
): Promise<string | undefined> {
  const bindings = [cited.itemIds, cited.messageIds, folder, sender, sender, sender];
  const [found] = await query<{ id: string }>(db, THREAD, bindings, 'find-thread');
  return found && whereNow(db, found.id);
}

/** The folders of the items that are named, or that hold one of these messages, or did until they moved. */
export async function foldersCited(db: Db, cited: ThreadIds): Promise<string[]> {
  const rows = await query<{ folder: string }>(
    db,
    `SELECT DISTINCT folder FROM items
     WHERE id = ANY (?::uuid[] || ARRAY(SELECT item_id FROM messages WHERE message_id = ANY (?::text[])))
       AND (NOT deleted OR doc->'movedTo' IS NOT NULL) ORDER BY folder`,
    [cited.itemIds, cited.messageIds],
    'folders-cited',
  );
  return rows.map(({ folder }) => folder);
}
