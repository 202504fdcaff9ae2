import { normalAddress } from '../../model/address.ts';
import type { ReassignEvent } from '../../model/event.ts';
import { Refusal } from '../../model/problem.ts';
import { holdersOf, peopleOf, type Request, type Seat } from '../../model/request.ts';
import type { EventContext } from '../context.ts';
import { isActive, mainAddress, personKey } from '../people.ts';
import { barredPeople, reassignmentsOf, seatedPeople } from '../requests/eligibility.ts';
import { askThoseDue } from '../requests/mailing.ts';
import { neededSeats } from '../requests/tally.ts';
import { mayManage } from '../rights.ts';

/** Those who may answer for a seat, and those who could until they gave it away themselves. */
function partiesTo({ terms }: Request, seat: Seat): string[] {
  const givers = reassignmentsOf(terms, seat).flatMap(({ by, own }) => (own && by) || []);
  return [...peopleOf(seat), ...givers];
}

function tellFormerHolders(ctx: EventContext, request: Request, seat: Seat, by: string, to: string): void {
  const { owner } = seat;
  const text = `${by} has asked ${to} in place of ${owner}. Your answer is no longer needed, and would not count.`;
  for (const person of new Set([owner, ...holdersOf(seat)])) {
    if (person === by || !isActive(ctx.input.people, person)) continue;
    ctx.send({ kind: 'notice', to: [person], subject: `Re: ${request.subject}`, text });
  }
}

/** Gives a seat that has yet to answer to someone else. The mail sent for it so far decides nothing any more. */
export function reassign(ctx: EventContext, event: ReassignEvent): void {
  const { folder, people } = ctx.input;
  const { request } = ctx.item;
  if (!mayManage(event.actor, folder)) throw new Refusal('forbidden', "Only a folder's managers can reassign a seat.");
  if (request?.status !== 'open') throw new Refusal('no_open_request', 'The item has no open request.');

  // Without this check, a manager could hand their own claim to an outside address of theirs.
  const barred = barredPeople(ctx, request.terms);
  const by = event.actor.email;
  const isActor = (address: string) => personKey(people, address) === personKey(people, by);
  if (barred.has(personKey(people, by))) {
    throw new Refusal('forbidden', 'You may not answer this request, so you may not choose who does.');
  }
  const from = mainAddress(people, normalAddress(event.from));
  const to = mainAddress(people, normalAddress(event.to));
  const seat = neededSeats(request).find((one) => one.owner === from || one.holder === from);
  if (!seat) throw new Refusal('no_open_request', `No answer is awaited from ${from}.`);
  // Without this check, a manager could answer twice: once as themselves, and once from an unlinked address.
  const others = request.seats.filter((one) => one !== seat);
  const answered = request.answers.map((answer) => answer.from);
  const parties = [...others.flatMap((one) => partiesTo(request, one)), ...answered];
  if (parties.some(isActor)) {
    throw new Refusal('forbidden', 'You have a seat in this request, so you may not choose who holds another.');
  }
  if (barred.has(personKey(people, to)) || !isActive(people, to)) {
    throw new Refusal('conflict', `${to} may not answer this request.`);
  }
  // Whoever chose the holder of this seat alone may still take it.
  const holds = peopleOf(seat).map((one) => personKey(people, one));
  if ([...holds, ...seatedPeople(ctx, { ...request, seats: others })].includes(personKey(people, to))) {
    throw new Refusal('conflict', `${to} already has a part in this request.`);
  }
  if (!people.user(to) && !event.external) {
    throw new Refusal('conflict', `${to} has no account here. Check the address, or set "external" to ask it anyway.`);
  }

  tellFormerHolders(ctx, request, seat, by, to);
  ctx.note(`The seat of ${seat.owner} was given to ${to}.`);
  ctx.entry.details.reassigned = { from: seat.owner, to };
  request.terms.reassigned.push({ from: seat.owner, to, by, own: holds.includes(personKey(people, by)) });
  Object.assign(seat, { owner: to, holder: null, through: undefined, returnsAt: undefined });
  askThoseDue(ctx, request);
}
