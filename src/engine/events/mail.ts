import type { ExposureEvent, FollowUpEvent, UndeliveredEvent } from '../../model/event.ts';
import { whereGone } from '../../model/item.ts';
import type { Automatic, MailFacts } from '../../model/message.ts';
import { Refusal } from '../../model/problem.ts';
import type { Ticket } from '../../model/request.ts';
import { ONLY_ACKNOWLEDGES, readChoice } from '../../replies/choice.ts';
import { askAgain } from '../requests/mailing.ts';
import { standingOf } from '../requests/standing.ts';
import type { Turn } from '../turn.ts';
import { receiveMail } from './receive.ts';

const AUTOMATIC_KINDS: Record<Automatic['kind'], string> = {
  bounce: 'a delivery report',
  autoReply: 'an automatic reply',
  receipt: 'a read receipt',
  reaction: 'a reaction',
  list: 'list mail',
  robot: 'written by a program',
};

export const describeAutomatic = ({ kind, sign }: Automatic): string => `It is ${AUTOMATIC_KINDS[kind]} (${sign}).`;

export function markExposed({ item: { request } }: Turn, { id, requestId }: Ticket): void {
  if (request?.id === requestId && !request.exposed.includes(id)) request.exposed.push(id);
}

/** Someone whose answer is awaited, and who gives it in reply to other mail, would believe that it had counted. */
function redirectAnswer(turn: Turn, person: string, { words }: MailFacts): void {
  const { request } = turn.item;
  if (!request || request.id === turn.situation.seed) return;
  const { seat } = standingOf(turn, request, person);
  if (!seat) return;
  const reading = readChoice(words, request.terms.choices);
  if (reading.choice === null && (reading.likely === null || reading.why === ONLY_ACKNOWLEDGES)) return;
  const reason = 'It replied to other mail about the item, and only a reply to the request can answer it.';
  turn.entry.details.reason = reason;
  askAgain({ turn, request, seat, person }, 'unclear', reason, false);
}

/** A program's mail may be the very thing that the item waits for, such as a corrected invoice. An echo never is. */
export async function followUp(turn: Turn, { mail, actor }: FollowUpEvent): Promise<void> {
  if (turn.item.deleted) throw new Refusal('not_found', whereGone(turn.item));
  const { automatic, importedBy } = mail;
  // Old mail is only filed: it must not change what a request covers, nor be answered.
  if (importedBy) return;
  if (automatic && automatic.kind !== 'robot' && automatic.kind !== 'list') {
    return turn.ignore(describeAutomatic(automatic));
  }
  turn.entry.details.typed = mail.words.typed;
  await receiveMail(turn, actor?.email ?? mail.origin.from, mail.words.text);
  if (actor && !automatic) redirectAnswer(turn, actor.email, mail);
}

export function undelivered(turn: Turn, { reason }: UndeliveredEvent): void {
  turn.ignore(reason);
}

export function expose(turn: Turn, { ticket }: ExposureEvent): void {
  markExposed(turn, ticket);
  turn.ignore(`The reply address of ${ticket.person} turned up in other mail, so a reply to it needs confirming.`);
}
