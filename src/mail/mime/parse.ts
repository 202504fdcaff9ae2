import { storableText } from '../../model/json.ts';
import type { Automatic } from '../../model/message.ts';
import { slicesOf } from '../../runtime/bytes.ts';
import { detectAutomatic } from './automatic.ts';
import { readContent, type AttachedFile, type MimeContent } from './content.ts';
import { addressesIn, authorOf, messageIdsIn, replyToOf, threadFieldsOf } from './fields.ts';
import { Head, isWellFormed } from './head.ts';
import { bytesOf, decodeWords, encodingOf, sizeOf, splitParts, withDescendants, type Part } from './parts.ts';
import { isEnveloped, unwrapSigned } from './smime.ts';

/** The reasons why part of a message may not have been read. None of them quotes the message. */
export const FLAWS = {
  unreadable: 'The message could not be read in the time and memory allowed, so only its main headers were.',
  noHeaders: 'The message has no headers.',
  brokenHeaders: 'The headers have a line that is no header field.',
  longHeaders: 'The headers are too long to be read.',
  tooIntricate: 'The message has more than 1,000 parts, or a part with headers too long to be read.',
  noParts: 'The message announces parts that it does not have.',
  cutOff: 'The message, or a group of its parts, ends too early.',
  fragment: 'The message is only a fragment of a larger one.',
  unknownEncoding: 'A part has a transfer encoding that is not known.',
  corrupt: 'A part is corrupt: its base64 is not valid.',
  encrypted: 'A part is encrypted.',
  longText: 'The text is too long to be read, and was kept as an attachment.',
};

/** RFC 2045 §6.1, with the spellings of "none" that are in use. */
const KNOWN_ENCODING = /^(?:base64|quoted-printable|[78][- ]?bits?|binary|none|)$/;
/** RFC 9580 §6.2. */
const PGP_MESSAGE = /^-----BEGIN PGP MESSAGE-----/m;

function flawInHead({ fields, complete }: Head): string | undefined {
  if (!complete) return FLAWS.longHeaders;
  const sound = fields.filter(isWellFormed);
  if (sound.length === 0) return FLAWS.noHeaders;
  // Where the empty line is missing, the first words of the text are lost among the headers.
  return sound.length < fields.length ? FLAWS.brokenHeaders : undefined;
}

/** Padding may be missing, but a single digit at the end cannot encode a byte. */
function isValidBase64({ chunks }: Part): boolean {
  let digits = 0;
  for (const slice of chunks.flatMap((chunk) => [...slicesOf(chunk)])) {
    const text = slice.toString('latin1').replace(/[\r\n \t]+/g, '');
    if (/[^A-Za-z0-9+/=]/.test(text)) return false;
    const padding = text.lastIndexOf('=');
    digits = padding < 0 ? digits + text.length : text.length - padding - 1;
  }
  return digits % 4 !== 1;
}

function flawInPart(part: Part): string | undefined {
  const { node, type, children, closedAt } = part;
  if (type === 'multipart/encrypted' || isEnveloped(part)) return FLAWS.encrypted;
  if (node.multipart) return children.length === 0 ? FLAWS.noParts : closedAt ? undefined : FLAWS.cutOff;
  if (type === 'message/partial') return FLAWS.fragment;
  if (!KNOWN_ENCODING.test(encodingOf(part)) && sizeOf(part) > 0) return FLAWS.unknownEncoding;
  return encodingOf(part) === 'base64' && !isValidBase64(part) ? FLAWS.corrupt : undefined;
}

/** An enclosed message is an attachment, so its flaws do not count against this one. */
function flawsIn(head: Head, parts: Part[], text: { text: string | null; isTooLong: boolean }): string[] {
  const found = parts[0]?.isAbandoned ? [FLAWS.tooIntricate] : parts.map(flawInPart);
  if (text.isTooLong) found.push(FLAWS.longText);
  if (PGP_MESSAGE.test(text.text ?? '')) found.push(FLAWS.encrypted);
  return [...new Set([flawInHead(head), ...found])].filter((flaw) => flaw !== undefined);
}

/** A delivery report (RFC 3464) or a read receipt (RFC 8098). */
interface DeliveryReport {
  /** The Message-IDs of the mail that is reported on. */
  messageIds: string[];
  /** Only recipients with `Action: failed`, since a delay is no failure. */
  failures: { recipient: string | null; reason: string }[];
}

// The `global` types are those of RFC 6533.
const STATUS = /^message\/(?:global-)?(?:delivery-status|disposition-notification)$/;
const RETURNED = /^(?:message\/(?:rfc822|global)|text\/rfc822)(?:-headers)?$/;

const MAX_STATUS_BYTES = 256 * 1024;
const MAX_REASON_LENGTH = 1000;

async function readReport(head: Head, parts: Part[], automatic: Automatic | null): Promise<DeliveryReport | null> {
  // Some servers write the status fields into the text of a bounce, or break the MIME around them.
  const text = automatic?.kind === 'bounce' ? parts.find(({ children }) => children.length === 0) : undefined;
  const status = automatic && (parts.find(({ type }) => STATUS.test(type)) ?? text);
  if (!status) return null;
  const blocks = blocksOf(await bytesOf(status));
  if (status === text && !blocks.some((block) => block.has('action'))) return null;

  const returned = parts.find(({ type }) => RETURNED.test(type));
  const returnedHead = returned ? new Head(await bytesOf(returned)) : blocks.find((block) => block.has('message-id'));
  const named = [returnedHead?.get('message-id'), ...blocks.map((block) => block.get('original-message-id'))];
  const ids = [...new Set(named.flatMap((value) => messageIdsIn(value)))];
  return {
    // References is not used, since it names earlier mail of the thread too.
    messageIds: ids.length > 0 ? ids : messageIdsIn(head.get('in-reply-to')),
    failures: blocks.filter((block) => /^failed\b/i.test(block.get('action') ?? '')).map(failureOf),
  };
}

/** A report has one block of fields for the message, then one for each recipient (RFC 3464 §2.1). */
const blocksOf = (status: Buffer): Head[] =>
  status
    .toString('latin1', 0, MAX_STATUS_BYTES)
    .split(/\n\r?\n/)
    .map((block) => block.trim())
    .filter(Boolean)
    .map((block) => new Head(Buffer.from(block, 'latin1')));

function failureOf(block: Head): DeliveryReport['failures'][number] {
  // The original recipient is the address that we wrote to, before any forwarding.
  const [recipient = null] = ['original-recipient', 'final-recipient'].flatMap((name) =>
    addressesIn(withoutType(block.get(name))),
  );
  const reason = withoutType(block.get('diagnostic-code')) || block.get('status') || 'no reason given';
  return { recipient, reason: storableText(reason.replace(/\s+/g, ' ').slice(0, MAX_REASON_LENGTH)) };
}

/** Removes the type from `rfc822; ann@example.com` or `smtp; 550 …` (RFC 3464 §2.1.2). */
const withoutType = (value = ''): string => value.replace(/^[\w-]+\s*;\s*/, '');

/** Addresses are valid and in normal form, and every string can be stored. */
export interface ParsedMessage {
  /** Null unless there is exactly one From header, with exactly one address, and at most one other Sender. */
  from: string | null;
  fromName: string | null;
  sender?: string;
  replyTo?: string;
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
  /** The message's own body, without anything attached or enclosed. Each form is either complete or null. */
  text: string | null;
  html: string | null;
  attachments: AttachedFile[];
  automatic: Automatic | null;
  /** Only automatic mail has one. */
  report: DeliveryReport | null;
  /** Why part of the message may not have been read. */
  flaws: string[];
}

const NO_CONTENT: MimeContent = { text: null, html: null, attachments: [], isTooLong: false };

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
  const author = authorOf(head);
  const message = {
    ...author,
    replyTo: replyToOf(head, author.from),
    to: addressesIn(head.authored('to')),
    cc: addressesIn(head.authored('cc')),
    bcc: addressesIn(head.authored('bcc')),
    ...threadFieldsOf(head),
    subject: storableText(await decodeWords(head.get('subject') ?? '')),
    ...content,
    flaws: flawsIn(head, parts, { text: content.text, isTooLong }),
  };
  const automatic = detectAutomatic({ ...message, head, envelopeFrom, types: parts.map(({ type }) => type) });
  return { ...message, automatic, report: await readReport(head, parts, automatic) };
}
