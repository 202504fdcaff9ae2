import { randomBytes } from 'node:crypto';
import { Refusal } from '../../model/problem.ts';
import { issuerFor, newUser, sessionIdOf, type Actor } from '../../model/user.ts';
import { sha256 } from '../../runtime/hash.ts';
import { newId } from '../../runtime/id.ts';
import { unpinIdentity } from '../../store/identities.ts';
import { savePassword } from '../../store/passwords.ts';
import { endSessionsOf } from '../../store/sessions.ts';
import { deleteLinksOf } from '../../store/sign-in-links.ts';
import { deleteCountersOf } from '../../store/throttles.ts';
import { revokeToken, saveToken, type Token } from '../../store/tokens.ts';
import { findUsers } from '../../store/users.ts';
import { administer, type AdminParts, type AdminWork } from './administer.ts';
import { endAccess, storeUser } from './users.ts';

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** The secret is given out here, once, and cannot be had again. */
export function issueToken(
  parts: AdminParts,
  actor: Actor,
  wanted: Pick<Token, 'email' | 'name' | 'expiresAt'>,
): Promise<Token & { token: string }> {
  return administer(parts, actor, async ({ trx, now, audit }) => {
    const token: Token = { id: newId(), ...wanted, issuedBy: issuerFor(wanted.email, actor), createdAt: now };
    const secret = `bks_${newSecret()}`;
    await saveToken(trx, token, sha256(secret));
    audit('token', token.email, token);
    return { ...token, token: secret };
  });
}

export function withdrawToken(parts: AdminParts, actor: Actor, email: string, id: string): Promise<void> {
  return administer(parts, actor, async ({ trx, now, audit }) => {
    if (!(await revokeToken(trx, email, id, now))) throw new Refusal('not_found', 'There is no such token.');
    audit('token', email, { id, revoked: true });
  });
}

async function storePassword({ trx, audit }: AdminWork, actor: Actor, email: string, hash: string): Promise<void> {
  const issuedBy = issuerFor(email, actor);
  await savePassword(trx, email, { hash, issuedBy });
  await endSessionsOf(trx, [email], sessionIdOf(actor));
  await deleteLinksOf(trx, [email]);
  await deleteCountersOf(trx, email);
  audit('password', email, { issuedBy });
}

/** It ends every session of that person but the one that asks. */
export const setPassword = (parts: AdminParts, actor: Actor, email: string, hash: string): Promise<void> =>
  administer(parts, actor, (work) => storePassword(work, actor, email, hash));

export function releaseIdentity(parts: AdminParts, actor: Actor, email: string): Promise<void> {
  return administer(parts, actor, async ({ trx, audit }) => {
    if (!(await unpinIdentity(trx, email))) throw new Refusal('not_found', 'The account is pinned to no identity.');
    await endSessionsOf(trx, [email], sessionIdOf(actor));
    audit('identity', email, { released: true });
  });
}

/** Makes an account an active administrator with a new password, and shuts out whoever held it before. */
export function recoverAccount(parts: AdminParts, actor: Actor, email: string, hash: string): Promise<void> {
  return administer(parts, actor, async (work) => {
    const stored = (await findUsers(work.trx, [email])).get(email);
    // An alias of someone else must not make that person an administrator: storing it as a user is refused.
    const profile = stored?.email === email ? stored : newUser(email, {});
    work.audit('recovery', email);
    await storeUser(work, newUser(email, { ...profile, roles: [...profile.roles, 'admin'], active: true }));
    await endAccess(work, [email]);
    await unpinIdentity(work.trx, email);
    await storePassword(work, actor, email, hash);
  });
}
