import type { RoutingContext } from '../model/event.ts';
import { folderPrincipal, type Folder } from '../model/folder.ts';
import type { ItemSummary } from '../model/item.ts';
import { recipientsOf } from '../model/letter.ts';
import { Refusal } from '../model/problem.ts';
import type { Row } from '../model/table.ts';
import { addressesOf, type Actor, type User } from '../model/user.ts';
import type { EventContext } from './context.ts';
import { delegatesOf } from './people.ts';
import type { Table } from './table/compile.ts';

let last: { actor: Actor; principals: readonly string[] } | undefined;

/**
 * Every principal that stands for this actor. The last result is cached, since one event checks an actor many times.
 */
function principalsOf(actor: Actor): readonly string[] {
  if (last?.actor !== actor) {
    last = { actor, principals: ['anyone', ...addressesOf(actor), ...actor.roles.map((role) => `role:${role}`)] };
  }
  return last.principals;
}

/** `creator` matches nobody if the item has no verified creator. */
const resolve = (principal: string, item: ItemSummary | null) =>
  principal === 'creator' ? item?.createdBy : principal;

/** An unverified sender is no actor, and is admitted by nothing. */
export function admits(principals: readonly string[], actor: Actor | null, item: ItemSummary | null): boolean {
  if (!actor) return false;
  const mine: readonly unknown[] = principalsOf(actor);
  return principals.some((principal) => mine.includes(resolve(principal, item)));
}

export const isAdmin = (actor: Actor): boolean => actor.roles.includes('admin');
export const readsEverything = (actor: Actor): boolean => isAdmin(actor) || actor.roles.includes('auditor');

/** Stands for a folder's readers and managers, so that changing those needs no change to its items. */
const folderKey = (name: string) => `folder:${name}`;

/**
 * The principals who may read an item: an actor may if one of their `keysOf` is among these. The audience is stored
 * with the item, so that lists apply the very same rule in SQL.
 */
export function audienceOf(item: ItemSummary): string[] {
  const readers = item.readers.length ? item.readers : ['creator', folderKey(item.folder)];
  const keys = new Set<string>();
  for (const principals of [readers, item.authors, item.asked]) {
    for (const principal of principals) {
      const key = resolve(principal, item);
      if (typeof key === 'string') keys.add(key);
    }
  }
  return Array.from(keys);
}

export function keysOf(actor: Actor, folders: readonly Folder[]): string[] {
  const keys = principalsOf(actor).slice();
  for (const { name, readers, managers } of folders) {
    if (admits(readers, actor, null) || admits(managers, actor, null)) keys.push(folderKey(name));
  }
  return keys;
}

function isInAudience(actor: Actor, item: ItemSummary, folder: Folder): boolean {
  const keys = keysOf(actor, [folder]);
  return audienceOf(item).some((key) => keys.includes(key));
}

export const mayRead = (actor: Actor, item: ItemSummary, folder: Folder): boolean =>
  readsEverything(actor) || isInAudience(actor, item, folder);

/** What an auditor sees only as an auditor, they cannot act on, even by a row for anyone. */
const onlyAudits = (actor: Actor, item: ItemSummary, folder: Folder): boolean =>
  actor.roles.includes('auditor') && !isAdmin(actor) && !isInAudience(actor, item, folder);

export const mayChange = (actor: Actor, item: ItemSummary, folder: Folder): boolean =>
  isAdmin(actor) || admits(item.authors.length ? item.authors : ['creator', ...folder.managers], actor, item);

export const mayManage = (actor: Actor, folder: Folder): boolean =>
  isAdmin(actor) || admits(folder.managers, actor, null);

/** Everyone who submitted, edited or routed the item must be admitted, unless the folder that sends it is. */
export function admitsRouted(principals: readonly string[], { from, hands }: RoutingContext, item: ItemSummary | null) {
  return principals.includes(folderPrincipal(from.folder)) || hands.every((hand) => admits(principals, hand, item));
}

export function checkMayRoute(routed: RoutingContext, folder: Folder): void {
  const { name, submitters } = folder;
  if (!submitters.includes('anyone') && !admitsRouted(submitters, routed, null)) {
    const outsider = routed.from.hands[routed.hands.findIndex((hand) => !admits(submitters, hand, null))];
    const fault = `${outsider ?? 'An unverified sender'} had a hand in the item, and may not submit to ${name}.`;
    throw new Refusal('forbidden', `${fault} Its submitters could name "${folderPrincipal(routed.from.folder)}".`);
  }
  checkAdhoc(folder, false);
}

export function checkMaySubmit(actor: Actor | null, folder: Folder, bringsTable: boolean): void {
  const { name, submitters } = folder;
  if (!submitters.includes('anyone') && !admits(submitters, actor, null)) {
    throw new Refusal('forbidden', `${actor?.email ?? 'An unverified sender'} may not submit to ${name}.`);
  }
  checkAdhoc(folder, bringsTable);
}

export function checkAdhoc({ name, adhoc }: Folder, bringsTable: boolean): void {
  if (adhoc === (bringsTable ? 'forbid' : 'require')) {
    throw new Refusal('forbidden', `An item in ${name} ${bringsTable ? 'may not' : 'must'} bring its own table.`);
  }
}

export const mayList = (actor: Actor, folder: Folder): boolean =>
  readsEverything(actor) || admits([...folder.submitters, ...folder.readers, ...folder.managers], actor, null);

/** Why this actor may not fire an onChange or onDelete row while setting these fields, if they may not. */
export function whyForbidden(
  row: Row,
  actor: Actor,
  item: ItemSummary,
  folder: Folder,
  sets: string[],
): string | undefined {
  if (onlyAudits(actor, item, folder)) return 'an auditor changes nothing';
  if (!row.by) return mayChange(actor, item, folder) ? undefined : 'you may not change this item';
  const unnamed = whyNotNamed(row, actor, item);
  if (unnamed || mayChange(actor, item, folder)) return unnamed;
  const beyond = sets.filter((field) => !row.edits.includes(field));
  return beyond.length ? `it does not let you set ${beyond.join(', ')}` : undefined;
}

export const whyNotAllNamed = (row: Row, { hands }: RoutingContext, item: ItemSummary): string | undefined =>
  hands.map((hand) => whyNotNamed(row, hand, item)).find(Boolean);

export const whyNotNamed = (row: Row, actor: Actor | null, item: ItemSummary): string | undefined =>
  !row.by || admits(row.by, actor, item) ? undefined : `it is only for ${row.by.join(', ') || 'nobody'}`;

/** Whether someone may put scripts on the host: they are on the operator's list, and still an author. */
export const holdsPrivilege = (
  user: Pick<User, 'email' | 'roles' | 'active'> | null,
  listed: readonly string[],
): boolean =>
  user !== null &&
  user.active &&
  listed.includes(user.email) &&
  user.roles.some((role) => role === 'author' || role === 'admin');

/** Checks that a privileged table's authors still have that right. It runs at every event, since they may lose it. */
export function checkPrivilege({ input: { people, privilegedAuthors } }: EventContext, table: Table): void {
  const lapsed = table.privileged?.authors.find((author) => !holdsPrivilege(people.user(author), privilegedAuthors));
  if (lapsed)
    throw new Refusal('forbidden', `The table is privileged, and its author ${lapsed} no longer has that right.`);
}

/** Anyone may write an ad-hoc table, so it must not be a way to send mail to the world. */
export function checkAdhocMail({ item, letters, input: { people, now } }: EventContext): void {
  const seated = item.request?.seats.map((seat) => seat.owner) ?? [];
  const passedOn = seated.flatMap((owner) => [owner, ...delegatesOf(people, owner, now)]);
  const delegates = passedOn.map((person) => people.user(person)?.delegate?.to);
  const addresses = [...seated, ...letters.flatMap(({ letter }) => recipientsOf(letter))];
  const strangers = addresses.filter((address) => !people.user(address) && !delegates.includes(address));
  if (strangers.length)
    throw new Refusal('forbidden', `An ad-hoc table mails only known users, and ${strangers[0]} is none.`);
}
