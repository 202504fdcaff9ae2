// Who is mailed about a request, and when: the first time, again, as a reminder, and on escalation.
import type { Attachment } from '../../model/attachment.ts';
import { senderOf } from '../../model/item.ts';
import { own } from '../../model/json.ts';
import { headerText, type RequestContent, type RequestLetter } from '../../model/letter.ts';
import type { EarlierReply } from '../../model/message.ts';
import { scriptError } from '../../model/problem.ts';
import { holdersOf, isCovered, type AskReason, type Request, type Seat, type Terms } from '../../model/request.ts';
import type { EventContext } from '../context.ts';
import { checkHeadcount, delegatesOf, expand, isActive, mainAddress, personKey } from '../people.ts';
import { barredPeople, LostRoles, seatedPeople, stallOf } from './eligibility.ts';
import { neededSeats, pendingOf } from './tally.ts';

function submitterOf({ item, input: { people } }: EventContext): RequestContent['submitter'] {
  const email = item.createdBy ?? senderOf(item);
  if (email === null) return null;
  // A display name is the sender's own claim, so only the directory's is shown.
  const name = (item.createdBy && people.user(email)?.name) || null;
  return { email, name, verified: item.createdBy !== null };
}

const fieldsOfFile = ({ filename, fields }: Attachment): RequestContent['fields'] =>
  fields ? [{ name: 'attachments', label: `About ${headerText(filename, 100)}`, value: fields }] : [];

/** What a request's mail shows: all that is covered, as it stands now. */
function requestContentOf(ctx: EventContext, terms: Terms): RequestContent {
  const { item } = ctx;
  const labels = ctx.input.table?.fieldLabels;
  const names = new Set([...(labels?.keys() ?? []), ...Object.keys(item.fields)]);
  const fields = [...names].flatMap((name) => {
    const value = own(item.fields, name);
    return value !== undefined && isCovered(terms, name) ? { name, label: labels?.get(name) ?? name, value } : [];
  });
  const covered = isCovered(terms, 'attachments') ? item.attachments : [];
  const files = [...covered, ...(terms.attachments ?? [])];
  return {
    subject: isCovered(terms, 'subject') ? item.subject : null,
    text: isCovered(terms, 'text') ? item.text : null,
    fields: [...fields, ...covered.flatMap(fieldsOfFile)],
    attachments: [...new Map(files.map((file) => [file.hash + file.filename, file])).values()],
    submitter: submitterOf(ctx),
    note: { text: terms.text, html: terms.html },
    choices: terms.choices,
    task: terms.fields?.map((name) => labels?.get(name) ?? name),
  };
}

type Purpose = Pick<RequestLetter, 'reason'> & Partial<Pick<RequestLetter, 'explanation' | 'confirms' | 'earlier'>>;

/** Sends each person a mail of their own that they can answer, and lets them read the item. */
function mailRequest(ctx: EventContext, request: Request, asked: [string, Seat][], purpose: Purpose): void {
  if (asked.length === 0) return;
  const sheet: RequestContent = requestContentOf(ctx, request.terms);
  const { id: requestId, subject } = request;
  const unmailed = new Set(request.unmailed);
  const lost = new LostRoles(ctx.input.people, request);
  for (const [person, seat] of asked) {
    const { owner } = seat;
    if (!isActive(ctx.input.people, person)) {
      ctx.note(`${person} is not mailed, since that account is deactivated.`);
      continue;
    }
    if (lost.excludes(person, seat)) {
      ctx.note(`${person} is not mailed, since the role that was asked is no longer held.`);
      continue;
    }
    const inPlaceOf = person === owner ? undefined : owner;
    // Nobody can be reminded of mail that they never had.
    const reason = purpose.reason === 'reminder' && unmailed.has(person) ? 'first' : purpose.reason;
    const letter = { subject, requestId, inPlaceOf, sheet, confirms: false, ...purpose, reason };
    ctx.send({ kind: 'request', to: [person], ...letter });
    (ctx.entry.details.asked ??= []).push({ person, for: owner, request: requestId, reason });
    unmailed.delete(person);
  }
  request.unmailed &&= [...unmailed];
  ctx.item.asked = [...new Set([...ctx.item.asked, ...asked.flatMap(([person, { owner }]) => [person, owner])])];
}

/** Queues the owner's mail for the end of their delegation. It must be done now, since no event comes at that time. */
function mailOnReturn(ctx: EventContext, request: Request, seat: Seat): void {
  const until = ctx.input.people.user(seat.owner)?.delegate?.until;
  if (!until || seat.returnsAt === Date.parse(until)) return;
  seat.returnsAt = Date.parse(until);
  const { id: requestId, subject, terms } = request;
  const purpose = { reason: 'first', explanation: `${seat.holder} was asked while you were away.` } as const;
  const letter = { subject, requestId, sheet: requestContentOf(ctx, terms), confirms: false, ...purpose };
  ctx.send({ kind: 'request', to: [seat.owner], ...letter }, seat.returnsAt);
  ctx.note(`${seat.owner} will be asked at ${until}, if ${seat.holder} has not answered by then.`);
}

function dueSeats(request: Request): Seat[] {
  const needed = neededSeats(request);
  return request.terms.inOrder ? needed.slice(0, 1) : needed;
}

/** Asks for each seat whose turn has come, or which a delegation that began or ended has put in other hands. */
export function askThoseDue(ctx: EventContext, request: Request): void {
  const { people, now } = ctx.input;
  const taken = new Set([...barredPeople(ctx, request.terms), ...seatedPeople(ctx, request)]);
  const asked: [string, Seat][] = [];
  for (const seat of dueSeats(request)) {
    const former = holdersOf(seat);
    const delegates: string[] = [];
    for (const delegate of delegatesOf(people, seat.owner, now)) {
      if (!former.includes(delegate) && taken.has(personKey(people, delegate))) break;
      taken.add(personKey(people, delegate));
      delegates.push(delegate);
    }
    const holder = delegates.pop() ?? seat.owner;
    seat.through = delegates.length ? delegates : undefined;
    // One who comes back before the owner finds their mail waiting.
    for (const delegate of delegates) if (!former.includes(delegate)) asked.push([delegate, seat]);
    if (holder === seat.holder) continue;
    seat.holder = holder;
    const standsIn = holder !== seat.owner;
    if (standsIn) mailOnReturn(ctx, request, seat);
    const isMailed = !standsIn && seat.returnsAt !== undefined && seat.returnsAt <= now;
    if (!isMailed) asked.push([holder, seat]);
  }
  const reason: AskReason = request.renewed && request.answers.length === 0 ? 'renewed' : 'first';
  mailRequest(ctx, request, asked, { reason });
  const stall = stallOf(ctx.item, people, now);
  if (stall) ctx.incidents.push(stall);
}

/** How often one person is asked again for each reason, in one request. An auto-responder would reply for ever. */
const MAX_FOLLOW_UPS = { unclear: 2, otherSender: 2, confirm: 5 };

/** Sends someone whose reply did not count a mail with a fresh token. */
export function askAgain(
  { ctx, request, seat, person }: { ctx: EventContext; request: Request; seat: Seat; person: string },
  reason: keyof typeof MAX_FOLLOW_UPS,
  explanation: string,
  confirms: boolean,
  earlier?: EarlierReply,
): void {
  const times = request.followUps.filter((one) => one.person === person && one.reason === reason).length;
  // Someone who has asked two questions and then answers with a comment must still be asked to confirm it.
  const limit = MAX_FOLLOW_UPS[earlier?.choice ? 'confirm' : reason];
  if (times >= limit) {
    return ctx.note(`${person} has been asked again ${times} times for this reason, and is not asked again.`);
  }
  request.followUps.push({ person, reason });
  mailRequest(ctx, request, [[person, seat]], { reason, explanation, confirms, earlier });
}

function openRequestOf(ctx: EventContext, purpose: string): Request | undefined {
  const { request } = ctx.item;
  if (request?.status === 'open') return request;
  ctx.note(`There is no open request to ${purpose}.`);
  return undefined;
}

function remindThese(ctx: EventContext, request: Request, isMeant: (person: string) => boolean): void {
  const mailed = new Set(ctx.entry.details.asked?.map(({ person }) => person));
  const pending = new Set(pendingOf(request).filter((person) => isMeant(person) && !mailed.has(person)));
  const asked = dueSeats(request).flatMap((seat) =>
    [seat.holder ?? seat.owner, ...seat.deputies]
      .filter((person) => pending.delete(person))
      .map((person): [string, Seat] => [person, seat]),
  );
  mailRequest(ctx, request, asked, { reason: 'reminder' });
}

export function remind(ctx: EventContext): void {
  const request = openRequestOf(ctx, 'remind anyone of');
  if (!request) return;
  askThoseDue(ctx, request);
  remindThese(ctx, request, () => true);
}

function eligibleAmong(ctx: EventContext, request: Request, addresses: string[]): string[] {
  const { people } = ctx.input;
  const barred = barredPeople(ctx, request.terms);
  const named = addresses.map((address) => mainAddress(people, address));
  return named.filter((person) => isActive(people, person) && !barred.has(personKey(people, person)));
}

/** Asks those who have no part yet, and gives them. Each may answer for one of the waiting seats that `fits` them. */
function deputize(
  ctx: EventContext,
  request: Request,
  eligible: string[],
  fits: (person: string, seat: Seat) => boolean,
) {
  const seated = seatedPeople(ctx, request);
  const waiting = dueSeats(request);
  const asked: [string, Seat][] = [];
  for (const person of eligible) {
    const key = personKey(ctx.input.people, person);
    const seats = waiting.filter((seat) => fits(person, seat));
    if (seated.has(key) || !seats[0]) continue;
    checkHeadcount(seated.add(key).size);
    for (const seat of seats) seat.deputies.push(person);
    asked.push([person, seats[0]]);
  }
  mailRequest(ctx, request, asked, { reason: 'escalated' });
  return asked;
}

/** Carries out `escalate()`. People who already have a part in the request are only reminded. */
export function escalate(ctx: EventContext, to: readonly string[]): void {
  const request = openRequestOf(ctx, 'escalate');
  if (!request) return;
  const eligible = eligibleAmong(ctx, request, expand(ctx.input.people, to));
  if (eligible.length === 0) throw scriptError(`none of ${to.join(', ') || 'nobody'} may answer`);
  const earlier = request.escalatedTo ?? request.seats.flatMap((seat) => seat.deputies);
  request.escalatedTo = [...new Set([...earlier, ...to])];
  const newcomers = deputize(ctx, request, eligible, () => true);
  remindThese(ctx, request, (person) => eligible.includes(person));
  if (newcomers.length === 0) ctx.note(`Nobody new was asked: ${eligible.join(', ')} already had a part.`);
}

/** Whom a request would be escalated to now. Unless that is sure, it adds nobody who was not a deputy already. */
export interface Escalation {
  to: string[];
  isSure: boolean;
}

/** Carries deputies over to a renewed request. An edit restarts no timer, so the escalation would not come again. */
export function keepEscalation(ctx: EventContext, old: Request, renewed: Request, { to, isSure }: Escalation): void {
  const former = new Set(old.seats.flatMap((seat) => seat.deputies));
  if (former.size === 0) return;
  renewed.escalations = old.escalations;
  renewed.escalatedTo = to;
  const deputiesOf = new Map(old.seats.map(({ owner, deputies }) => [owner, deputies]));
  const named = eligibleAmong(ctx, renewed, expand(ctx.input.people, to));
  const fits = (person: string, { owner }: Seat) => {
    const deputies = deputiesOf.get(owner) ?? [];
    return former.has(person) ? deputies.includes(person) : isSure && deputies.length > 0;
  };
  for (const [person] of deputize(ctx, renewed, named, fits)) former.delete(person);
  if (former.size) ctx.note(`The escalation to ${[...former].join(', ')} does not carry over to the new request.`);
}
