import type { Checkpoint } from '../../model/audit.ts';
import { query, type Db } from '../sql.ts';

/** `leaves` has a line for each entry: its seq, a space, and its hash. */
export type StoredCheckpoint = Checkpoint & { leaves: string };

export const CHECKPOINT_COLUMNS = `number, to_char(at, 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"') AS at, after_seq AS after,
  through_seq AS through, entries, root, previous, signature`;

export const LEAVES = `string_agg(seq || ' ' || hash, E'\\n' ORDER BY seq)`;

const checkpoints = (db: Db) => db('checkpoints').select(db.raw(CHECKPOINT_COLUMNS));

export const latestCheckpoint = (db: Db): Promise<Checkpoint | undefined> =>
  checkpoints(db).orderBy('number', 'desc').first();

export const findCheckpoint = (db: Db, number: number): Promise<Checkpoint | undefined> =>
  checkpoints(db).where({ number }).first();

export const checkpointOver = (db: Db, seq: number): Promise<StoredCheckpoint | undefined> =>
  checkpoints(db).select('leaves').where('through_seq', '>=', seq).orderBy('through_seq').first();

/** The first entries between two seqs, if there are any. */
export async function leavesToSeal(db: Db, after: number, settled: number, limit: number) {
  const [found] = await query<{ leaves: string; through: number }>(
    db,
    `SELECT ${LEAVES} AS leaves, max(seq) AS through
     FROM (SELECT seq, hash FROM audit WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT ?) a HAVING count(*) > 0`,
    [after, settled, limit],
  );
  return found;
}

/** It says whether the number was still free: another node may have been quicker. */
export async function addCheckpoint(db: Db, { after, through, ...rest }: StoredCheckpoint): Promise<boolean> {
  const row = { ...rest, after_seq: after, through_seq: through };
  return (await db('checkpoints').insert(row).onConflict('number').ignore().returning('number')).length > 0;
}
