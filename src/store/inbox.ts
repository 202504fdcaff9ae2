import type { Result } from '../model/audit.ts';
import type { Attachment } from '../model/item.ts';
import { MAX_OWN_WORDS, type Arrival } from '../model/message.ts';
import type { Claimed, Queue } from './claims.ts';
import { whereNow } from './moves.ts';
import { query, type Db } from './sql.ts';

/** How a message came, and the outgoing mail that its envelope recipients bear the tokens of. */
export interface Envelope {
  arrival: Arrival;
  /** Mail that was stored by an early version has none. */
  recipients?: string[];
  ticketIds: string[];
}

export interface StoredMail {
  folder: string;
  rawHash: string;
  envelope: Envelope;
  receivedAt: Date;
}

const STORED_MAIL = 'q.folder, q.raw_hash AS "rawHash", q.envelope, q.received_at AS "receivedAt"';

export interface InboxMail extends StoredMail {
  /** With this one. */
  tries: number;
  /** It took too long in the parser's quick lane. */
  slow: boolean;
  /** Null for a large message, which is read when its turn comes. */
  raw: Buffer | null;
}

/** The try is counted before it starts, so that mail which ends the process cannot do so for ever. */
export const INBOX: Queue<InboxMail> = {
  table: 'inbox',
  set: 'tries = q.tries + 1',
  returning: `${STORED_MAIL}, q.tries, q.slow,
    (SELECT bytes FROM bodies WHERE hash = q.raw_hash AND octet_length(bytes) <= 200000) AS raw`,
};

export async function requeueMail(db: Db, id: string, now: Date): Promise<void> {
  await db('inbox').where({ id, due_at: null }).update({ due_at: now, tries: 0 });
}

/** Puts mail back until the slow lane may be free. That is not counted as a try. */
export async function postponeMail(db: Db, { id, claim }: Claimed<InboxMail>, dueAt: Date): Promise<void> {
  const waiting = { slow: true, tries: db.raw('tries - 1'), due_at: dueAt, claim: null, leased_until: null };
  await db('inbox').where({ id, claim }).update(waiting);
}

export async function rawHashOf(db: Db, inboxId: string): Promise<string | undefined> {
  return (await db('inbox').where({ id: inboxId }).first<{ raw_hash: string } | undefined>('raw_hash'))?.raw_hash;
}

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
  cited: { itemIds: string[]; messageIds: string[] },
  sender: string[],
): Promise<string | undefined> {
  const bindings = [cited.itemIds, cited.messageIds, folder, sender, sender, sender];
  const [found] = await query<{ id: string }>(db, THREAD, bindings, 'find-thread');
  return found && whereNow(db, found.id);
}
