// Events that mail raises. `reply` decides whether mail is someone's answer, and is the guard against false approvals.
import type { ExposureEvent, FollowUpEvent, ReplyEvent, UndeliveredEvent } from '../../model/event.ts';
import { describeRemoval } from '../../model/item.ts';
import type { Automatic, MailFacts, OwnWords, Reading } from '../../model/message.ts';
import { Refusal, type Problem } from '../../model/problem.ts';
import type { Request, Ticket } from '../../model/request.ts';
import { ONLY_ACKNOWLEDGES, readChoice } from '../../replies/choice.ts';
import { earlierReply, readReply } from '../../replies/confirmation.ts';
import { readSubject } from '../../replies/subject.ts';
import type { EventContext } from '../context.ts';
import { actorFor, mainAddress, personKey } from '../people.ts';
import { barredPeople, eligibilityOf, seatedPeople, type Eligible } from '../requests/eligibility.ts';
import { askAgain, askThoseDue } from '../requests/mailing.ts';
import { pendingOf } from '../requests/tally.ts';
import { countAnswer, fieldsMissing, receiveMail } from './answer.ts';

const AUTOMATIC_KINDS: Record<Automatic['kind'], string> = {
  bounce: 'a delivery report',
  autoReply: 'an automatic reply',
  receipt: 'a read receipt',
  reaction: 'a reaction',
  list: 'list mail',
  robot: 'written by a program',
};

const describeAutomatic = ({ kind, sign }: Automatic): string => `It is ${AUTOMATIC_KINDS[kind]} (${sign}).`;

function markExposed({ item: { request } }: EventContext, { id, requestId }: Ticket): void {
  if (request?.id === requestId && !request.exposed.includes(id)) request.exposed.push(id);
}

/** Asks again someone who gave their answer in reply to other mail, since they would believe that it had counted. */
function redirectAnswer(ctx: EventContext, person: string, { words }: MailFacts): void {
  const { request } = ctx.item;
  if (!request || request.id === ctx.input.seed) return;
  const { seat } = eligibilityOf(ctx, request, person);
  if (!seat) return;
  const reading = readChoice(words, request.terms.choices);
  if (reading.choice === null && (reading.likely === null || reading.why === ONLY_ACKNOWLEDGES)) return;
  const reason = 'It replied to other mail about the item, and only a reply to the request can answer it.';
  ctx.entry.details.reason = reason;
  askAgain({ ctx, request, seat, person }, 'unclear', reason, false);
}

/**
 * Handles mail in an item's thread. Mail from a program or a list raises onReceive, since it may be what the item waits
 * for, such as a corrected invoice. Bounces, receipts and automatic replies do not.
 */
export async function followUp(ctx: EventContext, { mail, actor }: FollowUpEvent): Promise<void> {
  if (ctx.item.deleted) throw new Refusal('not_found', describeRemoval(ctx.item));
  const { automatic, importedBy } = mail;
  // Imported mail is only filed: it must not change what a request covers, nor be answered.
  if (importedBy) return;
  if (automatic && automatic.kind !== 'robot' && automatic.kind !== 'list') {
    return ctx.ignore(describeAutomatic(automatic));
  }
  ctx.entry.details.typed = mail.words.typed;
  await receiveMail(ctx, actor?.email ?? mail.origin.from, mail.words.text);
  if (actor && !automatic) redirectAnswer(ctx, actor.email, mail);
}

export function undelivered(ctx: EventContext, { reason }: UndeliveredEvent): void {
  ctx.ignore(reason);
}

export function expose(ctx: EventContext, { ticket }: ExposureEvent): void {
  markExposed(ctx, ticket);
  ctx.ignore(`The reply address of ${ticket.person} turned up in other mail, so a reply to it needs confirming.`);
}

/** One reply, on its way through the checks. */
interface ReplyContext extends Eligible {
  ctx: EventContext;
  event: ReplyEvent;
  request: Request;
  person: string;
  /** Their words, with any that they added to the subject. */
  words: OwnWords;
}

const personOf = (ctx: EventContext, { ticket }: ReplyEvent) => mainAddress(ctx.input.people, ticket.person);

const isPerson = (ctx: EventContext, event: ReplyEvent, address: string | null) =>
  address !== null && mainAddress(ctx.input.people, address) === personOf(ctx, event);

/** Notices go to the address that was asked, never to whatever a reply claims to be from. */
function tell(ctx: EventContext, event: ReplyEvent, text: string): void {
  ctx.send({ kind: 'notice', to: [personOf(ctx, event)], subject: `Re: ${event.ticket.subject}`, text });
}

/** Someone may send a reply on the person's behalf, unless that would get round a bar or give them two seats. */
function whyNotTheirs({ ctx, event, request, seat, person }: ReplyContext): string | undefined {
  const { from, sender } = event.mail.origin;
  if (!from) return 'It does not have exactly one sender.';
  if (!isPerson(ctx, event, from)) return `It came from ${from}, and ${person} was asked.`;
  const { people } = ctx.input;
  const key = sender && personKey(people, sender);
  if (!key || key === personKey(people, person)) return undefined;
  const sentBy = `It was sent on behalf of ${person} by ${sender}`;
  if (barredPeople(ctx, request.terms).has(key)) return `${sentBy}, who may not answer.`;
  const others = seatedPeople(ctx, { ...request, seats: request.seats.filter((one) => one !== seat) });
  return others.has(key) ? `${sentBy}, who has another part in the request.` : undefined;
}

/** Why the reply might not be this person's answer to this request, though it bears their name and token. */
function whyUntrusted(
  { mail, ticket, crossed }: ReplyEvent,
  wasExposed: boolean,
  hasOtherSubject: boolean,
): string | undefined {
  if (!mail.evidence.verified && !ticket.confirms) return 'Its sender could not be verified.';
  if (!mail.addressed) return 'It was not addressed to this folder in To or Cc.';
  if (hasOtherSubject) return "Its subject is not the request's.";
  if (crossed) return 'It refers to more than one request.';
  return wasExposed ? 'Earlier mail showed the reply address in other hands.' : undefined;
}

/**
 * Marks the token as exposed if this mail shows it to others, and says whether it was exposed before. Only earlier mail
 * counts against a reply.
 */
function noteExposure(ctx: EventContext, event: ReplyEvent): boolean {
  const { mail, ticket } = event;
  const wasExposed = ctx.item.request?.exposed.includes(ticket.id) ?? false;
  const hands = mail.automatic?.kind === 'bounce' ? [] : [mail.origin.from, ...mail.others];
  const isInOtherHands = event.enclosesToken || hands.some((address) => !isPerson(ctx, event, address));
  // A confirmation's token needs no verified sender, so whoever reads the polled mailbox must not be able to use it.
  const arrival = mail.origin.delivery?.arrival;
  const liesOpen = ticket.confirms && arrival?.via === 'imap' && !arrival.trusted;
  if (isInOtherHands || liesOpen) markExposed(ctx, ticket);
  return wasExposed;
}

function receiptText({ request }: ReplyContext, choice: string): string {
  const waiting = request.status === 'open' && pendingOf(request).length > 0;
  const decided = request.outcome === null ? '' : ` The request is decided: ${request.outcome}.`;
  return `Your answer "${choice}" has been recorded.${waiting ? ' Others have yet to answer.' : decided}`;
}

/** Asks again with a mail that quotes the reply, so that one word can settle it. */
function askAbout(replyContext: ReplyContext, reading: Reading, reason: 'unclear' | 'confirm', why: string): void {
  const { mail, ticket } = replyContext.event;
  const doubted = reason === 'confirm';
  const facts = { senderVerified: mail.evidence.verified, doubted, before: ticket.earlier };
  const earlier = earlierReply(replyContext.words, reading, replyContext.request.terms.choices, facts);
  if (!doubted) replyContext.ctx.entry.details.reading!.likely = earlier.choice ?? undefined;
  askAgain(replyContext, reason, why, doubted || ticket.confirms, earlier);
}

async function actOn(replyContext: ReplyContext, reading: Reading): Promise<void> {
  const { ctx, event, request, person } = replyContext;
  const { text } = event.mail.words;
  if (reading.choice !== null && fieldsMissing(request, reading.choice).length) {
    const why = 'This task has fields to fill in, which a reply cannot do. Please use the form.';
    ctx.ignore(why);
    return askAgain(replyContext, 'unclear', why, event.ticket.confirms);
  }
  if (reading.choice !== null) {
    await countAnswer(ctx, request, replyContext, { from: person, ...reading, text, via: 'mail' });
    if (request.terms.receipt) tell(ctx, event, receiptText(replyContext, reading.choice));
    return;
  }
  ctx.entry.details.reason = reading.why;
  await receiveMail(ctx, person, text);
  if (ctx.item.request === request && request.status === 'open')
    askAbout(replyContext, reading, 'unclear', reading.why);
}

function rejectReply(ctx: EventContext, event: ReplyEvent, reason: string): void {
  ctx.ignore(reason);
  if (isPerson(ctx, event, event.mail.origin.from)) tell(ctx, event, `Your reply was not counted. ${reason}`);
}

/** Judges mail that bears a request's token. The checks are in the order in which the manual gives them. */
export async function reply(ctx: EventContext, event: ReplyEvent): Promise<void> {
  const { mail, ticket } = event;
  const { request, deleted } = ctx.item;
  const person = personOf(ctx, event);
  const wasExposed = noteExposure(ctx, event);
  if (mail.automatic) return ctx.ignore(describeAutomatic(mail.automatic));
  const { words, isOther } = readSubject(mail.words, mail.subject, ticket);
  ctx.entry.details.typed = words.typed;

  if (deleted) return rejectReply(ctx, event, describeRemoval(ctx.item));
  if (request?.id !== ticket.requestId) {
    return rejectReply(ctx, event, 'It answers a request that has since been closed, or replaced by a newer one.');
  }
  const eligibility = eligibilityOf(ctx, request, person);
  if (!eligibility.seat) {
    rejectReply(ctx, event, eligibility.reason);
    askThoseDue(ctx, request);
    return;
  }

  const replyContext = { ctx, event, request, ...eligibility, person, words };
  const notTheirs = whyNotTheirs(replyContext);
  if (notTheirs) {
    ctx.ignore(notTheirs);
    return wasExposed ? undefined : askAgain(replyContext, 'otherSender', notTheirs, false);
  }
  const { reading, learned } = readReply(words, request.terms.choices, ticket.earlier);
  const doubt = whyUntrusted(event, wasExposed, isOther);
  if (doubt) {
    ctx.ignore(`${doubt} A confirmation is needed.`);
    return askAbout(replyContext, reading, 'confirm', doubt);
  }

  ctx.actAs(actorFor(ctx.input.people, person));
  if (!mail.evidence.verified) ctx.note('The sender is taken as verified, since this reply confirms an earlier one.');
  const { choice } = reading;
  ctx.entry.details.reading = {
    choice,
    confirms: (choice !== null && choice === ticket.earlier?.choice) || undefined,
    learned: mail.evidence.verified && (learned?.signature.length || learned?.conditions.length) ? learned : undefined,
  };
  await actOn(replyContext, reading);
}

export function replyFailed(ctx: EventContext, event: ReplyEvent, { code, detail }: Problem): void {
  noteExposure(ctx, event);
  ctx.entry.details.typed = event.mail.words.typed;
  // The message of `fail()` is meant for the sender, but a script's error is not.
  const why = code === 'refused' ? detail : 'The workflow failed on it, and an administrator has been told.';
  if (!event.mail.automatic) tell(ctx, event, `Your reply has been kept, but was not counted. ${why}`);
}
