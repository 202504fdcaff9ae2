import type { Db } from '../sql.ts';

/** A person as an OpenID provider knows them. Only this pair is stable (OpenID Connect Core §5.7). */
export interface Identity {
  issuer: string;
  subject: string;
}

export const isPinnedTo = async (db: Db, email: string, { issuer, subject }: Identity): Promise<boolean> =>
  (await db('identities').where({ email, issuer, subject }).first('email')) !== undefined;

/** False where the account, or the identity, is pinned already. */
export const pinIdentity = async (trx: Db, email: string, { issuer, subject }: Identity): Promise<boolean> =>
  (await trx('identities').insert({ email, issuer, subject }).onConflict().ignore().returning('email')).length > 0;

/** It says whether the account was pinned. */
export const unpinIdentity = async (trx: Db, email: string): Promise<boolean> =>
  (await trx('identities').where({ email }).delete()) > 0;
