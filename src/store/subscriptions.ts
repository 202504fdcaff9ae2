// The events that webhooks and streams observe, and how far each webhook has followed them.
import type { Result } from '../model/audit.ts';
import type { Position } from '../model/observer.ts';
import { newestSeq, settledSeq } from './audit/entries.ts';
import { query, type Db } from './sql.ts';

const columnsOf = ({ audit, mail }: Position) => ({ audit_seq: audit, mail_seq: mail });

/** An endpoint that is already subscribed keeps its position. */
export async function subscribe(db: Db, endpoint: string, from: Position): Promise<void> {
  await db('subscriptions')
    .insert({ endpoint, ...columnsOf(from) })
    .onConflict('endpoint')
    .ignore();
}

export async function unsubscribe(db: Db, endpoint: string): Promise<void> {
  await db('subscriptions').where({ endpoint }).delete();
}

export const loadSubscriptions = (db: Db): Promise<({ endpoint: string } & Position)[]> =>
  query(db, 'SELECT endpoint, audit_seq AS audit, mail_seq AS mail FROM subscriptions', [], 'subscriptions');

/** Returns false if the subscription is no longer at `from`, because another node has advanced it. */
export async function advanceSubscription(db: Db, endpoint: string, from: Position, to: Position): Promise<boolean> {
  const rows = db('subscriptions').where({ endpoint, ...columnsOf(from) });
  return (await rows.update(columnsOf(to))) > 0;
}

export async function newestPosition(db: Db): Promise<Position> {
  return { audit: await newestSeq(db), mail: await newestSeq(db, 'mail_events') };
}

/** A position up to which no more events can appear. It is cheap to find if nothing is newer than `known`. */
export async function settledPosition(db: Db, known: Position): Promise<Position> {
  const newest = await newestPosition(db);
  return {
    audit: newest.audit > known.audit ? await settledSeq(db) : newest.audit,
    mail: newest.mail > known.mail ? await settledSeq(db, 'mail_events') : newest.mail,
  };
}

export interface ItemEventRow {
  seq: number;
  at: Date;
  itemId: string | null;
  folder: string;
  event: string;
  row: string | null;
  from: string | null;
  to: string | null;
  actor: string | null;
  result: Result;
  /** The entry took the item out of its last state, and on to another folder. */
  moved: boolean | null;
  /** The item's current audience, or null for an entry that has no item. */
  audience: string[] | null;
}

const ITEM_EVENTS = `
  SELECT seq, at, item_id AS "itemId", folder, event, row_name AS row, from_state AS "from", to_state AS "to", actor,
    result, (SELECT audience FROM items WHERE id = item_id) AS audience,
    CASE WHEN to_state IS NULL AND from_state IS NOT NULL
      THEN (SELECT doc->>'movedTo' IS NOT NULL FROM items WHERE id = item_id) END AS moved
  FROM audit WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?`;

export const itemEventsBetween = async (db: Db, after: number, through: number, limit: number) =>
  after < through ? query<ItemEventRow>(db, ITEM_EVENTS, [after, through, limit], 'item-events') : [];

export interface MailEventRow {
  seq: number;
  at: Date;
  status: 'sent' | 'failed';
  outboxId: string;
  itemId: string | null;
  folder: string | null;
  queuedBy: string | null;
}

const MAIL_EVENTS = `
  SELECT e.seq, e.at, e.status, e.outbox_id AS "outboxId", o.item_id AS "itemId", o.folder, o.queued_by AS "queuedBy"
  FROM mail_events e LEFT JOIN outbox o ON o.id = ANY (ARRAY[e.outbox_id])
  WHERE e.seq > ? AND e.seq <= ? ORDER BY e.seq LIMIT ?`;

export const mailEventsBetween = async (db: Db, after: number, through: number, limit: number) =>
  after < through ? query<MailEventRow>(db, MAIL_EVENTS, [after, through, limit], 'mail-events') : [];
