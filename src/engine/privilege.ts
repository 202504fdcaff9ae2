import { recipientsOf } from '../model/letter.ts';
import { Refusal } from '../model/problem.ts';
import type { User } from '../model/user.ts';
import type { Table } from './table/compile.ts';
import type { Turn } from './turn.ts';

/** Whether someone may put scripts on the host: they are on the operator's list, and still an author. */
export const holdsPrivilege = (
  user: Pick<User, 'email' | 'roles' | 'active'> | null,
  listed: readonly string[],
): boolean =>
  user !== null &&
  user.active &&
  listed.includes(user.email) &&
  user.roles.some((role) => role === 'author' || role === 'admin');

/** At every event, since the right may have been taken away since publishing. */
export function checkPrivilege({ situation: { people, privilegedAuthors } }: Turn, table: Table): void {
  const lapsed = table.privileged?.authors.find((author) => !holdsPrivilege(people.user(author), privilegedAuthors));
  if (lapsed)
    throw new Refusal('forbidden', `The table is privileged, and its author ${lapsed} no longer has that right.`);
}

/** Anyone may write an ad-hoc table, so it must not be a way to send mail to the world. */
export function checkAdhocMail({ item, letters, situation: { people } }: Turn): void {
  const seated = item.request?.seats.map((seat) => seat.owner) ?? [];
  const delegates = seated.map((owner) => people.user(owner)?.delegate?.to);
  const addresses = [...seated, ...letters.flatMap(({ letter }) => recipientsOf(letter))];
  const strangers = addresses.filter((address) => !people.user(address) && !delegates.includes(address));
  if (strangers.length)
    throw new Refusal('forbidden', `An ad-hoc table mails only known users, and ${strangers[0]} is none.`);
}
