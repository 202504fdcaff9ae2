import { normalPrincipal } from '../../model/address.ts';
import type { AskOptions } from '../../model/effect.ts';
import type { ItemSummary } from '../../model/item.ts';
import { headerText } from '../../model/letter.ts';
import { scriptError } from '../../model/problem.ts';
import {
  DEFAULT_CHOICES,
  isCovered,
  sameChoice,
  type Policy,
  type Reassignment,
  type Request,
  type Seat,
  type Terms,
} from '../../model/request.ts';
import { listOf, suggest } from '../../model/schema.ts';
import { namesChanged, resolveAttachments } from '../content.ts';
import type { EventContext } from '../context.ts';
import { checkHeadcount, expand, isActive, mainAddress, personKey } from '../people.ts';
import { refuseReplyTo } from '../reply-to.ts';
import type { Table } from '../table/compile.ts';
import { barredPeople } from './eligibility.ts';
import { askThoseDue } from './mailing.ts';
import { agreementsNeeded, canAgree } from './tally.ts';

function groupsOf({ to, policy, groups }: AskOptions): Terms['groups'] {
  if (groups && (to !== undefined || policy !== undefined)) throw scriptError('give either groups, or to and policy');
  const given = groups ?? (to === undefined ? [] : [{ to, policy }]);
  if (given.length === 0) throw scriptError('to is missing: there is nobody to ask');
  if (given.length > 1 && given.some((group) => group.policy === 'most')) {
    throw scriptError('policy "most" is a poll, and cannot be one of several groups that must agree');
  }
  return given.map((group) => ({ to: listOf(group.to), policy: (group.policy ?? 'all') as Policy }));
}

function choicesOf(options: AskOptions): Pick<Terms, 'choices' | 'decisive'> {
  const choices = options.choices ?? DEFAULT_CHOICES;
  const duplicate = choices.find((choice, index) => choices.findIndex((other) => sameChoice(choice, other)) < index);
  if (duplicate) throw scriptError(`the choice "${duplicate}" is there twice`);
  const decisive = listOf(options.decisive).map((wanted) => {
    const choice = choices.find((one) => sameChoice(one, wanted));
    if (!choice) throw scriptError(`decisive names "${wanted}", which is no choice; ${suggest(wanted, choices)}`);
    return choice;
  });
  return { choices, decisive };
}

/** Checks the names in `covers`, since a misspelt one would leave the real field free to change under an approval. */
function coversOf({ item }: EventContext, table: Table, options: AskOptions): Terms['covers'] {
  if (options.covers === undefined) return null;
  const covers = listOf(options.covers);
  const known = ['subject', 'text', 'attachments', ...table.fieldLabels.keys(), ...Object.keys(item.fields)];
  const unknown = table.fieldLabels.size ? covers.find((name) => !known.includes(name)) : undefined;
  if (unknown) throw scriptError(`covers names "${unknown}", which is no field; ${suggest(unknown, known)}`);
  return covers;
}

function taskFieldsOf({ item }: EventContext, table: Table, { fields }: AskOptions): Terms['fields'] {
  if (!fields) return undefined;
  if (!table.mayAskForFields) throw scriptError('in a table with rules, write out "fields:" where the task is made');
  const known = [...table.fieldLabels.keys(), ...Object.keys(item.fields)];
  const unknown = table.fieldLabels.size ? fields.find((name) => !known.includes(name)) : undefined;
  if (unknown) throw scriptError(`fields names "${unknown}", which is no field; ${suggest(unknown, known)}`);
  return fields;
}

export function termsOf(ctx: EventContext, table: Table, options: AskOptions): Terms {
  const { inOrder = false, self = false, receipt = true, subject, text, html, attachments } = options;
  const groups = groupsOf(options);
  refuseReplyTo(
    ctx,
    table,
    groups.flatMap(({ to }) => to.map(normalPrincipal)),
  );
  return {
    groups,
    ...choicesOf(options),
    covers: coversOf(ctx, table, options),
    fields: taskFieldsOf(ctx, table, options),
    except: listOf(options.except),
    reassigned: [],
    inOrder,
    self,
    receipt,
    subject,
    text,
    html,
    attachments: attachments && resolveAttachments(ctx, attachments),
  };
}

/** Some mail programs cut a subject at 255 characters, and a reply must still hold this one whole. */
const MAX_REQUEST_SUBJECT = 180;

const unmet = (detail: string) => scriptError(`the request cannot be met: ${detail}`);

function subjectOf({ item }: EventContext, terms: Terms): string {
  const lead = /^approve/i.test(terms.choices[0] ?? '') ? 'Approval needed' : terms.fields ? 'To do' : 'Answer needed';
  const given = headerText(terms.subject ?? '', MAX_REQUEST_SUBJECT);
  return given || headerText(`${lead}: ${item.subject.trim() || item.folder}`, MAX_REQUEST_SUBJECT);
}

/**
 * Refuses a request that needs everyone, if someone was left out only on an unproven claim. Anyone can write any From
 * or Sender, and an agent can name any creator, so neither may be enough to remove an approver.
 */
function checkDropped({ item, input }: EventContext, terms: Terms, dropped: string[]): void {
  const barred = item.barred && { ...item.barred, claimed: [] };
  const proven = { ...item, createdBy: item.agent ? null : item.createdBy, origin: null, filesSentBy: [], barred };
  const surelyBarred = barredPeople({ item: proven, input }, terms);
  const keyOf = (address: string) => personKey(input.people, address);
  const claimed = dropped.find((owner) => !surelyBarred.has(keyOf(owner)));
  if (!claimed) return;
  if (item.agent && item.createdBy && keyOf(item.createdBy) === keyOf(claimed)) {
    const remedy = 'to go on without them, give except: item.createdBy';
    throw unmet(`it needs ${claimed}, who is barred only because an agent named them as the creator; ${remedy}`);
  }
  throw unmet(`it needs ${claimed}, who is barred as the item's sender, though that sender was not verified`);
}

/**
 * The reassignments of an earlier request that still hold. One lapses if it would now put two seats in one person's
 * hands, or if the manager who made it could no longer make it: they are now barred, or are asked themselves.
 */
function lastingReassignments(ctx: EventContext, terms: Terms): Reassignment[] {
  if (terms.reassigned.length === 0) return [];
  const { people } = ctx.input;
  const keyOf = (address: string) => personKey(people, address);
  const barred = barredPeople(ctx, terms);
  const owners = new Set(terms.groups.flatMap(({ to }) => expand(people, to)).map(keyOf));
  return terms.reassigned.filter(({ from, to, by }) => {
    const mayChoose =
      by === undefined || (!barred.has(keyOf(by)) && (!owners.has(keyOf(by)) || keyOf(by) === keyOf(from)));
    if (!mayChoose || !owners.has(keyOf(from)) || owners.has(keyOf(to)) || barred.has(keyOf(to))) return false;
    owners.delete(keyOf(from));
    owners.add(keyOf(to));
    return true;
  });
}

function seatsOf(ctx: EventContext, terms: Terms): Seat[] {
  const { people } = ctx.input;
  const barred = barredPeople(ctx, terms);
  const seats = new Map<string, Seat>();
  const successor = (address: string) =>
    terms.reassigned.reduce((owner, { from, to }) => (owner === from ? to : owner), mainAddress(people, address));

  terms.groups.forEach(({ to, policy }, group) => {
    const named = expand(people, to).map(successor);
    const left = named.filter((owner) => !barred.has(personKey(people, owner)));
    const dropped = named.filter((owner) => barred.has(personKey(people, owner)));
    if (dropped.length && (policy === 'all' || policy === 'most')) checkDropped(ctx, terms, dropped);
    // Leaving out someone who has gone would let "all" pass with fewer than the author meant.
    const gone = left.find((owner) => !isActive(people, owner));
    if (gone && policy === 'all') throw unmet(`the account of ${gone} is deactivated`);

    const members = new Set<Seat>();
    for (const owner of left.filter((one) => isActive(people, one))) {
      const seat = seats.get(personKey(people, owner)) ?? { owner, groups: [], holder: null, deputies: [] };
      if (!members.has(seat)) seat.groups.push(group);
      members.add(seat);
      seats.set(personKey(people, owner), seat);
    }
    const needed = Math.max(1, agreementsNeeded(policy, members.size));
    if (members.size >= needed) return;
    const why = dropped.length ? `; ${dropped.join(', ')} made or changed the item, or is excepted` : '';
    throw unmet(`it needs ${needed} of ${to.join(', ') || 'nobody'}, and ${members.size} can be asked${why}`);
  });
  checkHeadcount(seats.size);
  return [...seats.values()];
}

export const isEditing = ({ entry, input }: EventContext): boolean =>
  ['change', 'followUp', 'reply', 'child', 'parent', 'result'].includes(input.event.type) && !entry.details.answer;

/** The names that have changed since a request was opened. For one that has no record of it, all that were ever edited. */
export const changedSince = ({ editors }: ItemSummary, request: Request): string[] =>
  request.changed ?? Object.values(editors).flat();

/** Whether someone who answers this request might be thinking of an earlier one, about other content. */
export const needsId = (item: ItemSummary, request: Request): boolean =>
  request.needsId ??
  (request.renewed ||
    (item.enteredAt > 1 && changedSince(item, request).some((name) => isCovered(request.terms, name))));

function followsOtherContent({ item }: EventContext, terms: Terms): boolean {
  const earlier = item.request;
  if (!earlier) return false;
  const matters = (name: string) => isCovered(earlier.terms, name) || isCovered(terms, name);
  return needsId(item, earlier) || changedSince(item, earlier).some(matters);
}

/** An edit, mail that is no answer, or news of a relative or a call has changed what the item's request was about. */
export function isOutdated(ctx: EventContext): boolean {
  const { item, input } = ctx;
  const request = input.item?.request;
  if (!isEditing(ctx) || !request) return false;
  return namesChanged(input.item, item).some((name) => isCovered(request.terms, name));
}

/** Opens a request in place of any other, and mails those whose turn it is. */
export function openRequest(ctx: EventContext, asked: Terms): Request {
  const terms = { ...asked, reassigned: lastingReassignments(ctx, asked) };
  const request: Request = {
    id: ctx.input.seed,
    terms,
    subject: subjectOf(ctx, terms),
    status: 'open',
    outcome: null,
    renewed: ctx.input.item?.request?.status === 'open' && isOutdated(ctx),
    outdated: false,
    changed: [],
    needsId: followsOtherContent(ctx, terms),
    seats: seatsOf(ctx, terms),
    answers: [],
    exposed: [],
    followUps: [],
  };
  if (!canAgree(request)) throw unmet('one person would have to count for two groups');
  ctx.item.request = request;
  for (const { owner } of terms.fields ? request.seats : []) {
    if (!ctx.input.people.user(owner)) ctx.note(`${owner} has no account, and needs one to fill in the task.`);
  }
  askThoseDue(ctx, request);
  return request;
}

export function closeRequest({ item: { request } }: EventContext): void {
  if (request?.status === 'open') request.status = 'closed';
  if (request) request.occasion = request.escalations = undefined;
}
