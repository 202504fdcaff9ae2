import { Readable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { encodeWord, foldLines } from 'nodemailer/lib/mime-funcs';
import MimeNode from 'nodemailer/lib/mime-node';
import { encode, wrap } from 'nodemailer/lib/qp';
import { HOPS_HEADER, type Letter } from '../../model/letter.ts';
import { slicesOf } from '../../runtime/bytes.ts';

const MESSAGE_ID = /^<[!-;=?-~]{1,900}>$/;
const MAX_REFERENCES = 20;

/** A subject may hold anything but line breaks. */
export const oneLineSubject = (subject: string): string => subject.replace(/\r\n?|\n/g, ' ');

/**
 * nodemailer leaves ASCII as it is, but a reader decodes what looks like an encoded word (RFC 2047 §6.1) and loses odd
 * white space. Replies are checked against the subject, so such a one is encoded whole.
 */
export function subjectHeader(subject: string): Record<string, string> {
  const text = oneLineSubject(subject);
  return { Subject: /=\?|^\s|\s$|\s\s|\t/.test(text) ? encodeWord(text, 'B', 52) : text };
}

/** Marks mail as automatic (RFC 3834 §5), and asks Exchange for no automatic answers other than bounces (NDR). */
export function automaticHeaders(letter: Letter): Record<string, string> {
  if (letter.kind !== 'request' && letter.personal) return {};
  return {
    'Auto-Submitted': letter.respondsTo ? 'auto-replied' : 'auto-generated',
    'X-Auto-Response-Suppress': 'DR, RN, NRN, OOF, AutoReply',
    ...(letter.hops && { [HOPS_HEADER]: String(letter.hops) }),
  };
}

/**
 * RFC 5322 §3.6.4: the parent comes last. Strangers wrote some of these ids, so malformed ones are left out. A long
 * thread keeps its first and its latest (RFC 5537 §3.4.4).
 */
export function threadHeaders(earlier: string[], parent = ''): { inReplyTo?: string; references: string[] } {
  const ids = [...new Set(earlier.filter((id) => id !== parent)), parent].filter((id) => MESSAGE_ID.test(id));
  return {
    inReplyTo: MESSAGE_ID.test(parent) ? parent : undefined,
    references: ids.filter((_, index) => index === 0 || index > ids.length - MAX_REFERENCES),
  };
}

export interface OutgoingFile {
  filename: string;
  contentType: string;
  content: Buffer;
}

const MAX_NAME = 150;
const KEPT_ENDING = 30;

/** Makes the name and type of a file safe, since a stranger may have chosen them. The bytes are not changed. */
export const attachmentPart = ({ filename, contentType, content }: OutgoingFile): OutgoingFile => ({
  filename: safeFilename(filename),
  contentType: safeContentType(contentType),
  content,
});

/** Removes any path, characters that reorder a name to hide its extension, and what a client would decode. */
export function safeFilename(name: string): string {
  const safe = name.replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}/\\]|(?<==)\?/gu, '_').trim();
  if (/^\.*$/.test(safe)) return 'attachment';
  const short = `${safe.slice(0, MAX_NAME - KEPT_ENDING)}…${safe.slice(-KEPT_ENDING)}`;
  return (safe.length > MAX_NAME ? short : safe).toWellFormed();
}

/**
 * Keeps only the type (RFC 6838 §4.2) and its charset. A composite type may not be encoded (RFC 2045 §6.4), and clients
 * show it as part of the mail around it, so it is sent as plain bytes.
 */
function safeContentType(claimed: string): string {
  const type = /^\s*([\w!#$&^.+-]{1,127}\/[\w!#$&^.+-]{1,127})\s*(?:;|$)/.exec(claimed)?.[1]?.toLowerCase();
  if (!type || /^(multipart|message)\//.test(type)) return 'application/octet-stream';
  const charset = /; ?charset="?([\w.-]{1,40})/i.exec(claimed)?.[1];
  return charset ? `${type}; charset=${charset}` : type;
}

// nodemailer encodes the header fields, the text and the attachments, and only the joining of parts is done here. Its
// MailComposer builds a chain of streams for every part, which makes a short mail cost five times as much.

/** A MIME entity, from its own header fields on, in pieces. */
export type Entity = (string | Buffer)[];

const CRLF = '\r\n';
const LINE = 76;

/** Fields that are empty are left out. */
export function headerFields(fields: Record<string, string | undefined>): string {
  let head = '';
  for (const [name, value] of Object.entries(fields)) {
    if (!value) continue;
    const isPlain = name.length + value.length + 2 <= LINE && /^[ -~]+$/.test(value) && !value.includes('=?');
    head += isPlain ? `${name}: ${value}` : foldLines(`${name}: ${MimeNode.encodeHeaderValue(name, value)}`, LINE);
    head += CRLF;
  }
  return head;
}

export const textPart = (subtype: 'plain' | 'html', text: string): Entity => [
  `Content-Type: text/${subtype}; charset=utf-8${CRLF}Content-Transfer-Encoding: quoted-printable${CRLF}${CRLF}`,
  wrap(encode(text.replace(/\r\n?|\n/g, CRLF)), LINE),
];

/** Other work gets a turn after each chunk, since a large file takes a while to encode. */
export async function filePart(file: OutgoingFile): Promise<Entity> {
  const { filename, contentType, content } = attachmentPart(file);
  const node = new MimeNode('multipart/mixed').createChild(contentType, { filename });
  node.setHeader('Content-Transfer-Encoding', 'base64').setContent(Readable.from(slicesOf(content)));
  return Array.fromAsync(node.createReadStream(), (chunk: Buffer) => nextTurn(chunk));
}

/** Neither quoted-printable nor base64 can hold "=_", so no content can pose as a boundary (RFC 2045 §6.7). */
export function multipart(subtype: 'mixed' | 'alternative', unique: string, parts: Entity[]): Entity {
  if (parts.length === 1) return parts.flat();
  const boundary = `=_${subtype[0]}${unique}`;
  const inner = parts.flatMap((part) => [`${CRLF}--${boundary}${CRLF}`, ...part]);
  return [
    `Content-Type: multipart/${subtype}; boundary="${boundary}"${CRLF}`,
    ...inner,
    `${CRLF}--${boundary}--${CRLF}`,
  ];
}

/** A message ends with a line break (RFC 5321 §4.1.1.4). */
export function messageBytes(head: string, body: Entity): Buffer {
  const last = body.at(-1);
  const pieces = [head, ...body, typeof last === 'string' && !last.endsWith(CRLF) ? CRLF : ''];
  if (pieces.every((piece) => typeof piece === 'string')) return Buffer.from(pieces.join(''));
  return Buffer.concat(pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : piece)));
}
