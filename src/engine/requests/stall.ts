import { normalAddress, withoutTag } from '../../model/address.ts';
import type { Trouble } from '../../model/incident.ts';
import type { ItemSummary } from '../../model/item.ts';
import type { Request, Seat } from '../../model/request.ts';
import type { Directory } from '../../model/user.ts';
import { delegateOf, isActive } from '../people.ts';
import { countsWithout, LostRoles } from './standing.ts';
import { canAgree, neededSeats } from './tally.ts';

/** The addresses that `stallOf` looks up. */
export function addressesIn({ terms, seats, escalatedTo = [] }: Request): string[] {
  const named = [...terms.groups.flatMap(({ to }) => to), ...escalatedTo].filter((one) => !one.startsWith('role:'));
  const seated = seats.flatMap(({ owner, holder, deputies }) => [owner, holder ?? owner, ...deputies]);
  return [...named.map(normalAddress), ...seated].flatMap((address) => [address, withoutTag(address)]);
}

/** The trouble with an open request that cannot pass without people who are deactivated, or have lost their role. */
export function stallOf(
  { id: itemId, folder, request }: Pick<ItemSummary, 'id' | 'folder' | 'request'>,
  people: Directory,
  now: number,
): Trouble | undefined {
  if (request?.status !== 'open') return undefined;
  const lost = new LostRoles(people, request);
  const canAnswer = (person: string) =>
    isActive(people, person) && !request.answers.some(({ from }) => from === person);
  function whyDeserted(seat: Seat, open: Request): string | undefined {
    const { owner, holder } = seat;
    if (lost.deputiesOf(seat).some(canAnswer)) return undefined;
    if (!countsWithout(open, seat, lost.lapsedGroups(seat))) return `${owner}, who no longer holds the role`;
    if (isActive(people, owner)) return undefined;
    const delegate = delegateOf(people, owner, now);
    const standsIn = delegate !== null && (holder === null || holder === delegate);
    return standsIn ? undefined : `${owner}, whose account is deactivated`;
  }

  const isInDoubt = (seat: Seat) => !isActive(people, seat.owner) || lost.lapsedGroups(seat).length > 0;
  if (!request.seats.some(isInDoubt)) return undefined;
  const reasons = new Map(neededSeats(request).map((seat) => [seat, whyDeserted(seat, request)]));
  const deserted = [...reasons.keys()].filter((seat) => reasons.get(seat));
  if (deserted.length === 0 || canAgree(request, deserted)) return undefined;
  const detail =
    `The request can no longer be met: it awaits ${deserted.map((seat) => reasons.get(seat)).join(', and ')}. ` +
    `Give the seat to someone else with POST /api/items/${itemId}/reassign, then dismiss this.`;
  return { kind: 'answer', cause: `stall ${request.id}`, itemId, folder, detail, remedy: { unblocks: true } };
}
