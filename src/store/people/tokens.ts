import type { Db } from '../sql.ts';

/** An API token. Only a hash of its secret is stored. */
export interface Token {
  id: string;
  email: string;
  name: string;
  issuedBy: string;
  createdAt: Date;
  expiresAt: Date | null;
}

const liveTokens = (db: Db) =>
  db('tokens')
    .select('id', 'email', 'name', { issuedBy: 'issued_by', createdAt: 'created_at', expiresAt: 'expires_at' })
    .whereNull('revoked_at');

export const findToken = (db: Db, hash: string): Promise<Token | undefined> => liveTokens(db).where({ hash }).first();

export const listTokens = (db: Db, email: string): Promise<Token[]> => liveTokens(db).where({ email }).orderBy('id');

export async function saveToken(trx: Db, token: Token, hash: string): Promise<void> {
  const { id, email, name, issuedBy, createdAt, expiresAt } = token;
  await trx('tokens').insert({
    id,
    hash,
    email,
    name,
    issued_by: issuedBy,
    created_at: createdAt,
    expires_at: expiresAt,
  });
}

/** It says whether there was such a token. */
export const revokeToken = async (trx: Db, email: string, id: string, now: Date): Promise<boolean> =>
  (await trx('tokens').where({ id, email, revoked_at: null }).update({ revoked_at: now })) > 0;

export async function revokeTokensOf(trx: Db, emails: string[], now: Date): Promise<void> {
  await trx('tokens').whereRaw('email = ANY (?::text[])', [emails]).whereNull('revoked_at').update({ revoked_at: now });
}
