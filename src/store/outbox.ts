import type { Letter, Outgoing } from '../model/letter.ts';
import type { Queue } from './claims.ts';
import { given, page, query, type Db, type Page, type PageQuery } from './sql.ts';

export const OUTBOX_STATUSES = ['queued', 'held', 'sending', 'sent', 'failed', 'cancelled'] as const;
export type OutboxStatus = (typeof OUTBOX_STATUSES)[number];

export interface Attempt {
  at: string;
  /** The server's words for each recipient. Empty while it runs, and where a crash left its fate unknown. */
  recipients: { address: string; status: 'sent' | 'deferred' | 'rejected' | 'unknown' | 'bounced'; reply: string }[];
}

export interface OutboxMessage<L = Letter<string>> {
  id: string;
  itemId: string | null;
  folder: string | null;
  sender: string;
  /** Who handed it over, if no table or incident made it. */
  queuedBy: string | null;
  status: OutboxStatus;
  letter: L;
  attempts: Attempt[];
  /** How many of the attempts belong to earlier cycles. */
  cycleStart: number;
  createdAt: Date;
  dueAt: Date | null;
}

export type AnyOutgoing = OutboxMessage<Outgoing<string>>;

const COLUMNS = `q.item_id AS "itemId", q.folder, q.sender, q.status, q.letter, q.attempts, q.cycle_start AS "cycleStart",
  q.created_at AS "createdAt", q.due_at AS "dueAt", q.queued_by AS "queuedBy"`;

/** The attempt is on record before it starts. */
export const OUTBOX: Queue<OutboxMessage> = {
  table: 'outbox',
  set: `status = 'sending', attempts = q.attempts || jsonb_build_object(
    'at', to_char(now AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"'), 'recipients', '[]'::jsonb)`,
  returning: COLUMNS,
};

const messages = (db: Db) => db('outbox AS q').select(db.raw(`q.id, ${COLUMNS}`));

export async function loadOutgoing(db: Db, ids: readonly string[]): Promise<OutboxMessage[]> {
  if (ids.length === 0) return [];
  return query(db, `SELECT q.id, ${COLUMNS} FROM outbox q WHERE id = ANY (?::uuid[])`, [ids], 'load-outgoing');
}

export const outgoingOf = (db: Db, itemId: string): Promise<OutboxMessage[]> =>
  messages(db).where({ item_id: itemId }).whereRaw(`letter->>'kind' <> 'webhook'`);

export function listOutgoing(
  db: Db,
  filter: { status?: OutboxStatus; queuedBy?: string } & PageQuery,
): Promise<Page<OutboxMessage>> {
  const rows = messages(db).where(given({ status: filter.status, queued_by: filter.queuedBy }));
  return page(rows, filter, ['id', 'desc'], (message: OutboxMessage) => message.id);
}

/** Starts a new cycle of attempts for a message that failed. */
export async function requeueOutgoing(db: Db, id: string, now: Date): Promise<void> {
  await db('outbox')
    .where({ id, status: 'failed' })
    .update({ status: 'queued', due_at: now, cycle_start: db.raw('jsonb_array_length(attempts)') });
}

/** When responses were sent to each of these people since some time, oldest first. */
export async function responsesSince(db: Db, addresses: string[], since: Date): Promise<Map<string, number[]>> {
  if (addresses.length === 0) return new Map();
  const rows = await query<{ address: string; times: Date[] }>(
    db,
    `SELECT responds_to AS address, array_agg(tried_at ORDER BY tried_at) AS times FROM outbox
     WHERE responds_to = ANY (?::text[]) AND tried_at > ? GROUP BY responds_to`,
    [addresses, since],
    'responses-since',
  );
  return new Map(rows.map(({ address, times }) => [address, times.map(Number)]));
}
