import type { Db } from '../sql.ts';

/** A link that signs someone in once. Only a hash of its secret is stored. */
export interface SignInLink {
  email: string;
  /** The path to go to afterwards. */
  next: string;
  issuedBy: string;
  expiresAt: Date;
}

export const findLink = (db: Db, hash: string, now: Date): Promise<SignInLink | undefined> =>
  db('sign_in_links')
    .select('email', 'next', { issuedBy: 'issued_by', expiresAt: 'expires_at' })
    .where({ hash })
    .where('expires_at', '>', now)
    .first();

export async function saveLink(db: Db, { email, next, issuedBy, expiresAt }: SignInLink, hash: string): Promise<void> {
  await db('sign_in_links').insert({ hash, email, next, issued_by: issuedBy, expires_at: expiresAt });
}

export async function deleteLinksOf(trx: Db, emails: string[]): Promise<void> {
  await trx('sign_in_links').whereRaw('email = ANY (?::text[])', [emails]).delete();
}

export async function deleteLinksBefore(db: Db, moment: Date): Promise<void> {
  await db('sign_in_links').where('expires_at', '<', moment).delete();
}
