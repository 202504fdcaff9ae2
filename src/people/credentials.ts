import { randomBytes } from 'node:crypto';
import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import type { Details } from '../model/audit.ts';
import { Refusal } from '../model/problem.ts';
import { issuerFor, newUser, OPERATOR, sessionIdOf, type Actor } from '../model/user.ts';
import { newId, sha256 } from '../runtime/crypto.ts';
import { spellingsOf } from '../runtime/networks.ts';
import { entriesAbout } from '../store/audit/entries.ts';
import {
  deleteCountersOf,
  deleteLinksOf,
  deletePassword,
  endSession,
  endSessionsOf,
  findPassword,
  listSessions,
  listTokens,
  revokeToken,
  savePassword,
  saveToken,
  unpinIdentity,
  type StoredToken,
} from '../store/credentials.ts';
import { findUsers } from '../store/users.ts';
import { endAccess, storeUser } from './users.ts';

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** The secret is given out here, once, and cannot be had again. */
export function issueToken(
  parts: AdminParts,
  actor: Actor,
  wanted: Pick<StoredToken, 'email' | 'name' | 'expiresAt'>,
): Promise<StoredToken & { token: string }> {
  return administer(parts, actor, async ({ trx, now, audit }) => {
    const token: StoredToken = { id: newId(), ...wanted, issuedBy: issuerFor(wanted.email, actor), createdAt: now };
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

/** Setting a password ends all of that person's sessions, except the one that sets it. */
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

/**
 * Ends the credentials that others issued to someone who has become a privileged author. The issuer may have kept a
 * copy, which could now run programs on the server. Those made by the person, or with the server's token, stay.
 */
export async function endCredentialsFromOthers({ trx, now, audit }: AdminWork, email: string): Promise<void> {
  const isFromOther = ({ issuedBy }: { issuedBy: string }) => issuedBy !== email && issuedBy !== OPERATOR;
  const isByServer = (details: Details | undefined) => details?.credential?.kind === 'setting';
  const spellings = spellingsOf(email);
  const recorded = async (event: string) =>
    (await Array.fromAsync(spellings, (subject) => entriesAbout(trx, event, subject)))
      .flat()
      .sort((a, b) => a.seq - b.seq)
      .map(({ details }) => JSON.parse(details ?? '{}') as Details & { value?: { id?: string } })
      .filter(({ subject }) => spellings.includes(subject ?? ''));
  const reason = 'Its holder became a privileged author, and someone else had issued it.';

  const fromServer = new Set((await recorded('token')).filter(isByServer).map(({ value }) => value?.id));
  for (const { id } of (await listTokens(trx, email)).filter(isFromOther)) {
    if (fromServer.has(id)) continue;
    await revokeToken(trx, email, id, now);
    audit('token', email, { id, revoked: true, reason });
  }
  const password = await findPassword(trx, email);
  if (password && isFromOther(password) && !isByServer((await recorded('password')).at(-1))) {
    await deletePassword(trx, email);
    audit('password', email, { removed: true, reason });
  }
  for (const { id } of (await listSessions(trx, email, now)).filter(isFromOther)) {
    await endSession(trx, email, id);
    audit('sign-out', email, { id, reason });
  }
  await deleteLinksOf(trx, [email]);
}
