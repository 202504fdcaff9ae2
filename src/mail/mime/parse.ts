import { storableText } from '../../model/json.ts';
import type { Automatic } from '../../model/message.ts';
import { detectAutomatic } from './automatic.ts';
import { readContent, type AttachedFile, type Content } from './content.ts';
import { addressesIn, authorOf, dateIn, messageIdsIn } from './fields.ts';
import { flawsIn } from './flaws.ts';
import { Head } from './head.ts';
import { decodeWords, splitParts, withDescendants } from './parts.ts';
import { readReport, type Report } from './report.ts';
import { unwrapSigned } from './smime.ts';

/** Addresses are valid and in normal form, and every string can be stored. */
export interface ParsedMessage {
  /** Null unless there is exactly one From header, with exactly one address, and at most one other Sender. */
  from: string | null;
  fromName: string | null;
  sender?: string;
  to: string[];
  cc: string[];
  bcc: string[];
  /** In ISO 8601. */
  date: string | null;
  /** In angle brackets, like the ids below. */
  messageId: string | null;
  inReplyTo: string[];
  references: string[];
  subject: string;
  /** The message's own body, and nothing that is attached or enclosed. Either form is whole, or null. */
  text: string | null;
  html: string | null;
  attachments: AttachedFile[];
  automatic: Automatic | null;
  /** Only automatic mail has one. */
  report: Report | null;
  /** Why it cannot be taken as read whole. */
  flaws: string[];
}

const NO_CONTENT: Content = { text: null, html: null, attachments: [], isTooLong: false };

/** Reads what it can of any bytes. `envelopeFrom` is '' for the null sender, and null where it is not known. */
export async function parseMessage(
  raw: Buffer,
  envelopeFrom: string | null,
  head = new Head(raw),
): Promise<ParsedMessage> {
  const outer = await splitParts(raw);
  const root = outer && (await unwrapSigned(outer));
  const parts = root ? withDescendants(root) : [];
  const { isTooLong, ...content } = root ? await readContent(root) : NO_CONTENT;
  const message = {
    ...authorOf(head),
    to: addressesIn(head.authored('to')),
    cc: addressesIn(head.authored('cc')),
    bcc: addressesIn(head.authored('bcc')),
    date: dateIn(head.get('date')),
    messageId: messageIdsIn(head.get('message-id'))[0] ?? null,
    inReplyTo: messageIdsIn(head.get('in-reply-to')),
    references: messageIdsIn(head.get('references')),
    subject: storableText(await decodeWords(head.get('subject') ?? '')),
    ...content,
    flaws: flawsIn(head, parts, { text: content.text, isTooLong }),
  };
  const automatic = detectAutomatic({ ...message, head, envelopeFrom, types: parts.map(({ type }) => type) });
  return { ...message, automatic, report: await readReport(head, parts, automatic) };
}
