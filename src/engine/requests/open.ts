import { Refusal } from '../../model/problem.ts';
import type { Request, Seat, Terms } from '../../model/request.ts';
import { changedNames, changesBetween } from '../changes.ts';
import { oneLine } from '../notice.ts';
import { checkHeadcount, expand, humanOf, isActive, mainAddress } from '../people.ts';
import type { Turn } from '../turn.ts';
import { askThoseDue } from './mailing.ts';
import { barredHumans } from './standing.ts';
import { agreementsNeeded, canAgree } from './tally.ts';
import { isCovered } from './terms.ts';

/** Some mail programs cut a subject at 255 characters, and a reply must still hold this one whole. */
const MAX_REQUEST_SUBJECT = 180;

const unmet = (detail: string) => new Refusal('script_error', `the request cannot be met: ${detail}`);

function subjectOf({ item }: Turn, terms: Terms): string {
  const lead = /^approve/i.test(terms.choices[0] ?? '') ? 'Approval needed' : 'Answer needed';
  const given = oneLine(terms.subject ?? '', MAX_REQUEST_SUBJECT);
  return given || oneLine(`${lead}: ${item.subject.trim() || item.folder}`, MAX_REQUEST_SUBJECT);
}

/** Anyone can write any From. Where everyone counts, that must not be enough to take a person off the list. */
function checkDropped(turn: Turn, terms: Terms, dropped: string[]): void {
  if (turn.item.createdBy !== null) return;
  const surelyBarred = barredHumans(turn, terms, null);
  const claimed = dropped.find((owner) => !surelyBarred.has(humanOf(turn.situation.people, owner)));
  if (!claimed) return;
  throw unmet(`it needs ${claimed}, who is barred as the item's sender, though that sender was not verified`);
}

function seatsOf(turn: Turn, terms: Terms): Seat[] {
  const { people } = turn.situation;
  const barred = barredHumans(turn, terms);
  const seats = new Map<string, Seat>();
  const successor = (address: string) =>
    terms.reassigned.reduce((owner, { from, to }) => (owner === from ? to : owner), mainAddress(people, address));

  terms.groups.forEach(({ to, policy }, group) => {
    const named = expand(people, to).map(successor);
    const left = named.filter((owner) => !barred.has(humanOf(people, owner)));
    const dropped = named.filter((owner) => barred.has(humanOf(people, owner)));
    if (dropped.length && (policy === 'all' || policy === 'most')) checkDropped(turn, terms, dropped);
    // Leaving out someone who has gone would let "all" pass with fewer than the author meant.
    const gone = left.find((owner) => !isActive(people, owner));
    if (gone && policy === 'all') throw unmet(`the account of ${gone} is deactivated`);

    const members = new Set<Seat>();
    for (const owner of left.filter((one) => isActive(people, one))) {
      const seat = seats.get(humanOf(people, owner)) ?? { owner, groups: [], holder: null, deputies: [] };
      if (!members.has(seat)) seat.groups.push(group);
      members.add(seat);
      seats.set(humanOf(people, owner), seat);
    }
    const needed = Math.max(1, agreementsNeeded(policy, members.size));
    if (members.size >= needed) return;
    const why = dropped.length ? `; ${dropped.join(', ')} made or changed the item, or is excepted` : '';
    throw unmet(`it needs ${needed} of ${to.join(', ') || 'nobody'}, and ${members.size} can be asked${why}`);
  });
  checkHeadcount(seats.size);
  return [...seats.values()];
}

/** An edit, or mail that is no answer, has changed what the item's request was about. */
export function isOutdated({ item, entry, situation }: Turn): boolean {
  const request = situation.item?.request;
  const editing = ['change', 'followUp', 'reply'].includes(situation.event.type) && !entry.details.answer;
  if (!editing || !request) return false;
  return changedNames(changesBetween(situation.item, item)).some((name) => isCovered(request.terms, name));
}

/** Opens a request in place of any other, and mails those whose turn it is. */
export function openRequest(turn: Turn, terms: Terms): void {
  const request: Request = {
    id: turn.situation.seed,
    terms,
    subject: subjectOf(turn, terms),
    status: 'open',
    outcome: null,
    renewed: turn.situation.item?.request?.status === 'open' && isOutdated(turn),
    outdated: false,
    seats: seatsOf(turn, terms),
    answers: [],
    exposed: [],
    followUps: [],
  };
  if (!canAgree(request)) throw unmet('one person would have to count for two groups');
  turn.item.request = request;
  askThoseDue(turn, request);
}

export function closeRequest({ item }: Turn): void {
  if (item.request?.status === 'open') item.request.status = 'closed';
}
