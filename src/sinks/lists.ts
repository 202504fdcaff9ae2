import { neededSeats } from '../engine/requests/tally.ts';
import type { ItemSummary } from '../model/item.ts';
import type { Request } from '../model/request.ts';
import { awaiting, submittedBy } from '../store/lists.ts';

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

/**
 * The lists that an item is on. They are written with each commit, and so are exact at once. There is one for each key
 * in its audience, except that the creator's submissions stand in for the creator's own.
 */
export function listsOf({ createdBy, request, deleted }: ItemSummary, audience: string[]): string[] {
  const lists = audience.filter((key) => key !== createdBy);
  if (createdBy) lists.push(submittedBy(createdBy));
  return request && !deleted ? lists.concat(awaited(request)) : lists;
}
