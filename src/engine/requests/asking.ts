import { Refusal } from '../../model/problem.ts';
import type { Request, Seat } from '../../model/request.ts';
import { checkHeadcount, expand, humanOf, isActive, mainAddress } from '../people.ts';
import type { Turn } from '../turn.ts';
import { askThoseDue, dueSeats, mailRequest } from './mailing.ts';
import { barredHumans, seatedHumans } from './standing.ts';
import { pendingOf } from './view.ts';

function openRequestOf(turn: Turn, purpose: string): Request | undefined {
  const { request } = turn.item;
  if (request?.status === 'open') return request;
  turn.note(`There is no open request to ${purpose}.`);
  return undefined;
}

function remindThese(turn: Turn, request: Request, isMeant: (person: string) => boolean): void {
  const mailed = new Set(turn.entry.details.asked?.map(({ person }) => person));
  const pending = new Set(pendingOf(request).filter((person) => isMeant(person) && !mailed.has(person)));
  const asked = dueSeats(request).flatMap((seat) =>
    [seat.holder ?? seat.owner, ...seat.deputies]
      .filter((person) => pending.delete(person))
      .map((person): [string, Seat] => [person, seat]),
  );
  mailRequest(turn, request, asked, { reason: 'reminder' });
}

export function remind(turn: Turn): void {
  const request = openRequestOf(turn, 'remind anyone of');
  if (!request) return;
  askThoseDue(turn, request);
  remindThese(turn, request, () => true);
}

function eligibleAmong(turn: Turn, request: Request, addresses: string[]): string[] {
  const { people } = turn.situation;
  const barred = barredHumans(turn, request.terms);
  const named = addresses.map((address) => mainAddress(people, address));
  return named.filter((person) => isActive(people, person) && !barred.has(humanOf(people, person)));
}

/** Asks those who have no part yet, and gives them. Each may answer for one of the waiting seats that `fits` them. */
function deputize(turn: Turn, request: Request, eligible: string[], fits: (person: string, seat: Seat) => boolean) {
  const seated = seatedHumans(turn, request);
  const waiting = dueSeats(request);
  const asked: [string, Seat][] = [];
  for (const person of eligible) {
    const human = humanOf(turn.situation.people, person);
    const seats = waiting.filter((seat) => fits(person, seat));
    if (seated.has(human) || !seats[0]) continue;
    checkHeadcount(seated.add(human).size);
    for (const seat of seats) seat.deputies.push(person);
    asked.push([person, seats[0]]);
  }
  mailRequest(turn, request, asked, { reason: 'escalated' });
  return asked;
}

/** Those with a part already are only reminded. */
export function escalate(turn: Turn, to: readonly string[]): void {
  const request = openRequestOf(turn, 'escalate');
  if (!request) return;
  const eligible = eligibleAmong(turn, request, expand(turn.situation.people, to));
  if (eligible.length === 0) throw new Refusal('script_error', `none of ${to.join(', ') || 'nobody'} may answer`);
  request.escalatedTo = [
    ...new Set([...(request.escalatedTo ?? request.seats.flatMap((seat) => seat.deputies)), ...to]),
  ];
  const newcomers = deputize(turn, request, eligible, () => true);
  remindThese(turn, request, (person) => eligible.includes(person));
  if (newcomers.length === 0) turn.note(`Nobody new was asked: ${eligible.join(', ')} already had a part.`);
}

/** Whom a request would be escalated to now. Unless that is sure, it adds nobody who was not a deputy already. */
export interface Escalation {
  to: string[];
  isSure: boolean;
}

/** An edit restarts no timer, so an escalation that it undid would never come again. It lasts for the same seats. */
export function keepEscalation(turn: Turn, old: Request, renewed: Request, { to, isSure }: Escalation): void {
  const former = new Set(old.seats.flatMap((seat) => seat.deputies));
  if (former.size === 0) return;
  renewed.escalations = old.escalations;
  renewed.escalatedTo = to;
  const deputiesOf = new Map(old.seats.map(({ owner, deputies }) => [owner, deputies]));
  const named = eligibleAmong(turn, renewed, expand(turn.situation.people, to));
  const fits = (person: string, { owner }: Seat) => {
    const deputies = deputiesOf.get(owner) ?? [];
    return former.has(person) ? deputies.includes(person) : isSure && deputies.length > 0;
  };
  for (const [person] of deputize(turn, renewed, named, fits)) former.delete(person);
  if (former.size) turn.note(`The escalation to ${[...former].join(', ')} does not carry over to the new request.`);
}
