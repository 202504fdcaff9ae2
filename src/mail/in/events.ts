import type { CreateEvent, Event } from '../../model/event.ts';
import type { Folder } from '../../model/folder.ts';
import { withFields } from '../../model/item.ts';
import type { Arrival, MailFacts, Restored } from '../../model/message.ts';
import type { Ticket } from '../../model/request.ts';
import { actorOf, addressesOf, type Actor } from '../../model/user.ts';
import { asBuffer } from '../../runtime/bytes.ts';
import { newId } from '../../runtime/crypto.ts';
import type { Submitted } from '../../sinks/submission.ts';
import { findImportedThread, importedMailStatuses } from '../../store/archive.ts';
import { Bodies } from '../../store/bodies.ts';
import type { InboxMail } from '../../store/inbox/inbox.ts';
import { findThread, followMoves } from '../../store/inbox/threads.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import { isAddressOf } from '../addresses.ts';
import type { MailParts } from '../parts.ts';
import { citing, mailCited, MAX_REFERENCES, threadIdsIn, type Citation } from './citations.ts';
import type { ReadMail } from './read.ts';
import { wordsOf } from './signatures.ts';

/** A message whose place is to be found. */
export interface Incoming {
  stored: InboxMail;
  read: ReadMail;
  folder: Folder;
  /** The outgoing mail that it cites, and maybe more. */
  outgoing: Map<string, OutboxMessage>;
}

export async function factsOf(
  parts: MailParts,
  { stored, read, folder, outgoing }: Incoming,
  bodies: Bodies,
): Promise<MailFacts> {
  const { domain, tokens } = parts;
  const { from, fromName, sender, to, cc, bcc, date, messageId, subject, typed, automatic, evidence, hops } = read;
  const addresses = typed.passages.length > 0 ? (await senderOf(parts, read)).addresses : [];
  const words = await wordsOf(parts, typed, { name: fromName, address: from }, addresses);
  const others = [...to, ...cc].filter((address) => !isAddressOf(folder, domain, address));
  // Files can be downloaded. They are left exactly as they came unless a real token is among them.
  const holdToken = mailCited(outgoing, read.cited.inAttachments).length > 0;
  const files = await Promise.all(
    read.attachments.map(({ content }) => (holdToken ? tokens.maskFile(asBuffer(content)) : asBuffer(content))),
  );
  const attachments = read.attachments.map(({ filename, contentType, content }, index) => {
    const hash = bodies.add(files[index] as Buffer);
    return { filename, contentType, size: content.length, hash };
  });
  const origin = { from, fromName, sender, to, cc, bcc, date, messageId, rawHash: stored.rawHash };
  const addressed = others.length < to.length + cc.length;
  return { origin, subject, words, attachments, automatic, evidence, addressed, others, hops };
}

/** The sender, with all their addresses. They are an actor only if verified. */
export async function senderOf({ registry }: MailParts, { from, evidence }: ReadMail) {
  if (from === null) return { addresses: [], actor: null };
  const user = (await registry.user(from)) ?? { email: from, aliases: [], roles: [], active: true };
  const actor: Actor | null = evidence.verified && user.active ? actorOf(user, { kind: 'mail' }) : null;
  return { addresses: addressesOf(user), actor };
}

export async function threadOf({ db }: MailParts, { read, folder }: Incoming, sender: string[]) {
  const all = [...read.references, ...read.inReplyTo];
  return all.length && sender.length ? findThread(db, folder.name, threadIdsIn(all), sender) : undefined;
}

export function creationOf(
  { read: { subject, text, html }, folder }: Incoming,
  mail: MailFacts,
  bodies: Bodies,
): CreateEvent {
  const hashes = { textHash: bodies.addText(text), htmlHash: bodies.addText(html) };
  const content = { subject, text, ...hashes, fields: {}, attachments: mail.attachments };
  return { type: 'create', itemId: newId(), folder: folder.name, actor: null, content, mail };
}

/** Within an archive anyone may have had a part in a thread. Other items are joined by the rule for all mail. */
async function importedThreadOf(parts: MailParts, incoming: Incoming, { startsItem, joins }: Restored) {
  const { db } = parts;
  const { read, folder } = incoming;
  if (joins) {
    const itemId = (await importedMailStatuses(db, folder.name, [joins])).get(joins)?.itemId;
    return itemId && followMoves(db, itemId);
  }
  const cited = [...read.references, ...read.inReplyTo].slice(-MAX_REFERENCES);
  if (startsItem || cited.length === 0) return undefined;
  const imported = await findImportedThread(db, folder.name, cited);
  return imported ?? threadOf(parts, incoming, (await senderOf(parts, read)).addresses);
}

/** Anyone could have written a file, so whatever it bears, it is only ever filed: it has no actor, and no token counts. */
export async function importedEvent(
  parts: MailParts,
  incoming: Incoming,
  { by, quiet, restored = {} }: Extract<Arrival, { via: 'import' }>,
  facts: MailFacts,
  bodies: Bodies,
): Promise<Event> {
  const mail = { ...facts, importedBy: by };
  const itemId = await importedThreadOf(parts, incoming, restored);
  if (itemId) return { type: 'followUp', itemId, actor: null, mail };
  const event = creationOf(incoming, mail, bodies);
  const { fields = {}, attachmentFields = [] } = restored;
  const attachments = mail.attachments.map((file, index) => withFields(file, attachmentFields[index] ?? {}));
  return { ...event, content: { ...event.content, fields, attachments }, quiet };
}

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
    const itemId = (noticed && (await followMoves(parts.db, noticed))) || (await threadOf(parts, incoming, addresses));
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
