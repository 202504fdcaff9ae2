import type { Knex } from 'knex';
import { deliveryCause } from '../../model/incident.ts';
import type { Letter, Outgoing } from '../../model/letter.ts';
import type { Credential } from '../../model/user.ts';
import { closeIncidents } from '../incidents.ts';
import { during, given, page, query, queryByIndex, type Db, type Page, type PageQuery, type Period } from '../sql.ts';

export const OUTBOX_STATUSES = ['queued', 'held', 'sending', 'sent', 'failed', 'cancelled'] as const;
export type OutboxStatus = (typeof OUTBOX_STATUSES)[number];

export const DELIVERY_OUTCOMES = ['sent', 'deferred', 'rejected', 'unknown', 'bounced', 'suppressed'] as const;

/** What became of one recipient in one attempt. */
export interface DeliveryStatus {
  address: string;
  status: (typeof DELIVERY_OUTCOMES)[number];
  /** What the server replied. */
  reply: string;
  transport?: string;
  /** Their transport was offline or busy while others got the message, so this used up no attempt of theirs. */
  untried?: 'fault' | 'busy';
}

export interface DeliveryAttempt {
  at: string;
  transport?: string;
  /** This is empty while the attempt runs, and if a crash cut it short. */
  recipients: DeliveryStatus[];
}

/** What is done besides sending. */
export interface Extras {
  /** Office documents get a PDF in their place, or beside them. */
  pdf?: 'replace' | 'add';
  /** Once sent, it becomes an item there, submitted by whoever queued it. */
  fileIn?: { folder: string; credential: Credential };
  /** A digest has no text of its own. It carries the notices whose `digestId` names it. */
  isDigest?: true;
}

export interface OutboxMessage<L = Letter<string>> {
  id: string;
  itemId: string | null;
  folder: string | null;
  sender: string;
  /** Who queued it through the API, and in which set. Both are null for the mail of a table or an incident. */
  queuedBy: string | null;
  setId: string | null;
  digestId: string | null;
  status: OutboxStatus;
  lane: string;
  transport: string | null;
  letter: L;
  extras: Extras | null;
  attempts: DeliveryAttempt[];
  /** How many of the attempts came before it was last requeued. Those do not count towards the limit on retries. */
  cycleStart: number;
  /** How many of them came before it was last sent again to everyone. */
  freshStart: number;
  createdAt: Date;
  /** While it is held: when it would have been due. */
  dueAt: Date | null;
}

export type AnyOutgoing = OutboxMessage<Outgoing<string>>;

const BESIDES_LETTER = `q.item_id AS "itemId", q.folder, q.sender, q.status, q.attempts, q.cycle_start AS "cycleStart",
  q.fresh_start AS "freshStart", q.created_at AS "createdAt", q.queued_by AS "queuedBy", q.set_id AS "setId",
  q.digest_id AS "digestId", q.lane, q.transport, q.extras,
  CASE q.status WHEN 'held' THEN q.send_at ELSE q.due_at END AS "dueAt"`;
export const OUTBOX_COLUMNS = `${BESIDES_LETTER}, q.letter`;
export const IS_MAIL = `q.letter->>'kind' NOT IN ('webhook', 'call')`;

export const outboxRows = (db: Db) => db('outbox AS q').select(db.raw(`q.id, ${OUTBOX_COLUMNS}`));

/** Calls to webhooks and connections are left out. */
export async function loadOutgoing(db: Db, ids: readonly string[]): Promise<OutboxMessage[]> {
  if (ids.length === 0) return [];
  const sql = `SELECT q.id, ${OUTBOX_COLUMNS} FROM outbox q WHERE id = ANY (?::uuid[]) AND ${IS_MAIL}`;
  return query(db, sql, [ids], 'load-outgoing');
}

/** The mail that an item has sent, without its content, which may be large. */
export const sentBy = (db: Db, itemId: string): Promise<Pick<OutboxMessage, 'id' | 'sender' | 'createdAt'>[]> =>
  db('outbox AS q')
    .select('id', 'sender', { createdAt: 'created_at' })
    .where({ item_id: itemId, status: 'sent' })
    .whereRaw(IS_MAIL);

export interface OutboxFilter extends Period {
  ids?: string[];
  status?: OutboxStatus;
  recipient?: string;
  set?: string;
  item?: string;
  transport?: string;
  folder?: string;
  /** A mailer sees only the messages that they queued. */
  queuedBy?: string;
}

function matching(rows: Knex.QueryBuilder, filter: OutboxFilter): Knex.QueryBuilder {
  const { ids, status, recipient, set, item, transport, folder, queuedBy } = filter;
  rows.where(given({ status, set_id: set, item_id: item, transport, folder, queued_by: queuedBy }));
  if (ids) rows.whereRaw('id = ANY (?::uuid[])', [ids]);
  // Searching the JSON as text first rules out nearly every row without parsing it.
  const isFor = 'CASE WHEN strpos(letter::text, ?) > 0 THEN ? IN (SELECT recipients_of(letter)) END';
  if (recipient) rows.whereRaw(isFor, [recipient, recipient]);
  return during(rows, 'created_at', filter);
}

export const findOutgoing = (db: Db, filter: OutboxFilter): Promise<AnyOutgoing | undefined> =>
  matching(outboxRows(db), filter).first();

/** The letters come without their content. */
export function listOutgoing(db: Db, filter: OutboxFilter & PageQuery): Promise<Page<AnyOutgoing>> {
  const columns = `q.id, ${BESIDES_LETTER}, q.letter::jsonb - '{text,html,data,attachments}'::text[] AS letter`;
  const rows = matching(db('outbox AS q').select(db.raw(columns)), filter);
  return page(rows, filter, ['id', 'desc']);
}

/** Sent mail is kept for ever, and counting it all would keep the database from other work. */
export const MAX_COUNTED_AS_SENT = 100_000;

export async function countOutgoing(db: Db, filter: OutboxFilter): Promise<Record<OutboxStatus, number>> {
  const statuses = () => matching(db('outbox').select('status'), filter);
  const both = [
    statuses().whereRaw(`status <> 'sent'`),
    statuses().whereRaw(`status = 'sent'`).limit(MAX_COUNTED_AS_SENT),
  ];
  const sql = 'SELECT status, count(*) FROM (? UNION ALL ?) found GROUP BY status';
  const found = await queryByIndex<{ status: OutboxStatus; count: number }>(db, sql, both);
  const counts = { queued: 0, held: 0, sending: 0, sent: 0, failed: 0, cancelled: 0 };
  for (const { status, count } of found) counts[status] = count;
  return counts;
}

const NEW_CYCLE = 'cycle_start = jsonb_array_length(attempts)';

/**
 * Requeues the message of an incident that is retried. A webhook's incident covers all failed calls to its endpoint.
 */
export async function requeueOutgoing(db: Db, id: string, now: Date): Promise<void> {
  const sql = `UPDATE outbox SET status = 'queued', due_at = ?, ${NEW_CYCLE}
    WHERE status IN ('failed', 'held') AND id = ANY (?::uuid || ARRAY(
      SELECT other.id FROM outbox one, outbox other WHERE one.id = ? AND one.lane LIKE 'webhook:%'
        AND other.status = 'failed' AND other.lane = one.lane AND other.letter->>'kind' = 'webhook'))`;
  await query(db, sql, [now, id, id]);
}

const UNCLAIMED = 'claim = NULL, leased_until = NULL';

/**
 * The SET clause of each change, which may call the time `now`. Those "on return" apply to a message that is being
 * sent, should it come back to the queue.
 */
const CHANGES = {
  hold: `status = 'held', send_at = due_at, due_at = NULL, ${UNCLAIMED}`,
  release: `status = 'queued', due_at = greatest(send_at, now)`,
  hurry: `status = 'queued', due_at = least(due_at, now)`,
  cancel: `status = 'cancelled', due_at = NULL, ${UNCLAIMED}`,
  resend: `status = 'queued', due_at = now, ${NEW_CYCLE}, ${UNCLAIMED}`,
  resendToAll: 'fresh_start = jsonb_array_length(attempts)',
  holdOnReturn: `wanted = coalesce(wanted, 'held')`,
  cancelOnReturn: `wanted = 'cancelled'`,
  releaseOnReturn: `wanted = nullif(wanted, 'held')`,
};
export type OutboxChange = keyof typeof CHANGES;

/** Erasure leaves a notice no recipients, and a request no sheet. */
const HAS_CONTENT = `coalesce(letter->>'sheet' <> '', EXISTS (SELECT recipients_of(letter)))`;

/** Locks in order of id, as a commit does. A notice in a digest is left out, because it follows its digest. */
export function lockOutgoing(
  trx: Db,
  filter: OutboxFilter,
  statuses: OutboxStatus[],
  limit: number,
): Promise<{ id: string; status: OutboxStatus }[]> {
  const rows = matching(trx('outbox').select('id', 'status'), filter).whereIn('status', statuses);
  rows.whereNull('digest_id').whereRaw(`(item_id IS NULL OR ${HAS_CONTENT})`);
  return rows.orderBy('id').limit(limit).forUpdate();
}

export async function changeOutgoing(trx: Db, change: OutboxChange, ids: string[], now: Date): Promise<void> {
  if (ids.length === 0) return;
  const sql = `UPDATE outbox SET ${CHANGES[change]} FROM (SELECT ?::timestamptz AS now) clock WHERE id = ANY (?::uuid[])`;
  await query(trx, sql, [now, ids]);
}

export async function replaceLetter(trx: Db, id: string, letter: Letter<string>): Promise<void> {
  await trx('outbox')
    .where({ id })
    .update({ letter: JSON.stringify(letter) });
}

export async function closeDeliveryIncidents(trx: Db, ids: string[], status: 'retried' | 'dismissed'): Promise<void> {
  const recovered = await query<{ lane: string }>(
    trx,
    `SELECT lane FROM outbox WHERE id = ANY (?::uuid[]) AND lane LIKE 'webhook:%'
     EXCEPT SELECT lane FROM outbox WHERE status = 'failed' AND letter->>'kind' = 'webhook'`,
    [ids],
  );
  await closeIncidents(trx, [...ids, ...recovered.map(({ lane }) => lane)].map(deliveryCause), status);
}

export interface CallFailures {
  connection: string;
  /** How many calls have failed for good, and how many wait for another attempt. */
  failed: number;
  waiting: number;
  last: { id: string; at: string; reply: string } | null;
}

const CALL_FAILURES = `
  SELECT letter->'to'->>0 AS connection, count(*) FILTER (WHERE status = 'failed')::integer AS failed,
    count(*) FILTER (WHERE status = 'queued')::integer AS waiting,
    (array_agg(json_build_object('id', id, 'at', attempts->-1->'at', 'reply', attempts->-1->'recipients'->0->'reply')
      ORDER BY tried_at DESC))[1] AS last
  FROM outbox WHERE status IN ('failed', 'queued') AND lane LIKE 'call:%' AND letter->>'kind' = 'call'
    AND attempts->-1->'recipients'->0 IS NOT NULL
  GROUP BY 1`;

export const callFailures = (db: Db): Promise<CallFailures[]> => query(db, CALL_FAILURES);

/** The connection of each of an item's calls that has not ended. */
export async function openCallsOf(db: Db, itemId: string): Promise<string[]> {
  const sql = `SELECT letter->'to'->>0 AS name FROM outbox
    WHERE item_id = ? AND lane LIKE 'call:%' AND status IN ('queued', 'sending', 'held') ORDER BY id`;
  return (await query<{ name: string }>(db, sql, [itemId])).map(({ name }) => name);
}
