import { normalAddress, withoutTag } from '../model/address.ts';
import { MAX_RECIPIENTS } from '../model/effect.ts';
import { Refusal } from '../model/problem.ts';
import { actorOf, type Actor, type Directory, type User } from '../model/user.ts';

export const mainAddress = (people: Directory, address: string): string => people.user(address)?.email ?? address;

/** Most hosts see no difference between Ö, ö and an o with a combining mark. The Kelvin sign must not become a k. */
const folded = (address: string): string =>
  /\P{ASCII}/u.test(address) ? address.replace(/[^\u212a]+/g, (run) => run.normalize().toLowerCase()) : address;

/** The account that an address reaches: as an alias, with a plus tag, or in another case. */
export const accountOf = (people: Directory, address: string): User | null =>
  people.user(address) ?? people.user(withoutTag(address)) ?? people.user(folded(withoutTag(address)));

/**
 * Gives the same key for two addresses that reach one person. It may also match two people, so use it only to bar
 * someone, and never to admit them.
 */
export const personKey = (people: Directory, address: string): string =>
  folded(accountOf(people, address)?.email ?? withoutTag(address));

export const isActive = (people: Directory, address: string): boolean => people.user(address)?.active ?? true;

/** Makes an actor of someone who was asked. They need no account, and a deactivated account gives them no roles. */
export function actorFor(people: Directory, email: string): Actor {
  const user = people.user(email);
  return actorOf(user?.active ? user : { email, aliases: [], roles: [] }, { kind: 'mail' });
}

/** Addresses and `role:NAME` as a list of addresses, without repeats. */
export function expand(people: Directory, recipients: readonly string[]): string[] {
  const addresses = new Set<string>();
  for (const one of recipients) {
    if (!one.startsWith('role:')) addresses.add(normalAddress(one));
    else for (const member of people.members(one.slice('role:'.length))) addresses.add(member);
  }
  return [...addresses];
}

export function checkHeadcount(count: number): void {
  if (count > MAX_RECIPIENTS) throw new Refusal('too_large', `it would go to more than ${MAX_RECIPIENTS} people`);
}

/** Who stands in for this person now, if anyone. */
function delegateOf(people: Directory, address: string, now: number): string | null {
  const delegate = people.user(address)?.delegate;
  if (!delegate) return null;
  const { to, from, until } = delegate;
  const lasts = (!from || Date.parse(from) <= now) && (!until || now < Date.parse(until));
  return lasts && isActive(people, to) ? mainAddress(people, to) : null;
}

/** This person's delegate, the delegate's own, and so on, up to someone who is present or who would close a circle. */
export function delegatesOf(people: Directory, address: string, now: number): string[] {
  const chain = new Set([mainAddress(people, address)]);
  for (const person of chain) chain.add(delegateOf(people, person, now) ?? person);
  return [...chain].slice(1);
}
