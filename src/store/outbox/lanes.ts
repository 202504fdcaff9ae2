import { isHttp, type Notice, type Outgoing } from '../../model/letter.ts';
import type { Queue } from '../claims.ts';
import { isoText, query, type Db } from '../sql.ts';
import { OUTBOX_COLUMNS, outboxRows, type AnyOutgoing, type OutboxMessage } from './outbox.ts';

// A lane is a queue within the outbox. A message starts in the lane of its kind: "urgent", "notice", "bulk",
// "webhook:NAME" or "call:NAME", or "convert" or "digest" for work that comes before sending. While its transport is busy it waits in
// "KIND TRANSPORT", and during a fault in "KIND TRANSPORT SENDER", so that it does not hold up the rest of its lane.

export const RESPONSES_PER_HOUR = 30;

/** Where and when a new letter starts out. */
export function initialLane(letter: Outgoing<string>, dueAt: string): { lane: string; dueAt: string } {
  if (isHttp(letter)) return { lane: `${letter.kind}:${letter.to[0]}`, dueAt };
  if (letter.kind === 'notice' && letter.digestMs) {
    return { lane: 'digest', dueAt: new Date(Date.parse(dueAt) + letter.digestMs).toISOString() };
  }
  return { lane: letter.kind !== 'notice' || letter.respondsTo ? 'urgent' : 'notice', dueAt };
}

export function parseLane(lane: string): { home: string; transport?: string; sender?: string } {
  const [home = lane, transport, sender] = lane.split(' ');
  return { home, transport, sender };
}

/** This probes the index once for each lane, however long the lanes are. */
const ACTIVITY = `
  WITH RECURSIVE heads AS (
    (SELECT lane, due_at FROM outbox WHERE due_at IS NOT NULL ORDER BY lane, due_at LIMIT 1)
    UNION ALL
    SELECT next.* FROM heads, LATERAL (
      SELECT lane, due_at FROM outbox WHERE due_at IS NOT NULL AND lane > heads.lane ORDER BY lane, due_at LIMIT 1) next)
  SELECT (SELECT coalesce(json_object_agg(lane, due_at <= ?), '{}') FROM heads) AS lanes,
    EXISTS (SELECT FROM bounces) AS "anyBounces"`;

interface OutboxActivity {
  /** For each lane that has messages, whether any of them is due. */
  lanes: Record<string, boolean>;
  anyBounces: boolean;
}

export const outboxActivity = async (db: Db, now: Date): Promise<OutboxActivity> =>
  (await query<OutboxActivity>(db, ACTIVITY, [now], 'outbox-activity'))[0] as OutboxActivity;

/** A message whose attempt is on record, with what the claim looked up to spare further round trips. */
export interface ClaimedMessage extends AnyOutgoing {
  wanted: 'held' | 'cancelled' | null;
  /** Those of its recipients who are on the suppression list. */
  suppressed: { address: string; reason: string; isAutomatic: boolean }[] | null;
  /** If it is a response: when the latest others to the same person were sent, oldest first. */
  responded: Date[] | null;
  /** The body that a request's `sheet` names, if it is small. */
  sheet: Buffer | null;
}

const LOOKED_UP = `q.wanted,
  CASE WHEN EXISTS (SELECT FROM suppressions) THEN (
    SELECT json_agg(json_build_object('address', address, 'reason', reason, 'isAutomatic', added_by IS NULL))
    FROM suppressions WHERE address = ANY (ARRAY(SELECT recipients_of(q.letter)))) END AS suppressed,
  CASE WHEN q.responds_to IS NOT NULL THEN (
    SELECT array_agg(tried_at ORDER BY tried_at) FROM (
      SELECT tried_at FROM outbox o WHERE o.responds_to = q.responds_to AND o.tried_at > now - interval '1 hour'
        AND o.id <> q.id ORDER BY tried_at DESC LIMIT ${RESPONSES_PER_HOUR}) latest) END AS responded,
  CASE WHEN q.item_id IS NOT NULL THEN (
    SELECT body_bytes(b) FROM bodies b WHERE b.hash = q.letter->>'sheet' AND body_size(b) < 65536) END AS sheet`;

/** Claiming a message records an attempt, so claim only as many as can be sent at once. */
export const sendQueue = (lane: string): Queue<ClaimedMessage> => ({
  table: 'outbox',
  name: 'outbox-to-send',
  among: { column: 'lane', value: lane },
  set: `status = 'sending', tried_at = now, attempts = q.attempts || jsonb_build_object(
    'at', ${isoText('now')}, 'recipients', '[]'::jsonb)`,
  returning: `${OUTBOX_COLUMNS}, ${LOOKED_UP}`,
});

/** These messages stay queued while they are claimed. Holding or cancelling one takes the claim away. */
export const prepareQueue = (lane: string): Queue<OutboxMessage> => ({
  table: 'outbox',
  name: 'outbox-to-prepare',
  among: { column: 'lane', value: lane },
  returning: OUTBOX_COLUMNS,
});

export type DigestNotice = OutboxMessage<Notice>;

/**
 * A person's notices that wait for a digest, but not those whose own `delay` has yet to pass. The list ends with the
 * one that brings it to either limit.
 */
export async function lockWaitingNotices(
  trx: Db,
  person: string,
  now: Date,
  limits: { notices: number; bytes: number },
): Promise<DigestNotice[]> {
  const waiting: { id: string; size: number }[] = await trx('outbox')
    .select('id', trx.raw('octet_length(letter::text) AS size'))
    .whereRaw(`lane = 'digest' AND due_at IS NOT NULL AND letter->'to'->>0 = ?`, [person])
    .whereRaw(`due_at - (letter->>'digestMs')::float8 * interval '1 millisecond' <= ?`, [now])
    .orderBy(['due_at', 'id'])
    .limit(limits.notices)
    .forUpdate();
  let bytes = 0;
  const ids = waiting.filter(({ size }) => (bytes += size) - size < limits.bytes).map(({ id }) => id);
  return outboxRows(trx).whereIn('id', ids).orderBy(['due_at', 'id']);
}

function change(trx: Db, notices: DigestNotice[], changes: object) {
  const ids = notices.map(({ id }) => id);
  return trx('outbox')
    .whereIn('id', ids)
    .update({ ...changes, claim: null, leased_until: null });
}

export async function putInDigest(trx: Db, notices: DigestNotice[], digestId: string): Promise<void> {
  await change(trx, notices, { digest_id: digestId, due_at: null });
}

export async function sendAlone(trx: Db, notice: DigestNotice, now: Date): Promise<void> {
  await change(trx, [notice], { lane: 'notice', due_at: now });
}

/** Gives the notices oldest first, without those that have been erased. */
export const noticesOfDigest = (db: Db, digestId: string): Promise<DigestNotice[]> =>
  outboxRows(db).where({ digest_id: digestId }).whereRaw(`json_array_length(letter->'to') > 0`).orderBy('id');
