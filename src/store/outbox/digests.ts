import type { Notice } from '../../model/letter.ts';
import { outboxRows, type OutboxMessage } from './outbox.ts';
import type { Db } from '../sql.ts';

export type DigestNotice = OutboxMessage<Notice>;

/**
 * A person's notices that wait for a digest, but not those whose own `delay` has yet to pass. The list ends with the one
 * that brings it to either limit.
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

const change = (trx: Db, notices: DigestNotice[], changes: object) =>
  trx('outbox')
    .whereIn(
      'id',
      notices.map(({ id }) => id),
    )
    .update({ ...changes, claim: null, leased_until: null });

export async function putInDigest(trx: Db, notices: DigestNotice[], digestId: string): Promise<void> {
  await change(trx, notices, { digest_id: digestId, due_at: null });
}

export async function sendAlone(trx: Db, notice: DigestNotice, now: Date): Promise<void> {
  await change(trx, [notice], { lane: 'notice', due_at: now });
}

/** Oldest first, and without those that have been erased. */
export const noticesOfDigest = (db: Db, digestId: string): Promise<DigestNotice[]> =>
  outboxRows(db).where({ digest_id: digestId }).whereRaw(`json_array_length(letter->'to') > 0`).orderBy('id');
