// Who may answer a request, and whether enough people still can.
import { normalAddress, withoutTag } from '../../model/address.ts';
import type { NewIncident } from '../../model/incident.ts';
import { senderOf, type ItemSummary } from '../../model/item.ts';
import {
  holdersOf,
  isCovered,
  isOnlyTask,
  peopleOf,
  type Reassignment,
  type Request,
  type Seat,
  type Terms,
} from '../../model/request.ts';
import type { Directory } from '../../model/user.ts';
import { accountOf, delegatesOf, expand, isActive, mainAddress, personKey } from '../people.ts';
import { canAgree, neededSeats } from './tally.ts';

/** The parts of an `EventContext` that decide who may answer. */
interface ItemContext {
  item: ItemSummary;
  input: { people: Directory; now: number };
}

/** The `personKey` of everyone who may not answer: those excepted, and whoever made or changed what is asked about. */
export function barredPeople({ item, input: { people } }: ItemContext, terms: Terms): Set<string> {
  // Whoever has filled in a task may be asked to fill it in again.
  const bars = (name: string) => isCovered(terms, name) && !(isOnlyTask(terms) && terms.fields?.includes(name));
  const editors = Object.entries(item.editors).flatMap(([editor, names]) => (names.some(bars) ? editor : []));
  const inherited = item.barred ? [...item.barred.proven, ...item.barred.claimed] : [];
  const onBehalf = [item.origin?.sender ?? null, ...((isCovered(terms, 'attachments') && item.filesSentBy) || [])];
  const makers = [item.createdBy, item.agent, senderOf(item), ...onBehalf, ...editors, ...inherited];
  const barred = [...expand(people, terms.except), ...(terms.self ? [] : makers.filter((one) => one !== null))];
  return new Set(barred.map((address) => personKey(people, address)));
}

/** The reassignments that a seat has been through, latest first. */
export function reassignmentsOf({ reassigned }: Terms, seat: Seat): Reassignment[] {
  const choices: Reassignment[] = [];
  for (const one of reassigned.toReversed()) if (one.to === (choices.at(-1)?.from ?? seat.owner)) choices.push(one);
  return choices;
}

/**
 * The `personKey` of everyone who has a part in a request, and so can take no other. Choosing a seat's holder is one.
 */
export function seatedPeople({ input: { people } }: ItemContext, { terms, seats, answers }: Request): Set<string> {
  const choosers = seats.flatMap((seat) => reassignmentsOf(terms, seat)).flatMap(({ by }) => by ?? []);
  const addresses = [...seats.flatMap(peopleOf), ...choosers, ...answers.map((answer) => answer.from)];
  return new Set(addresses.map((address) => personKey(people, address)));
}

/** Tells whether these addresses and roles still name someone whom they once named. Only a role can be lost. */
function stillNames(people: Directory, recipients: readonly string[]): (person: string) => boolean {
  const roles = recipients.filter((one) => one.startsWith('role:')).map((one) => one.slice('role:'.length));
  if (roles.length === 0) return () => true;
  const addresses = recipients.filter((one) => !one.startsWith('role:'));
  const named = new Set(addresses.map((address) => personKey(people, normalAddress(address))));
  const holdsRole = (person: string) => accountOf(people, person)?.roles.some((role) => roles.includes(role)) ?? false;
  return (person) => named.has(personKey(people, person)) || holdsRole(person);
}

/** Who in a request has lost the role for which they were asked. */
export class LostRoles {
  readonly #groups: ((person: string) => boolean)[];
  readonly #escalation: (person: string) => boolean;
  readonly #chosen: Set<string>;

  constructor(people: Directory, { terms, escalatedTo = [] }: Request) {
    this.#groups = terms.groups.map(({ to }) => stillNames(people, to));
    this.#escalation = stillNames(people, escalatedTo);
    this.#chosen = new Set(terms.reassigned.map(({ to }) => to));
  }

  /** The groups that the seat's owner has dropped out of. Someone whom a manager chose needs no role. */
  lapsedGroups({ owner, groups }: Seat): number[] {
    return this.#chosen.has(owner) ? [] : groups.filter((group) => !this.#groups[group]?.(owner));
  }

  /** Those of the seat's deputies who are still among those it was escalated to. */
  deputiesOf({ deputies }: Seat): string[] {
    return deputies.filter(this.#escalation);
  }

  /** A delegate has only the right of the seat's owner, while a deputy has one of their own. */
  excludes(person: string, seat: Seat): boolean {
    if (seat.deputies.includes(person)) return !this.#escalation(person);
    return this.lapsedGroups(seat).length === seat.groups.length;
  }
}

/** Whether a seat is still of use with these groups left out. If it is not, a manager must be able to give it away. */
function countsWithout(request: Request, seat: Seat, lapsed: number[]): boolean {
  if (lapsed.length === 0 || lapsed.length === seat.groups.length) return lapsed.length === 0;
  const narrowed = { ...seat, lapsed };
  const votes = { ...request, seats: request.seats.map((one) => (one === seat ? narrowed : one)) };
  return neededSeats(votes).includes(narrowed) && canAgree(votes);
}

export interface Eligible {
  seat: Seat;
  /** The groups of the seat for which this person's answer does not count. */
  lapsed: number[];
}

/** The seat that a person may answer for, or why there is none. The reason is written to be read by them. */
type Eligibility = Eligible | { seat?: undefined; code: 'forbidden' | 'no_open_request'; reason: string };

const notNeeded = (reason: string): Eligibility => ({ code: 'no_open_request', reason });
const forbidden = (reason: string): Eligibility => ({ code: 'forbidden', reason });

/**
 * Finds the seat that a person may answer for. It goes by the directory as it is now, since roles, aliases and
 * delegations may have changed since they were asked.
 */
export function eligibilityOf(ctx: ItemContext, request: Request, person: string): Eligibility {
  const { people, now } = ctx.input;
  const key = personKey(people, person);
  const earlier = request.answers.find((answer) => personKey(people, answer.from) === key);
  if (earlier) return notNeeded(`${earlier.from} has already answered "${earlier.choice}", and that answer stands.`);
  if (request.status === 'decided') return notNeeded(`The request has already been decided: ${request.outcome}.`);
  if (request.status === 'closed') return notNeeded('The request was closed before it was decided.');
  if (!isActive(people, person)) return forbidden(`The account of ${person} is deactivated.`);
  if (barredPeople(ctx, request.terms).has(key)) {
    return forbidden(`${person} may not answer, having made or changed the item, or being excepted.`);
  }

  const isPerson = (address: string | null) => address !== null && mainAddress(people, address) === person;
  const standsIn = (seat: Seat) =>
    seat.deputies.some(isPerson) ||
    (holdersOf(seat).some(isPerson) && delegatesOf(people, seat.owner, now).some(isPerson));
  const ownSeat = request.seats.find((seat) => isPerson(seat.owner));
  const theirs = ownSeat ? [ownSeat] : request.seats.filter(standsIn);
  if (theirs.length === 0) return forbidden(`${person} is not, or is no longer, among those asked.`);

  const needed = new Set(neededSeats(request));
  const seat = theirs.find((one) => needed.has(one));
  if (!seat) return notNeeded(`Others have answered, so the answer of ${person} is no longer needed.`);
  if (!seat.holder) return notNeeded(`It is not yet the turn of ${person}.`);

  const chose = (one: Seat) =>
    reassignmentsOf(request.terms, one).some(({ by }) => by && personKey(people, by) === key);
  if (request.seats.some((one) => one !== seat && chose(one))) {
    return forbidden(`${person} may not answer, having chosen who holds another seat.`);
  }
  const lost = new LostRoles(people, request);
  if (lost.deputiesOf(seat).some(isPerson)) return { seat, lapsed: [] };
  const isDeputy = !ownSeat && !holdersOf(seat).some(isPerson);
  const lapsed = lost.lapsedGroups(seat);
  if (!isDeputy && countsWithout(request, seat, lapsed)) return { seat, lapsed };
  return forbidden(`${isDeputy ? person : seat.owner} no longer holds the role that was asked.`);
}

/** The addresses that `stallOf` looks up. */
export function addressesIn({ terms, seats, escalatedTo = [] }: Request): string[] {
  const named = [...terms.groups.flatMap(({ to }) => to), ...escalatedTo].filter((one) => !one.startsWith('role:'));
  return [...named.map(normalAddress), ...seats.flatMap(peopleOf)].flatMap((address) => [address, withoutTag(address)]);
}

/** The incident for an open request that cannot pass without people who are deactivated, or have lost their role. */
export function stallOf(
  { id: itemId, folder, request }: Pick<ItemSummary, 'id' | 'folder' | 'request'>,
  people: Directory,
  now: number,
): NewIncident | undefined {
  if (request?.status !== 'open') return undefined;
  const lost = new LostRoles(people, request);
  const canAnswer = (person: string) =>
    isActive(people, person) && !request.answers.some(({ from }) => from === person);
  function whyUnanswerable(seat: Seat, open: Request): string | undefined {
    const { owner, holder } = seat;
    if (lost.deputiesOf(seat).some(canAnswer)) return undefined;
    if (!countsWithout(open, seat, lost.lapsedGroups(seat))) return `${owner}, who no longer holds the role`;
    if (isActive(people, owner)) return undefined;
    const standsIn = delegatesOf(people, owner, now).some(
      (delegate) => holder === null || holdersOf(seat).includes(delegate),
    );
    return standsIn ? undefined : `${owner}, whose account is deactivated`;
  }

  const isInDoubt = (seat: Seat) => !isActive(people, seat.owner) || lost.lapsedGroups(seat).length > 0;
  if (!request.seats.some(isInDoubt)) return undefined;
  const reasons = new Map(neededSeats(request).map((seat) => [seat, whyUnanswerable(seat, request)]));
  const unanswerable = [...reasons.keys()].filter((seat) => reasons.get(seat));
  if (unanswerable.length === 0 || canAgree(request, unanswerable)) return undefined;
  const detail =
    `The request can no longer be met: it awaits ${unanswerable.map((seat) => reasons.get(seat)).join(', and ')}. ` +
    `Give the seat to someone else with POST /api/items/${itemId}/reassign, then dismiss this.`;
  return { kind: 'answer', cause: `stall ${request.id}`, itemId, folder, detail, remedy: { unblocks: true } };
}
