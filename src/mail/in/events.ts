import type { CreateEvent, Event } from '../../model/event.ts';
import type { Folder } from '../../model/folder.ts';
import { withFields } from '../../model/attachment.ts';
import type { Arrival, MailFacts, ArchivedFacts } from '../../model/message.ts';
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
import { citing, mailCited, MAX_REFERENCES, threadIdsIn, type Citation } from './citations.ts';
import type { ReadMail } from './read.ts';
import type { RoutingDeps } from './routing.ts';
import { wordsOf } from './signatures.ts';

/** A parsed message that is to become an event. */
interface Incoming {
  stored: InboxMail;
  read: ReadMail;
  folder: Folder;
  /** The outgoing mail that it cites, and maybe more. */
  outgoing: Map<string, OutboxMessage>;
}

async function factsOf(deps: RoutingDeps, incoming: Incoming, bodies: Bodies): Promise<MailFacts> {
  const { stored, read, folder, outgoing } = incoming;
  const { domain, tokens } = deps;
  const { from, fromName, sender, to, cc, bcc, date, messageId, subject, typed, automatic, evidence, hops } = read;
  const addresses = typed.passages.length > 0 ? (await senderOf(deps, read)).addresses : [];
  const words = await wordsOf(deps, typed, { name: fromName, address: from }, addresses);
  const others = [...to, ...cc].filter((address) => !isAddressOf(folder, domain, address));
  // Readers can download the files, so a real token in them is masked. Otherwise they are left exactly as they came.
  const holdToken = mailCited(outgoing, read.cited.inAttachments).length > 0;
  const contents = read.attachments.map(({ content }) => asBuffer(content));
  const files = holdToken ? await Promise.all(contents.map((file) => tokens.maskFile(file))) : contents;
  const attachments = read.attachments.map(({ filename, contentType, content }, index) => {
    const hash = bodies.add(files[index] as Buffer);
    return { filename, contentType, size: content.length, hash };
  });
  const origin = {
    from,
    fromName,
    sender,
    replyTo: read.replyTo,
    to,
    cc,
    bcc,
    date,
    messageId,
    rawHash: stored.rawHash,
  };
  const addressed = others.length < to.length + cc.length;
  return { origin, subject, words, attachments, automatic, evidence, addressed, others, hops };
}

/** The sender, with all their addresses. They are an actor only if verified. */
async function senderOf({ registry }: RoutingDeps, { from, evidence }: ReadMail) {
  if (from === null) return { addresses: [], actor: null };
  const user = (await registry.user(from)) ?? { email: from, aliases: [], roles: [], active: true };
  const actor: Actor | null = evidence.verified && user.active ? actorOf(user, { kind: 'mail' }) : null;
  return { addresses: addressesOf(user), actor };
}

async function threadOf({ db }: RoutingDeps, { read, folder }: Incoming, sender: string[]) {
  const all = [...read.references, ...read.inReplyTo];
  return all.length && sender.length ? findThread(db, folder.name, threadIdsIn(all), sender) : undefined;
}

function creationOf({ read, folder }: Incoming, mail: MailFacts, bodies: Bodies): CreateEvent {
  const { subject, text, html } = read;
  const hashes = { textHash: bodies.addText(text), htmlHash: bodies.addText(html) };
  const content = { subject, text, ...hashes, fields: {}, attachments: mail.attachments };
  return { type: 'create', itemId: newId(), folder: folder.name, actor: null, content, mail };
}

/** Imported mail joins an imported thread whoever sent it. It joins other items by the same rule as live mail. */
async function importedThreadOf(deps: RoutingDeps, incoming: Incoming, { startsItem, joins }: ArchivedFacts) {
  const { db } = deps;
  const { read, folder } = incoming;
  if (joins) {
    const itemId = (await importedMailStatuses(db, folder.name, [joins])).get(joins)?.itemId;
    return itemId && followMoves(db, itemId);
  }
  const cited = [...read.references, ...read.inReplyTo].slice(-MAX_REFERENCES);
  if (startsItem || cited.length === 0) return undefined;
  const imported = await findImportedThread(db, folder.name, cited);
  return imported ?? threadOf(deps, incoming, (await senderOf(deps, read)).addresses);
}

/** Anyone could have written an imported file, so it is only ever filed: it has no actor, and no token in it counts. */
async function importedEvent(
  deps: RoutingDeps,
  incoming: Incoming,
  { by, quiet, restored = {} }: Extract<Arrival, { via: 'import' }>,
  facts: MailFacts,
  bodies: Bodies,
): Promise<Event> {
  const mail = { ...facts, importedBy: by };
  const itemId = await importedThreadOf(deps, incoming, restored);
  if (itemId) return { type: 'followUp', itemId, actor: null, mail };
  const event = creationOf(incoming, mail, bodies);
  const { fields = {}, attachmentFields = [] } = restored;
  const attachments = mail.attachments.map((file, index) => withFields(file, attachmentFields[index] ?? {}));
  return { ...event, content: { ...event.content, fields, attachments }, quiet };
}

export interface MailEvents {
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
  // Mail that was queued through the API has no folder, so its bounces may arrive in any.
  const isOurs = (sent: OutboxMessage) =>
    (sent.queuedBy !== null && automatic?.kind === 'bounce') || (sent.folder ?? 'postmaster') === folder.name;
  const ours = (citations: Citation[]) => mailCited(outgoing, citations).filter(isOurs);
  // A bounce may name what it returns nowhere but in its text.
  const returned = automatic?.kind === 'bounce' ? [...cited.inAttachments, ...cited.inText] : [];
  const direct = ours([...citing(stored.envelope.ticketIds, true), ...cited.directly, ...returned]);
  return direct.length ? direct : ours(cited.earlier).slice(0, 1);
}

/** Events for the tokens that the message shows to others. The engine itself judges the token that it replies to. */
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

/** Finds whether a message is a bounce, a reply, a follow-up or a new item. The engine then judges it. */
export async function eventsFor(deps: RoutingDeps, incoming: Incoming): Promise<MailEvents> {
  const { read, stored } = incoming;
  const bodies = new Bodies();
  const mail = await factsOf(deps, incoming, bodies);
  const { arrival } = stored.envelope;
  if (arrival.via === 'import') {
    return { events: [{ event: await importedEvent(deps, incoming, arrival, mail, bodies), bodies }] };
  }
  const { addresses, actor } = await senderOf(deps, read);
  const answered = answeredBy(incoming);
  const [ticket, ...moreTickets] = answered.flatMap((sent) => ticketOf(sent) ?? []);
  const failures = read.report?.failures ?? [];
  // Mail that has yet to go cannot have bounced, and a report that says so must not stop it.
  const bounced = failures.length && answered[0]?.attempts.length ? answered[0] : undefined;

  async function mainEvent(): Promise<Event> {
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
    const itemId = (noticed && (await followMoves(deps.db, noticed))) || (await threadOf(deps, incoming, addresses));
    if (itemId) return { type: 'followUp', itemId, actor, mail };

    // A bounce of a digest, a set or a refusal is no submission, and may quote what this folder's readers must not see.
    const [first] = answered;
    const isReturned = bounced ?? (mail.automatic && first && (first.extras?.isDigest || 'refuses' in first.letter));
    return { ...creationOf(incoming, mail, bodies), actor, ...(isReturned && { folder: 'postmaster' }) };
  }

  const event = await mainEvent();
  return {
    events: [{ event, bodies }, ...exposures(incoming, event, mail, addresses)],
    bounced,
    answered: answered[0],
  };
}
