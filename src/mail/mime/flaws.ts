import { slicesOf } from '../../runtime/bytes.ts';
import { isWellFormed, type Head } from './head.ts';
import { encodingOf, sizeOf, type Part } from './parts.ts';
import { isEnveloped } from './smime.ts';

/** Why a message cannot be taken as read whole. None quotes the message. */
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

/** Padding may be missing, but one digit alone holds no byte. */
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

/** An enclosed message is a file, and its flaws are its own. */
export function flawsIn(head: Head, parts: Part[], text: { text: string | null; isTooLong: boolean }): string[] {
  const found = parts[0]?.isAbandoned ? [FLAWS.tooIntricate] : parts.map(flawInPart);
  if (text.isTooLong) found.push(FLAWS.longText);
  if (PGP_MESSAGE.test(text.text ?? '')) found.push(FLAWS.encrypted);
  return [...new Set([flawInHead(head), ...found])].filter((flaw) => flaw !== undefined);
}
