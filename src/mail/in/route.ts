import type { Event } from '../../model/event.ts';
import type { MailFacts } from '../../model/message.ts';
import type { Ticket } from '../../model/request.ts';
import type { Submitted } from '../../sinks/submission.ts';
import { Bodies } from '../../store/items/bodies.ts';
import type { InboxMail } from '../../store/inbox/inbox.ts';
import { whereNow } from '../../store/items/moves.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import type { MailParts } from '../parts.ts';
import { citing, mailCited, type Citation } from './citations.ts';
import { importedEvent } from './imported.ts';
import { creationOf, factsOf, senderOf, threadOf, type Incoming } from './incoming.ts';
import type { ReadMail } from './read.ts';

export interface Route {
  /** The event for the message itself comes first. */
  events: [Submitted, ...Submitted[]];
  /** The outgoing mail that it reports as undeliverable. */
  bounced?: OutboxMessage;
  /** The outgoing mail that it most likely answers. */
  answered?: OutboxMessage;
}

export const citationsOf = ({ envelope }: InboxMail, { cited }: ReadMail): Citation[] => [
  ...citing(envelope.ticketIds, true),
  ...Object.values(cited).flat(),
];

const encloses = ({ cited }: ReadMail, ticket: Ticket) => cited.inAttachments.some(({ id }) => id === ticket.id);

function ticketOf({ id, itemId, letter }: OutboxMessage): Ticket | undefined {
  if (letter.kind !== 'request' || !itemId) return undefined;
  const { requestId, to, subject, confirms, earlier } = letter;
  return { id, itemId, requestId, person: to[0], subject, confirms, earlier };
}

/** The mail from this folder that the message answers. The first is the likeliest. */
function answeredBy({ stored, read: { cited, automatic }, folder, outgoing }: Incoming): OutboxMessage[] {
  // Mail that was handed to the outbox has no folder, so its bounces may land in any.
  const isOurs = (sent: OutboxMessage) =>
    (sent.queuedBy !== null && automatic?.kind === 'bounce') || (sent.folder ?? 'postmaster') === folder.name;
  const ours = (citations: Citation[]) => mailCited(outgoing, citations).filter(isOurs);
  // A bounce may name what it returns nowhere but in its text.
  const returned = automatic?.kind === 'bounce' ? [...cited.inAttachments, ...cited.inText] : [];
  const direct = ours([...citing(stored.envelope.ticketIds, true), ...cited.directly, ...returned]);
  return direct.length ? direct : ours(cited.earlier).slice(0, 1);
}

/** Tokens that the message shows to others, apart from the one that it replies to, which the engine judges. */
function exposures({ stored, read, outgoing }: Incoming, event: Event, mail: MailFacts, sender: string[]): Submitted[] {
  const isPrivate = (ticket: Ticket) =>
    event.type !== 'create' &&
    !encloses(read, ticket) &&
    (mail.automatic?.kind === 'bounce' || (sender.includes(ticket.person) && mail.others.length === 0));
  return [...new Set(mailCited(outgoing, citationsOf(stored, read)))]
    .flatMap((sent) => ticketOf(sent) ?? [])
    .filter((ticket) => !(event.type === 'reply' && event.ticket.id === ticket.id) && !isPrivate(ticket))
    .map((ticket) => ({ event: { type: 'exposure', itemId: ticket.itemId, ticket } }));
}

/** Finds what a message is: a bounce, a reply to a request, more of a thread, or a new item. It judges nothing. */
export async function route(parts: MailParts, incoming: Incoming): Promise<Route> {
  const { read, stored } = incoming;
  const bodies = new Bodies();
  const mail = await factsOf(parts, incoming, bodies);
  const { arrival } = stored.envelope;
  if (arrival.via === 'import') {
    return { events: [{ event: await importedEvent(parts, incoming, arrival, mail, bodies), bodies }] };
  }
  const { addresses, actor } = await senderOf(parts, read);
  const answered = answeredBy(incoming);
  const [ticket, ...moreTickets] = answered.flatMap((sent) => ticketOf(sent) ?? []);
  const failures = read.report?.failures ?? [];
  // Mail that has yet to go cannot have bounced, and a report that says so must not stop it.
  const bounced = failures.length && answered[0]?.attempts.length ? answered[0] : undefined;

  async function eventFor(): Promise<Event> {
    if (bounced?.itemId) {
      const reasons = failures.map(
        ({ recipient, reason }) => `${recipient ?? bounced.letter.to.join(', ')}: ${reason}`,
      );
      return { type: 'undelivered', itemId: bounced.itemId, mail, reason: `Mail bounced. ${reasons.join('; ')}` };
    }
    if (ticket) {
      const crossed = moreTickets.some((other) => other.requestId !== ticket.requestId);
      const enclosesToken = encloses(read, ticket);
      return { type: 'reply', itemId: ticket.itemId, actor, mail, ticket, crossed, enclosesToken };
    }
    const noticed = answered[0]?.itemId;
    const itemId = (noticed && (await whereNow(parts.db, noticed))) || (await threadOf(parts, incoming, addresses));
    if (itemId) return { type: 'followUp', itemId, actor, mail };

    // What comes back of a digest, a set or a refusal may quote what this folder's readers must not see, and is no
    // submission.
    const [first] = answered;
    const isReturned = bounced ?? (mail.automatic && first && (first.extras?.isDigest || 'refuses' in first.letter));
    return { ...creationOf(incoming, mail, bodies), actor, ...(isReturned && { folder: 'postmaster' }) };
  }

  const event = await eventFor();
  return {
    events: [{ event, bodies }, ...exposures(incoming, event, mail, addresses)],
    bounced,
    answered: answered[0],
  };
}
