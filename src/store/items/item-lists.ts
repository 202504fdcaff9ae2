// The table item_lists has a list of items for each key of an audience, and the lists that are named here. No key looks
// like one of these names.
import { addressesOf, type Actor, type User } from '../../model/user.ts';
import { sql, type Db, type Fragment } from '../sql.ts';

/** The caller's keys (see `audienceOf`), or null for someone who reads everything. */
export type ReaderKeys = string[] | null;

export const submittedBy = (person: string): string => `by ${person}`;

export const childrenOf = (parentId: string): string => `under ${parentId}`;

/** A delegate's list names the owner, since it counts only while that delegation lasts. */
export const awaiting = (person: string, owner = person): string =>
  person === owner ? `awaits ${person}` : `awaits ${person} for ${owner}`;

/** Every item that these keys may read is on one of these lists. */
export const listsForKeys = (keys: string[]): string[] => [
  ...keys,
  ...keys.filter((key) => key.includes('@')).map(submittedBy),
];

export const itemsOn = (lists: string[]): Fragment =>
  sql`SELECT item_id AS id FROM item_lists WHERE list = ANY (${lists}::text[])`;

/** The lists of the items that await a person's answer, in their own name or as somebody's current delegate. */
export async function inboxOf(db: Db, actor: Actor, now: number): Promise<string[]> {
  const mine = addressesOf(actor);
  const owners = new Set<string>();
  for (let delegates = mine; delegates.length > 0;) {
    const away = await sql`
      SELECT doc FROM users WHERE doc->'delegate'->>'to' = ANY (${delegates}::text[])
        AND tstzrange((doc->'delegate'->>'from')::timestamptz, (doc->'delegate'->>'until')::timestamptz)
          @> ${new Date(now)}::timestamptz`.rows<{ doc: User }>(db);
    const found = away.map(({ doc }) => doc).filter(({ email }) => !owners.has(email) && !mine.includes(email));
    for (const address of found.flatMap(addressesOf)) owners.add(address);
    delegates = found.filter(({ active }) => active).flatMap(addressesOf);
  }
  return mine.flatMap((person) => [person, ...owners].map((owner) => awaiting(person, owner)));
}
