import { Readable } from 'node:stream';
import MimeNode from 'nodemailer/lib/mime-node';
import { attachmentPart } from '../../mail/out/compose/attachments.ts';
import { subjectHeader, threadHeaders } from '../../mail/mime/write-headers.ts';
import type { Attachment } from '../../model/item.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { streamBody } from '../../store/items/bodies.ts';
import type { Db } from '../../store/sql.ts';

export interface Written {
  from: string;
  to: string[];
  cc: string[];
  date: string;
  messageId: string;
  parent?: string;
  subject: string;
  text: string;
  html: string | undefined;
  attachments: Attachment[];
}

/**
 * A message for what never was one, or is kept only in parts. Unlike mail that is sent, it adds no text of its own and
 * keeps each line break as it is, so that it can be read back as what it was made from.
 */
export function asMail(db: Db, written: Written): AsyncIterable<Buffer> {
  const { from, to, cc, date, messageId, parent, subject, text, html, attachments } = written;
  const { inReplyTo, references } = threadHeaders([], parent);
  const root = new MimeNode('multipart/mixed', { baseBoundary: sha256(messageId).slice(0, 16) });
  root.setHeader({
    From: from,
    To: to,
    Cc: cc,
    Date: new Date(date),
    'Message-ID': messageId,
    ...subjectHeader(subject),
  });
  if (inReplyTo) root.setHeader({ 'In-Reply-To': inReplyTo, References: references });

  const add = (part: MimeNode, content: Buffer | Readable) =>
    part.setHeader('Content-Transfer-Encoding', 'base64').setContent(content);
  const body = html === undefined ? root : root.createChild('multipart/alternative');
  add(body.createChild('text/plain; charset=utf-8'), Buffer.from(text));
  if (html !== undefined) add(body.createChild('text/html; charset=utf-8'), Buffer.from(html));
  for (const file of attachments) {
    const { filename, contentType } = attachmentPart({ ...file, content: Buffer.alloc(0) });
    const content = Readable.from(streamBody(db, file.hash), { objectMode: false });
    add(root.createChild(contentType, { filename }).setHeader('Content-Disposition', 'attachment'), content);
  }
  return root.createReadStream();
}
