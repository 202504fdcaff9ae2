// What signs a person in: passwords, OpenID identities, API tokens, sessions and links, and the counts of attempts.
import type { SessionMethod, User } from '../model/user.ts';
import { query, type Db } from './sql.ts';

export interface Password {
  hash: string;
  issuedBy: string;
}

export const findPassword = (db: Db, email: string): Promise<Password | undefined> =>
  db('passwords').select('hash', { issuedBy: 'issued_by' }).where({ email }).first();

export async function savePassword(trx: Db, email: string, { hash, issuedBy }: Password): Promise<void> {
  await trx('passwords').insert({ email, hash, issued_by: issuedBy }).onConflict('email').merge();
}

export async function deletePassword(trx: Db, email: string): Promise<void> {
  await trx('passwords').where({ email }).delete();
}

/** A person as an OpenID provider knows them. Only this pair is stable (OpenID Connect Core §5.7). */
export interface Identity {
  issuer: string;
  subject: string;
}

export const isPinnedTo = async (db: Db, email: string, { issuer, subject }: Identity): Promise<boolean> =>
  (await db('identities').where({ email, issuer, subject }).first('email')) !== undefined;

/** Returns false if the account or the identity is already pinned. */
export const pinIdentity = async (trx: Db, email: string, { issuer, subject }: Identity): Promise<boolean> =>
  (await trx('identities').insert({ email, issuer, subject }).onConflict().ignore().returning('email')).length > 0;

/** Returns whether the account was pinned. */
export const unpinIdentity = async (trx: Db, email: string): Promise<boolean> =>
  (await trx('identities').where({ email }).delete()) > 0;

/** An API token. Only a hash of its secret is stored. */
export interface StoredToken {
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

export const findToken = (db: Db, hash: string): Promise<StoredToken | undefined> =>
  liveTokens(db).where({ hash }).first();

export const listTokens = (db: Db, email: string): Promise<StoredToken[]> =>
  liveTokens(db).where({ email }).orderBy('id');

export async function saveToken(trx: Db, token: StoredToken, hash: string): Promise<void> {
  const { issuedBy, createdAt, expiresAt, id, email, name } = token;
  const times = { created_at: createdAt, expires_at: expiresAt };
  await trx('tokens').insert({ id, hash, email, name, issued_by: issuedBy, ...times });
}

/** Returns whether there was such a token. */
export const revokeToken = async (trx: Db, email: string, id: string, now: Date): Promise<boolean> =>
  (await trx('tokens').where({ id, email, revoked_at: null }).update({ revoked_at: now })) > 0;

export async function revokeTokensOf(trx: Db, emails: string[], now: Date): Promise<void> {
  await trx('tokens').whereRaw('email = ANY (?::text[])', [emails]).whereNull('revoked_at').update({ revoked_at: now });
}

/** A browser that is signed in. Only a hash of its cookie is stored. */
export interface StoredSession {
  id: string;
  email: string;
  method: SessionMethod;
  issuedBy: string;
  /** The IPv4 address, or the IPv6 /64, that it signed in from. */
  network: string;
  createdAt: Date;
  expiresAt: Date;
}

const liveSessions = (db: Db, now: Date) =>
  db('sessions')
    .select('id', 'email', 'method', 'network')
    .select({ issuedBy: 'issued_by', createdAt: 'created_at', expiresAt: 'expires_at' })
    .where({ ended: false })
    .where('expires_at', '>', now);

export const findSession = (db: Db, hash: string, now: Date): Promise<(StoredSession & { user: User }) | undefined> =>
  liveSessions(db, now).joinRaw('JOIN users USING (email)').select({ user: 'doc' }).where({ hash }).first();

export const listSessions = (db: Db, email: string, now: Date): Promise<StoredSession[]> =>
  liveSessions(db, now).where({ email }).orderBy('id');

export async function saveSession(trx: Db, session: StoredSession, hash: string): Promise<void> {
  const { issuedBy, createdAt, expiresAt, ...same } = session;
  await trx('sessions').insert({ ...same, hash, issued_by: issuedBy, created_at: createdAt, expires_at: expiresAt });
}

/** Returns whether there was such a session. */
export const endSession = async (trx: Db, email: string, id: string): Promise<boolean> =>
  (await trx('sessions').where({ id, email, ended: false }).update({ ended: true })) > 0;

export async function endSessionsOf(trx: Db, emails: string[], spared?: string): Promise<void> {
  const sessions = trx('sessions').whereRaw('email = ANY (?::text[])', [emails]).where({ ended: false });
  await (spared ? sessions.whereNot({ id: spared }) : sessions).update({ ended: true });
}

export const hasSignedInFrom = async (db: Db, email: string, network: string): Promise<boolean> =>
  (await db('sessions').where({ email, network }).first('id')) !== undefined;

export async function deleteSessionsBefore(db: Db, moment: Date): Promise<void> {
  await db('sessions').where('expires_at', '<', moment).delete();
}

/** A link that signs someone in once. Only a hash of its secret is stored. */
interface SignInLink {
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
