import { senderOf, type ItemSummary } from '../../model/item.ts';
import type { Request, Seat, Terms } from '../../model/request.ts';
import type { Directory } from '../../model/user.ts';
import { delegateOf, expand, humanOf, isActive, mainAddress } from '../people.ts';
import { neededSeats } from './tally.ts';
import { isCovered } from './terms.ts';

/** As much of a turn as it takes to tell who may answer. */
interface Setting {
  item: ItemSummary;
  situation: { people: Directory; now: number };
}

/** The humans who may not answer: those excepted, and whoever made or changed what is asked about. */
export function barredHumans(
  { item, situation: { people } }: Setting,
  terms: Terms,
  sender = senderOf(item),
): Set<string> {
  const editors = Object.entries(item.editors).filter(([, names]) => names.some((name) => isCovered(terms, name)));
  const makers = [item.createdBy, item.agent, sender, ...editors.map(([editor]) => editor)];
  const barred = [...expand(people, terms.except), ...(terms.self ? [] : makers.filter((one) => one !== null))];
  return new Set(barred.map((address) => humanOf(people, address)));
}

/** The humans who already have a part in a request, and so can take no other. */
export function seatedHumans({ situation: { people } }: Setting, { seats, answers }: Request): Set<string> {
  const seated = seats.flatMap((seat) => [seat.owner, seat.holder ?? seat.owner, ...seat.deputies]);
  return new Set([...seated, ...answers.map((answer) => answer.from)].map((address) => humanOf(people, address)));
}

/** The seat that a person may answer for, or why there is none. The reason is written to be read by them. */
export type Standing = { seat: Seat } | { seat?: undefined; code: 'forbidden' | 'no_open_request'; reason: string };

const over = (reason: string): Standing => ({ code: 'no_open_request', reason });
const unentitled = (reason: string): Standing => ({ code: 'forbidden', reason });

/** Judged by the directory as it is now, since aliases and delegations may have changed since the asking. */
export function standingOf(turn: Setting, request: Request, person: string): Standing {
  const { people, now } = turn.situation;
  const human = humanOf(people, person);
  const earlier = request.answers.find((answer) => humanOf(people, answer.from) === human);
  if (earlier) return over(`${earlier.from} has already answered "${earlier.choice}", and that answer stands.`);
  if (request.status === 'decided') return over(`The request has already been decided: ${request.outcome}.`);
  if (request.status === 'closed') return over('The request was closed before it was decided.');
  if (!isActive(people, person)) return unentitled(`The account of ${person} is deactivated.`);
  if (barredHumans(turn, request.terms).has(human)) {
    return unentitled(`${person} may not answer, having made or changed the item, or being excepted.`);
  }

  const isPerson = (address: string | null) => address !== null && mainAddress(people, address) === person;
  const standsIn = (seat: Seat) =>
    seat.deputies.some(isPerson) || (isPerson(seat.holder) && isPerson(delegateOf(people, seat.owner, now)));
  const ownSeat = request.seats.find((seat) => isPerson(seat.owner));
  const theirs = ownSeat ? [ownSeat] : request.seats.filter(standsIn);
  if (theirs.length === 0) return unentitled(`${person} is not, or is no longer, among those asked.`);

  const needed = new Set(neededSeats(request));
  const seat = theirs.find((one) => needed.has(one));
  if (!seat) return over(`Others have answered, so the answer of ${person} is no longer needed.`);
  return seat.holder ? { seat } : over(`It is not yet the turn of ${person}.`);
}
