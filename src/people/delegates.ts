import { faultAt } from '../model/problem.ts';
import { newUser, type Actor, type User } from '../model/user.ts';
import { findUsers } from '../store/users.ts';
import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { storeUser } from './users.ts';

type Delegation = NonNullable<User['delegate']>;

const mistake = (key: keyof Delegation, message: string) => faultAt(`/${key}`, 'bad_request', message);

/** An administrator may name any address. Here one slip of a finger would let a stranger approve. */
async function requireColleague({ trx, now }: AdminWork, email: string, { to, until }: Delegation): Promise<void> {
  const colleague = (await findUsers(trx, [to])).get(to);
  if (!colleague?.active) throw mistake('to', `${to} has no account here. Check the address, or ask an administrator.`);
  if (colleague.email === email) throw mistake('to', `${to} is another address of your own.`);
  if (until && new Date(until) <= now) throw mistake('until', 'That time is already over.');
}

/** It changes nothing else of the user, whatever an administrator has just stored. */
export function setOwnDelegate(parts: AdminParts, actor: Actor, delegate: User['delegate']): Promise<User['delegate']> {
  const { email } = actor;
  return administer(parts, actor, async (work) => {
    const user = newUser(email, { ...(await findUsers(work.trx, [email])).get(email), delegate });
    if (user.delegate) await requireColleague(work, email, user.delegate);
    await storeUser(work, user);
    return user.delegate;
  });
}
