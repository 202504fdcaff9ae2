import { query, type Db } from '../sql.ts';

/** Takes the turn to use a refresh token, unless another node has it. It gives the latest successor, if there is one. */
export async function leaseRefreshToken(db: Db, hash: string, now: Date, until: Date) {
  const [row] = await query<{ sealed: string | null }>(
    db,
    `INSERT INTO refresh_tokens AS t (first_hash, leased_until) VALUES (?, ?)
     ON CONFLICT (first_hash) DO UPDATE SET leased_until = excluded.leased_until
     WHERE t.leased_until IS NULL OR t.leased_until <= ? RETURNING sealed`,
    [hash, until, now],
  );
  return row;
}

export async function releaseRefreshToken(db: Db, hash: string, successor: string | undefined): Promise<void> {
  await db('refresh_tokens').where({ first_hash: hash }).update({ leased_until: null, sealed: successor });
}

export async function deleteRefreshTokensBut(db: Db, hashes: string[]): Promise<void> {
  await query(db, 'DELETE FROM refresh_tokens WHERE first_hash <> ALL (?::text[])', [hashes]);
}
