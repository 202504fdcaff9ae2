import { setImmediate as nextTurn } from 'node:timers/promises';
import { foldLines } from 'nodemailer/lib/mime-funcs';
import MimeNode from 'nodemailer/lib/mime-node';
import { encode, wrap } from 'nodemailer/lib/qp';
import { attachmentPart, type File } from '../out/compose/attachments.ts';

// The encodings are nodemailer's. Its composer is not used: it builds a chain of streams for every part, which costs
// several times as much as all else in a short mail.

/** A MIME entity, from its own header fields on, in pieces. */
export type Part = (string | Buffer)[];

const CRLF = '\r\n';
const LINE = 76;
/** Whole lines of base64, and about a millisecond's work. */
const SLICE_BYTES = 57 * 4096;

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

export const textPart = (subtype: 'plain' | 'html', text: string): Part => [
  `Content-Type: text/${subtype}; charset=utf-8${CRLF}Content-Transfer-Encoding: quoted-printable${CRLF}${CRLF}`,
  wrap(encode(text.replace(/\r\n?|\n/g, CRLF)), LINE),
];

export async function filePart(file: File): Promise<Part> {
  const { filename, contentType, content } = attachmentPart(file);
  const node = new MimeNode('multipart/mixed').createChild(contentType, { filename });
  const part: Part = [node.setHeader('Content-Transfer-Encoding', 'base64').buildHeaders(), CRLF, CRLF];
  for (let start = 0; start < content.length; start += SLICE_BYTES) {
    if (start > 0) await nextTurn();
    const encoded = content.toString('base64', start, start + SLICE_BYTES);
    part.push(Buffer.from(encoded.replace(/.{1,76}/g, `$&${CRLF}`), 'latin1'));
  }
  return part;
}

/** Neither quoted-printable nor base64 can hold "=_", so no content can pose as a boundary (RFC 2045 §6.7). */
export function multipart(subtype: 'mixed' | 'alternative', unique: string, parts: Part[]): Part {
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
export function messageBytes(head: string, body: Part): Buffer {
  const last = body.at(-1);
  const pieces = [head, ...body, typeof last === 'string' && !last.endsWith(CRLF) ? CRLF : ''];
  if (pieces.every((piece) => typeof piece === 'string')) return Buffer.from(pieces.join(''));
  return Buffer.concat(pieces.map((piece) => (typeof piece === 'string' ? Buffer.from(piece) : piece)));
}
