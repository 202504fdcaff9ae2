// Lists that are written with each commit, so that they are exact at once. No principal has a name like these.
import { neededSeats } from '../engine/requests/tally.ts';
import type { ItemSummary } from '../model/item.ts';
import type { Request } from '../model/request.ts';

export const submittedBy = (person: string): string => `by ${person}`;

/** A delegate's list names the owner, since it counts only while that delegation lasts. */
export const awaiting = (person: string, owner = person): string =>
  person === owner ? `awaits ${person}` : `awaits ${person} for ${owner}`;

function awaited(request: Request): string[] {
  const answered = new Set(request.answers.map((answer) => answer.from));
  const lists = new Set<string>();
  for (const { owner, holder, deputies } of neededSeats(request)) {
    if (!holder) continue;
    for (const person of [owner, ...deputies]) if (!answered.has(person)) lists.add(awaiting(person));
    if (!answered.has(holder)) lists.add(awaiting(holder, owner));
  }
  return [...lists];
}

/** One for each key in its audience, but that the creator's submissions stand in for the creator's own. */
export function listsOf({ createdBy, request, deleted }: ItemSummary, audience: string[]): string[] {
  const lists = audience.filter((key) => key !== createdBy);
  if (createdBy) lists.push(submittedBy(createdBy));
  return request && !deleted ? lists.concat(awaited(request)) : lists;
}

/** Whatever these keys open is on one of these lists. */
export const listsForKeys = (keys: string[]): string[] => [
  ...keys,
  ...keys.filter((key) => key.includes('@')).map(submittedBy),
];
