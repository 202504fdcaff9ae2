import { randomBytes } from 'node:crypto';
import { v7 as uuid } from 'uuid';
import { Refusal } from '../../model/problem.ts';
import type { Actor, User } from '../../model/user.ts';
import { sha256 } from '../../runtime/hash.ts';
import { revokeToken, saveToken, type Token } from '../../store/tokens.ts';
import { findUsers, saveUser } from '../../store/users.ts';
import { administer, type AdminParts, type AdminWork } from './administer.ts';

export async function storeUser({ trx, audit }: AdminWork, user: User): Promise<void> {
  for (const [address, { email }] of await findUsers(trx, [user.email, ...user.aliases])) {
    if (email !== user.email) throw new Refusal('conflict', `${address} is already an address of ${email}.`);
  }
  await saveUser(trx, user);
  audit('user', user.email, user);
}

export const putUser = (parts: AdminParts, actor: Actor, user: User): Promise<void> =>
  administer(parts, actor, (work) => storeUser(work, user));

export const newSecret = (): string => randomBytes(32).toString('base64url');

/** The secret is given out here, once, and cannot be had again. */
export function issueToken(
  parts: AdminParts,
  actor: Actor,
  wanted: Pick<Token, 'email' | 'name' | 'expiresAt'>,
): Promise<Token & { token: string }> {
  return administer(parts, actor, async ({ trx, now, audit }) => {
    const token: Token = { id: uuid(), ...wanted, issuedBy: actor.email, createdAt: now };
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
