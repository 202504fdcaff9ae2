import type { Result } from '../model/audit.ts';
import type { Attachment } from '../model/item.ts';
import type { Arrival } from '../model/message.ts';
import type { Queue } from './claims.ts';
import { query, type Db } from './sql.ts';

/** How a message came, and the outgoing mail that its envelope recipients bear the tokens of. */
export interface Envelope {
  arrival: Arrival;
  ticketIds: string[];
}

export interface InboxMail {
  folder: string;
  rawHash: string;
  envelope: Envelope;
  /** With this one. */
  tries: number;
  size: number;
  /** Null for a large message, which is read when its turn comes. */
  raw: Buffer | null;
}

/** The try is counted before it starts, so that mail which ends the process cannot do so for ever. */
export const INBOX: Queue<InboxMail> = {
  table: 'inbox',
  set: 'tries = q.tries + 1',
  returning: `q.folder, q.raw_hash AS "rawHash", q.envelope, q.tries,
    (SELECT octet_length(bytes) FROM bodies WHERE hash = q.raw_hash) AS size,
    (SELECT bytes FROM bodies WHERE hash = q.raw_hash AND octet_length(bytes) <= 200000) AS raw`,
};

export async function requeueMail(db: Db, id: string, now: Date): Promise<void> {
  await db('inbox').where({ id, due_at: null }).update({ due_at: now, tries: 0 });
}

export async function rawHashOf(db: Db, inboxId: string): Promise<string | undefined> {
  return (await db('inbox').where({ id: inboxId }).first<{ raw_hash: string } | undefined>('raw_hash'))?.raw_hash;
}

/** Mail that reached an item, as its thread shows it. */
export interface ThreadMessage {
  at: string;
  from: string | null;
  to: string[];
  cc: string[];
  subject: string;
  /** The sender's own words. */
  text: string;
  attachments: Attachment[];
  verified: boolean;
  result: Result;
}

export function messagesOf(db: Db, itemId: string): Promise<{ id: string; doc: ThreadMessage }[]> {
  return db('messages').where({ item_id: itemId }).select('id', 'doc');
}

const THREAD = `
  SELECT i.id FROM items i
  WHERE i.id = ANY (?::uuid[] || ARRAY(SELECT item_id FROM messages WHERE message_id = ANY (?::text[])))
    AND i.folder = ? AND NOT i.deleted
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
  return (await query<{ id: string }>(db, THREAD, bindings, 'find-thread'))[0]?.id;
}
