import { Refusal } from '../../model/problem.ts';
import type { Actor, User } from '../../model/user.ts';
import { endSessionsOf } from '../../store/sessions.ts';
import { deleteLinksOf } from '../../store/sign-in-links.ts';
import type { Db } from '../../store/sql.ts';
import { revokeTokensOf } from '../../store/tokens.ts';
import { findUsers, saveUsers } from '../../store/users.ts';
import { administer, type AdminParts, type AdminWork } from './administer.ts';

const addressesOf = ({ email, aliases }: User): string[] => [email, ...aliases];

/** The addresses that two people would share, were these users stored. */
export async function findClashes(db: Db, users: User[]): Promise<{ email: string; message: string }[]> {
  const replaced = new Set(users.map((user) => user.email));
  const owners = new Map([...replaced].map((email) => [email, email]));
  for (const [address, { email }] of await findUsers(db, users.flatMap(addressesOf))) {
    if (!replaced.has(email)) owners.set(address, email);
  }
  const clashes = [];
  for (const user of users) {
    for (const address of addressesOf(user)) {
      const owner = owners.get(address) ?? user.email;
      owners.set(address, owner);
      if (owner === user.email) continue;
      clashes.push({ email: user.email, message: `${address} is already an address of ${owner}.` });
    }
  }
  return clashes;
}

/** Ends these people's sessions, tokens and sign-in links for good. */
export async function endAccess({ trx, now }: AdminWork, emails: string[]): Promise<void> {
  await endSessionsOf(trx, emails);
  await revokeTokensOf(trx, emails, now);
  await deleteLinksOf(trx, emails);
}

export async function storeUsers(work: AdminWork, users: User[]): Promise<void> {
  const [clash] = await findClashes(work.trx, users);
  if (clash) throw new Refusal('conflict', clash.message);
  await saveUsers(work.trx, users);
  const deactivated = users.filter((user) => !user.active).map((user) => user.email);
  if (deactivated.length) await endAccess(work, deactivated);
  for (const user of users) work.audit('user', user.email, user);
}

export const storeUser = (work: AdminWork, user: User): Promise<void> => storeUsers(work, [user]);

export const putUser = (parts: AdminParts, actor: Actor, user: User): Promise<void> =>
  administer(parts, actor, (work) => storeUser(work, user));
