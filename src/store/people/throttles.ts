import { query, type Db } from '../sql.ts';

/** An empty email or network stands for all of them. */
export interface Counter {
  name: string;
  email: string;
  network: string;
}

/** Counts one attempt, in a window that opens with the first. Further attempts never make the window longer. */
export async function countAttempt(db: Db, { name, email, network }: Counter, now: Date, windowMs: number) {
  const [counted] = await query<{ count: number; endsAt: Date }>(
    db,
    `INSERT INTO throttles AS t VALUES (?, ?, ?, 1, ?) ON CONFLICT (email, network, name) DO UPDATE
     SET count = CASE WHEN t.ends_at > ? THEN t.count + 1 ELSE 1 END,
       ends_at = CASE WHEN t.ends_at > ? THEN t.ends_at ELSE excluded.ends_at END
     RETURNING count, ends_at AS "endsAt"`,
    [email, network, name, new Date(now.getTime() + windowMs), now, now],
  );
  if (!counted) throw new Error('an attempt was not counted');
  return counted;
}

export async function uncountAttempt(db: Db, { name, email, network }: Counter): Promise<void> {
  await db('throttles').where({ name, email, network }).where('count', '>', 0).decrement('count');
}

export async function deleteCountersOf(trx: Db, email: string): Promise<void> {
  await trx('throttles').where({ email }).delete();
}

export async function deleteCountersBefore(db: Db, moment: Date): Promise<void> {
  await db('throttles').where('ends_at', '<', moment).delete();
}
