import type { Trouble } from '../../model/incident.ts';
import type { ItemSummary } from '../../model/item.ts';
import type { Seat } from '../../model/request.ts';
import type { Directory } from '../../model/user.ts';
import { delegateOf, isActive } from '../people.ts';
import { canAgree, neededSeats } from './tally.ts';

/** The trouble with an open request that cannot pass without people whose accounts have been deactivated. */
export function stallOf(
  { id: itemId, folder, request }: Pick<ItemSummary, 'id' | 'folder' | 'request'>,
  people: Directory,
  now: number,
): Trouble | undefined {
  const canAnswer = (person: string) =>
    isActive(people, person) && !request?.answers.some(({ from }) => from === person);
  const isDeserted = ({ owner, holder, deputies }: Seat) => {
    if (isActive(people, owner) || deputies.some(canAnswer)) return false;
    const delegate = delegateOf(people, owner, now);
    return delegate === null || (holder !== null && holder !== delegate);
  };
  if (!request?.seats.some(isDeserted)) return undefined;
  const deserted = neededSeats(request).filter(isDeserted);
  if (deserted.length === 0 || canAgree(request, deserted)) return undefined;
  const owners = deserted.map(({ owner }) => owner).join(', ');
  const detail =
    `The request can no longer be met: it awaits ${owners}, whose account is deactivated. ` +
    `Give the seat to someone else with POST /api/items/${itemId}/reassign, then dismiss this.`;
  return { kind: 'answer', cause: `stall ${request.id}`, itemId, folder, detail, remedy: { unblocks: true } };
}
