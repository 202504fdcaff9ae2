import { administer, type AdminParts, type AdminWork } from '../administration/administer.ts';
import { addressesIn, stallOf } from '../engine/requests/eligibility.ts';
import { faultAt, Refusal } from '../model/problem.ts';
import { addressesOf, newUser, type Actor, type User } from '../model/user.ts';
import { addIncident } from '../sinks/recorder.ts';
import { Writes } from '../store/commit.ts';
import { deleteLinksOf, endSessionsOf, revokeTokensOf } from '../store/credentials.ts';
import { forgetSignatures } from '../store/inbox/inbox.ts';
import { openRequestsOf } from '../store/items/items.ts';
import type { Db } from '../store/sql.ts';
import { findUsers, membersOf, saveUsers } from '../store/users.ts';

/** Why the user with this main address cannot be stored. */
interface Conflict {
  email: string;
  message: string;
}

/** The addresses that two people would share, were these users stored. */
async function findClashes(db: Db, users: User[]): Promise<Conflict[]> {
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

/** The administrators whom these users would replace, where that would leave the site with none. */
async function findLastAdministrators(db: Db, users: User[]): Promise<Conflict[]> {
  if (users.some(({ active, roles }) => active && roles.includes('admin'))) return [];
  const replaced = new Set(users.map((user) => user.email));
  const administrators = await membersOf(db, 'admin');
  if (!administrators.every(({ email }) => replaced.has(email))) return [];
  return administrators.map(({ email }) => ({
    email,
    message: `Without ${email}, the site would have no active administrator. Give someone else the role admin first.`,
  }));
}

/** The answer stays true until the commit, on every node, because all administration holds the site's lock. */
export const findConflicts = async ({ trx }: AdminWork, users: User[]): Promise<Conflict[]> => [
  ...(await findClashes(trx, users)),
  ...(await findLastAdministrators(trx, users)),
];

/** Ends these people's sessions, tokens and sign-in links for good. */
export async function endAccess({ trx, now }: AdminWork, emails: string[]): Promise<void> {
  await endSessionsOf(trx, emails);
  await revokeTokensOf(trx, emails, now);
  await deleteLinksOf(trx, emails);
}

/**
 * Raises an incident for each open request that can no longer be decided. No later event may ever reach the item, so it
 * must be done now.
 */
async function reportStalls({ trx, now }: AdminWork, addresses: string[]): Promise<void> {
  const items = await openRequestsOf(trx, addresses);
  const users = await findUsers(trx, [
    ...new Set(items.flatMap(({ request }) => (request ? addressesIn(request) : []))),
  ]);
  // A seat may have reached its holder through several delegates. The loop also visits those that it adds.
  for (const { delegate } of users.values()) {
    if (!delegate || users.has(delegate.to)) continue;
    for (const [address, user] of await findUsers(trx, [delegate.to])) users.set(address, user);
  }
  const people = { user: (address: string) => users.get(address) ?? null, members: () => [] };
  const writes = new Writes();
  for (const item of items) {
    const stall = stallOf(item, people, now.getTime());
    if (stall) addIncident(writes, stall, now.getTime());
  }
  await writes.commit(trx);
}

export async function storeUsers(work: AdminWork, users: User[]): Promise<void> {
  const [conflict] = await findConflicts(work, users);
  if (conflict) throw new Refusal('conflict', conflict.message);
  const before = await findUsers(
    work.trx,
    users.map((user) => user.email),
  );
  await saveUsers(work.trx, users);
  const deactivated = users.filter((user) => !user.active);
  if (deactivated.length) {
    await endAccess(
      work,
      deactivated.map((user) => user.email),
    );
    await forgetSignatures(work.trx, deactivated.flatMap(addressesOf));
  }
  const lostRole = ({ email, roles }: User) => before.get(email)?.roles.some((role) => !roles.includes(role));
  const unable = users.filter((user) => !user.active || lostRole(user));
  if (unable.length) await reportStalls(work, unable.flatMap(addressesOf));
  for (const user of users) work.audit('user', user.email, user);
}

export const storeUser = (work: AdminWork, user: User): Promise<void> => storeUsers(work, [user]);

export const putUser = (parts: AdminParts, actor: Actor, user: User): Promise<void> =>
  administer(parts, actor, (work) => storeUser(work, user));

type Delegation = NonNullable<User['delegate']>;

const mistake = (key: keyof Delegation, message: string) => faultAt(`/${key}`, 'bad_request', message);

/**
 * A user may delegate only to an active account, since a typing error would let a stranger approve. An administrator
 * may name any address.
 */
async function requireColleague({ trx, now }: AdminWork, email: string, { to, until }: Delegation): Promise<void> {
  const colleague = (await findUsers(trx, [to])).get(to);
  if (!colleague?.active) throw mistake('to', `${to} has no account here. Check the address, or ask an administrator.`);
  if (colleague.email === email) throw mistake('to', `${to} is another address of your own.`);
  if (until && new Date(until) <= now) throw mistake('until', 'That time is already over.');
}

/** Reads the user under the lock, so that it cannot undo what an administrator has just stored. */
export function setOwnDelegate(parts: AdminParts, actor: Actor, delegate: User['delegate']): Promise<User['delegate']> {
  const { email } = actor;
  return administer(parts, actor, async (work) => {
    const user = newUser(email, { ...(await findUsers(work.trx, [email])).get(email), delegate });
    if (user.delegate) await requireColleague(work, email, user.delegate);
    await storeUser(work, user);
    return user.delegate;
  });
}
