import type { Arrival, SignatureLines } from '../../model/message.ts';
import type { Claimed, Queue } from '../claims.ts';
import { query, type Db } from '../sql.ts';

/** How a message came, and the outgoing mail that its envelope recipients bear the tokens of. */
export interface Envelope {
  arrival: Arrival;
  /** Mail that was stored by an early version has none. */
  recipients?: string[];
  ticketIds: string[];
  /** It had lain in a polled mailbox for so long that its sender no longer awaits an answer. */
  isOld?: boolean;
}

export interface StoredMail {
  folder: string;
  rawHash: string;
  envelope: Envelope;
  receivedAt: Date;
}

export const STORED_MAIL = 'q.folder, q.raw_hash AS "rawHash", q.envelope, q.received_at AS "receivedAt"';

export interface InboxMail extends StoredMail {
  /** How often it has been tried, counting this try. */
  tries: number;
  /** It took too long to parse, and waits for the parser's slow worker. */
  slow: boolean;
  /** It was refused before, and an administrator is having it tried again. */
  wasRefused: boolean;
  /** This is null for a large message, which is read only when it is processed. */
  raw: Buffer | null;
}

/**
 * A try is counted before it starts, so that mail which crashes the process cannot do so for ever. A claim takes many
 * messages, of which only one may be to blame, so it counts only the first two tries. `countTry` counts the later ones.
 */
export const INBOX: Queue<InboxMail> = {
  table: 'inbox',
  set: 'tries = CASE WHEN q.tries < 2 THEN q.tries + 1 ELSE q.tries END',
  returning: `${STORED_MAIL}, q.tries, q.slow,
    (SELECT true FROM incidents WHERE remedy->>'inboxId' = q.id::text
      AND (item_id IS NOT NULL OR remedy->'chain' IS NOT NULL) LIMIT 1) IS NOT NULL AS "wasRefused",
    (SELECT bytes FROM bodies WHERE hash = q.raw_hash AND octet_length(bytes) <= 200000) AS raw`,
};

export async function countTry(db: Db, { id, claim }: Claimed<InboxMail>): Promise<void> {
  await db('inbox').where({ id, claim }).increment('tries');
}

export async function requeueMail(db: Db, id: string, now: Date): Promise<void> {
  await db('inbox').where({ id, due_at: null }).update({ due_at: now, tries: 0 });
}

/** Puts mail back until the slow worker may be free. That is not counted as a try. */
export async function postponeMail(db: Db, { id, claim }: Claimed<InboxMail>, dueAt: Date): Promise<void> {
  const waiting = { slow: true, tries: db.raw('tries - 1'), due_at: dueAt, claim: null, leased_until: null };
  await db('inbox').where({ id, claim }).update(waiting);
}

export async function rawHashOf(db: Db, inboxId: string): Promise<string | undefined> {
  return (await db('inbox').where({ id: inboxId }).first<{ raw_hash: string } | undefined>('raw_hash'))?.raw_hash;
}

/** This is enough for several signatures. Conditions are loaded first, so that none is ever left out. */
const MAX_LINES = 500;

/** What is remembered of the lines below a person's name, under any of their addresses. The newest come first. */
export async function loadSignature(db: Db, addresses: string[]): Promise<SignatureLines> {
  const rows = await query<{ line: string; isCondition: boolean }>(
    db,
    `SELECT line, bool_or(is_condition) AS "isCondition" FROM signature_lines WHERE person = ANY (?::text[])
     GROUP BY line ORDER BY 2 DESC, max(at) DESC, line LIMIT ${MAX_LINES}`,
    [addresses],
  );
  const linesThat = (wanted: boolean) => rows.flatMap(({ line, isCondition }) => (isCondition === wanted ? line : []));
  return { signature: linesThat(false), conditions: linesThat(true) };
}

export async function forgetSignatures(db: Db, addresses: string[]): Promise<void> {
  await query(db, 'DELETE FROM signature_lines WHERE person = ANY (?::text[])', [addresses]);
}
