import type { RequestLetter, Sheet } from '../../model/letter.ts';
import { Refusal } from '../../model/problem.ts';
import type { AskReason, Request, Seat } from '../../model/request.ts';
import { checkHeadcount, delegateOf, expand, humanOf, isActive, mainAddress } from '../people.ts';
import type { Turn } from '../turn.ts';
import { sheetOf } from './sheet.ts';
import { barredHumans, seatedHumans } from './standing.ts';
import { neededSeats } from './tally.ts';
import { pendingOf } from './view.ts';

type Occasion = Pick<RequestLetter, 'reason'> & Partial<Pick<RequestLetter, 'explanation' | 'confirms'>>;

/** Sends each person a mail of their own that they can answer, and lets them read the item. */
export function mailRequest(turn: Turn, request: Request, asked: [string, Seat][], occasion: Occasion): void {
  if (asked.length === 0) return;
  const sheet: Sheet = sheetOf(turn, request.terms);
  const { id: requestId, subject } = request;
  for (const [person, { owner }] of asked) {
    const inPlaceOf = person === owner ? undefined : owner;
    turn.send({ kind: 'request', to: [person], subject, requestId, inPlaceOf, sheet, confirms: false, ...occasion });
    (turn.entry.details.asked ??= []).push({ person, for: owner, request: requestId, reason: occasion.reason });
  }
  turn.item.asked = [...new Set([...turn.item.asked, ...asked.flatMap(([person, { owner }]) => [person, owner])])];
}

function dueSeats(request: Request): Seat[] {
  const needed = neededSeats(request);
  return request.terms.inOrder ? needed.slice(0, 1) : needed;
}

/** Asks for each seat whose turn has come, or which a delegation that began or ended has put in other hands. */
export function askThoseDue(turn: Turn, request: Request): string[] {
  const { people, now } = turn.situation;
  const taken = new Set([...barredHumans(turn, request.terms), ...seatedHumans(turn, request)]);
  const asked: [string, Seat][] = [];
  for (const seat of dueSeats(request)) {
    const delegate = delegateOf(people, seat.owner, now);
    const standsIn = delegate !== null && (delegate === seat.holder || !taken.has(humanOf(people, delegate)));
    const holder = standsIn ? delegate : seat.owner;
    if (holder === seat.holder) continue;
    seat.holder = holder;
    taken.add(humanOf(people, holder));
    asked.push([holder, seat]);
  }
  const reason: AskReason = request.renewed && request.answers.length === 0 ? 'renewed' : 'first';
  mailRequest(turn, request, asked, { reason });
  return asked.map(([person]) => person);
}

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

/** Each newcomer may answer for one of the seats that are waiting. Those with a part already are only reminded. */
export function escalate(turn: Turn, to: readonly string[]): void {
  const request = openRequestOf(turn, 'escalate');
  if (!request) return;
  const { people } = turn.situation;
  const barred = barredHumans(turn, request.terms);
  const named = expand(people, to).map((address) => mainAddress(people, address));
  const eligible = named.filter((person) => isActive(people, person) && !barred.has(humanOf(people, person)));
  if (eligible.length === 0) throw new Refusal('script_error', `none of ${to.join(', ') || 'nobody'} may answer`);

  const seated = seatedHumans(turn, request);
  const newcomers = eligible.filter((person) => {
    const human = humanOf(people, person);
    return !seated.has(human) && seated.add(human);
  });
  checkHeadcount(seated.size);
  const waiting = dueSeats(request);
  for (const seat of waiting) seat.deputies.push(...newcomers);
  const asked = waiting.slice(0, 1).flatMap((seat) => newcomers.map((person): [string, Seat] => [person, seat]));
  mailRequest(turn, request, asked, { reason: 'escalated' });
  remindThese(turn, request, (person) => eligible.includes(person));
  if (newcomers.length === 0) turn.note(`Nobody new was asked: ${eligible.join(', ')} already had a part.`);
}
