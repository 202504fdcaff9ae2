import { normalAddress } from '../../model/address.ts';
import type { ReassignEvent } from '../../model/event.ts';
import { Refusal } from '../../model/problem.ts';
import { humanOf, isActive, mainAddress } from '../people.ts';
import { askThoseDue } from '../requests/mailing.ts';
import { barredHumans, seatedHumans } from '../requests/standing.ts';
import { neededSeats } from '../requests/tally.ts';
import { mayManage } from '../rights.ts';
import type { Turn } from '../turn.ts';

/** Gives a seat that has yet to answer to someone else. The mail sent for it so far decides nothing any more. */
export function reassign(turn: Turn, event: ReassignEvent): void {
  const { folder, people } = turn.situation;
  const { request } = turn.item;
  if (!mayManage(event.actor, folder)) throw new Refusal('forbidden', "Only a folder's managers can reassign a seat.");
  if (request?.status !== 'open') throw new Refusal('no_open_request', 'The item has no open request.');

  // Otherwise a manager could hand their own claim to an outside address of theirs.
  const barred = barredHumans(turn, request.terms);
  if (barred.has(humanOf(people, event.actor.email))) {
    throw new Refusal('forbidden', 'You may not answer this request, so you may not choose who does.');
  }
  const from = mainAddress(people, normalAddress(event.from));
  const to = mainAddress(people, normalAddress(event.to));
  const seat = neededSeats(request).find((one) => one.owner === from || one.holder === from);
  if (!seat) throw new Refusal('no_open_request', `No answer is awaited from ${from}.`);
  if (barred.has(humanOf(people, to)) || !isActive(people, to)) {
    throw new Refusal('conflict', `${to} may not answer this request.`);
  }
  if (seatedHumans(turn, request).has(humanOf(people, to))) {
    throw new Refusal('conflict', `${to} already has a part in this request.`);
  }

  turn.note(`The seat of ${seat.owner} was given to ${to}.`);
  turn.entry.details.reassigned = { from: seat.owner, to };
  request.terms.reassigned.push({ from: seat.owner, to });
  Object.assign(seat, { owner: to, holder: null, returnsAt: undefined });
  askThoseDue(turn, request);
}
