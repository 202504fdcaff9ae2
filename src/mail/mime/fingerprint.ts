import { createHash } from 'node:crypto';
import { slicesOf } from '../../runtime/bytes.ts';
import { Head, isWellFormed } from './head.ts';

/** The fields that the author's software writes (RFC 5322 §3.6, RFC 2045). Servers on the way add others. */
const AUTHORED = /^(?:message-id|date|from|reply-to|to|cc|subject|in-reply-to|references|content-type)$/;

const TRACE = [
  /^(?:(?:x-)?received|return-path|delivered-to|envelope-to|delivery-date|authentication-results|dkim-signature|arc-)/,
  /^x-(?:original-to|envelope-|r?spam|virus|ms-|microsoft-|forefront-|gm-|google-)/,
];

/** With no Message-ID, any field may be all that tells two messages apart, and a duplicate is better than lost mail. */
function identifyingLines(head: Head): string[] {
  const isIdentified = Boolean(head.get('message-id')) && head.fields.every(isWellFormed);
  const identifies = (name: string) => (isIdentified ? AUTHORED.test(name) : !TRACE.some((trace) => trace.test(name)));
  return head.fields.flatMap((field) => {
    const { name, line } = field;
    // Where the empty line is missing, this is the text of the message.
    if (!isWellFormed(field)) return line;
    return identifies(name) ? name + line.slice(line.indexOf(':')) : [];
  });
}

/** A hash that is the same for one message delivered twice, by whatever route and with whichever line ends. */
export function fingerprint(raw: Buffer): string {
  const head = new Head(raw);
  const lines = identifyingLines(head).map((line) => `${line.replace(/[ \t\r\n]+/g, ' ')}\n`);
  const hash = createHash('sha256').update(`${lines.sort().join('')}\n`);
  const body = withoutLastLineBreaks(raw.subarray(head.bodyStart));
  for (const slice of slicesOf(body)) hash.update(withoutReturns(slice));
  return hash.digest('hex');
}

function withoutLastLineBreaks(body: Buffer): Buffer {
  let end = body.length;
  while (body[end - 1] === 0x0a || body[end - 1] === 0x0d) end--;
  return body.subarray(0, end);
}

/** This is a plain loop, since a search and replace is slow on a body of nothing but line breaks. */
function withoutReturns(bytes: Buffer): Buffer {
  const kept = Buffer.allocUnsafe(bytes.length);
  let length = 0;
  for (let i = 0; i < bytes.length; i++) {
    const byte = bytes[i] ?? 0;
    if (byte !== 0x0d) kept[length++] = byte;
  }
  return kept.subarray(0, length);
}
