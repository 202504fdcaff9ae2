import type { RequestLetter, Sheet } from '../../model/letter.ts';
import type { EarlierReply } from '../../model/message.ts';
import type { AskReason, Request, Seat } from '../../model/request.ts';
import { delegateOf, humanOf, isActive } from '../people.ts';
import type { Turn } from '../turn.ts';
import { sheetOf } from './sheet.ts';
import { stallOf } from './stall.ts';
import { barredHumans, LostRoles, seatedHumans } from './standing.ts';
import { neededSeats } from './tally.ts';

type Purpose = Pick<RequestLetter, 'reason'> & Partial<Pick<RequestLetter, 'explanation' | 'confirms' | 'earlier'>>;

/** Sends each person a mail of their own that they can answer, and lets them read the item. */
export function mailRequest(turn: Turn, request: Request, asked: [string, Seat][], purpose: Purpose): void {
  if (asked.length === 0) return;
  const sheet: Sheet = sheetOf(turn, request.terms);
  const { id: requestId, subject } = request;
  const unmailed = new Set(request.unmailed);
  const lost = new LostRoles(turn.situation.people, request);
  for (const [person, seat] of asked) {
    const { owner } = seat;
    if (!isActive(turn.situation.people, person)) {
      turn.note(`${person} is not mailed, since that account is deactivated.`);
      continue;
    }
    if (lost.excludes(person, seat)) {
      turn.note(`${person} is not mailed, since the role that was asked is no longer held.`);
      continue;
    }
    const inPlaceOf = person === owner ? undefined : owner;
    // Nobody can be reminded of mail that they never had.
    const reason = purpose.reason === 'reminder' && unmailed.has(person) ? 'first' : purpose.reason;
    const letter = { subject, requestId, inPlaceOf, sheet, confirms: false, ...purpose, reason };
    turn.send({ kind: 'request', to: [person], ...letter });
    (turn.entry.details.asked ??= []).push({ person, for: owner, request: requestId, reason });
    unmailed.delete(person);
  }
  request.unmailed &&= [...unmailed];
  turn.item.asked = [...new Set([...turn.item.asked, ...asked.flatMap(([person, { owner }]) => [person, owner])])];
}

/** Nothing may happen to the item when a delegation ends, so the owner's mail is queued now, to go then. */
function mailOnReturn(turn: Turn, request: Request, seat: Seat): void {
  const until = turn.situation.people.user(seat.owner)?.delegate?.until;
  if (!until || seat.returnsAt === Date.parse(until)) return;
  seat.returnsAt = Date.parse(until);
  const { id: requestId, subject, terms } = request;
  const purpose = { reason: 'first', explanation: `${seat.holder} was asked while you were away.` } as const;
  const letter = { subject, requestId, sheet: sheetOf(turn, terms), confirms: false, ...purpose };
  turn.send({ kind: 'request', to: [seat.owner], ...letter }, seat.returnsAt);
  turn.note(`${seat.owner} will be asked at ${until}, if ${seat.holder} has not answered by then.`);
}

export function dueSeats(request: Request): Seat[] {
  const needed = neededSeats(request);
  return request.terms.inOrder ? needed.slice(0, 1) : needed;
}

/** Asks for each seat whose turn has come, or which a delegation that began or ended has put in other hands. */
export function askThoseDue(turn: Turn, request: Request): void {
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
    if (standsIn) mailOnReturn(turn, request, seat);
    const isMailed = !standsIn && seat.returnsAt !== undefined && seat.returnsAt <= now;
    if (!isMailed) asked.push([holder, seat]);
  }
  const reason: AskReason = request.renewed && request.answers.length === 0 ? 'renewed' : 'first';
  mailRequest(turn, request, asked, { reason });
  const stall = stallOf(turn.item, people, now);
  if (stall) turn.troubles.push(stall);
}

/** How often one person is asked again for each reason, in one request. A robot would go on for ever. */
const MAX_FOLLOW_UPS = { unclear: 2, otherSender: 2, confirm: 5 };

/** Sends someone whose reply did not count a mail with a fresh token. */
export function askAgain(
  { turn, request, seat, person }: { turn: Turn; request: Request; seat: Seat; person: string },
  reason: keyof typeof MAX_FOLLOW_UPS,
  explanation: string,
  confirms: boolean,
  earlier?: EarlierReply,
): void {
  const times = request.followUps.filter((one) => one.person === person && one.reason === reason).length;
  // Someone who has asked two questions and then answers with a comment must still be asked to confirm it.
  const limit = MAX_FOLLOW_UPS[earlier?.choice ? 'confirm' : reason];
  if (times >= limit) {
    return turn.note(`${person} has been asked again ${times} times for this reason, and is not asked again.`);
  }
  request.followUps.push({ person, reason });
  mailRequest(turn, request, [[person, seat]], { reason, explanation, confirms, earlier });
}
