import type { SessionMethod, User } from '../../model/user.ts';
import type { Db } from '../sql.ts';

/** A browser that is signed in. Only a hash of its cookie is stored. */
export interface Session {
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

export const findSession = (db: Db, hash: string, now: Date): Promise<(Session & { user: User }) | undefined> =>
  liveSessions(db, now).joinRaw('JOIN users USING (email)').select({ user: 'doc' }).where({ hash }).first();

export const listSessions = (db: Db, email: string, now: Date): Promise<Session[]> =>
  liveSessions(db, now).where({ email }).orderBy('id');

export async function saveSession(trx: Db, session: Session, hash: string): Promise<void> {
  const { issuedBy, createdAt, expiresAt, ...same } = session;
  await trx('sessions').insert({ ...same, hash, issued_by: issuedBy, created_at: createdAt, expires_at: expiresAt });
}

/** It says whether there was such a session. */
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
