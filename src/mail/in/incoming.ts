import type { CreateEvent } from '../../model/event.ts';
import type { Folder } from '../../model/folder.ts';
import type { MailFacts } from '../../model/message.ts';
import { actorOf, addressesOf, type Actor } from '../../model/user.ts';
import { asBuffer } from '../../runtime/bytes.ts';
import { newId } from '../../runtime/crypto.ts';
import type { Bodies } from '../../store/items/bodies.ts';
import type { InboxMail } from '../../store/inbox/inbox.ts';
import type { OutboxMessage } from '../../store/outbox/outbox.ts';
import { findThread } from '../../store/inbox/threads.ts';
import { isAddressOf } from '../addresses.ts';
import type { MailParts } from '../parts.ts';
import { mailCited, threadIdsIn } from './citations.ts';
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
  const asSent = read.attachments.map(({ content }) => asBuffer(content));
  const files = holdToken ? await tokens.maskFiles(asSent) : asSent;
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
