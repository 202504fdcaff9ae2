import type { Event } from '../../model/event.ts';
import { withFields } from '../../model/item.ts';
import type { Arrival, MailFacts, Restored } from '../../model/message.ts';
import type { Bodies } from '../../store/items/bodies.ts';
import { findImportedThread, mailStandings } from '../../store/archive/imports.ts';
import { whereNow } from '../../store/items/moves.ts';
import type { MailParts } from '../parts.ts';
import { MAX_REFERENCES } from './citations.ts';
import { creationOf, senderOf, threadOf, type Incoming } from './incoming.ts';

/** Within an archive anyone may have had a part in a thread. Other items are joined by the rule for all mail. */
async function importedThreadOf(parts: MailParts, incoming: Incoming, { startsItem, joins }: Restored) {
  const { db } = parts;
  const { read, folder } = incoming;
  if (joins) {
    const itemId = (await mailStandings(db, folder.name, [joins])).get(joins)?.itemId;
    return itemId && whereNow(db, itemId);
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
