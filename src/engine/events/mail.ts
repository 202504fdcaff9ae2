import type { ExposureEvent, FollowUpEvent, UndeliveredEvent } from '../../model/event.ts';
import type { Automatic } from '../../model/message.ts';
import { Refusal } from '../../model/problem.ts';
import type { Ticket } from '../../model/request.ts';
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

/** A program's mail may be the very thing that the item waits for, such as a corrected invoice. An echo never is. */
export async function followUp(turn: Turn, { mail, actor }: FollowUpEvent): Promise<void> {
  if (turn.item.deleted) throw new Refusal('not_found', 'The item has been deleted.');
  const { automatic } = mail;
  if (automatic && automatic.kind !== 'robot' && automatic.kind !== 'list') {
    return turn.ignore(describeAutomatic(automatic));
  }
  await receiveMail(turn, actor?.email ?? mail.origin.from, mail.words.text);
}

export function undelivered(turn: Turn, { reason }: UndeliveredEvent): void {
  turn.ignore(reason);
}

export function expose(turn: Turn, { ticket }: ExposureEvent): void {
  markExposed(turn, ticket);
  turn.ignore(`The reply address of ${ticket.person} turned up in other mail, so a reply to it needs confirming.`);
}
