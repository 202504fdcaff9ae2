import { createHash } from 'node:crypto';
import MailComposer from 'nodemailer/lib/mail-composer';
import { normalAddress } from '../../../model/address.ts';
import type { Letter, Notice } from '../../../model/letter.ts';
import { htmlToPlain } from '../../in/reading/visible.ts';
import { attachmentPart, type File } from './attachments.ts';
import { automaticMarks, subjectHeader, threadHeaders } from './headers.ts';
import { requestBody } from './request/body.ts';

export interface OutgoingMail {
  letter: Letter;
  from: string;
  messageId: string;
  date: Date;
  /** For a request: FOLDER+TOKEN@DOMAIN. */
  replyTo?: string;
  references: string[];
  readBody(hash: string): Promise<Buffer>;
}

export interface Composed {
  from: string;
  /** The envelope: cc and bcc included, without repeats. */
  to: string[];
  raw: Buffer;
}

interface Body {
  text: string;
  html?: string;
  /** Files made for this mail, besides the stored ones. */
  files?: File[];
}

/** Builds the MIME message. The same input gives the same bytes, so a retry is the same message. */
export async function compose(mail: OutgoingMail): Promise<Composed> {
  const { letter } = mail;
  const { cc = [], bcc = [] } = letter.kind === 'request' ? {} : letter;
  const { attachments = [] } = letter.kind === 'request' ? letter.sheet : letter;
  const body: Body = letter.kind === 'request' ? requestBody(letter, mail.replyTo ?? mail.from) : noticeBody(letter);
  const stored = await Promise.all(
    attachments.map(async (one) => ({ ...one, content: await mail.readBody(one.hash) })),
  );

  const message = new MailComposer({
    from: mail.from,
    // RFC 5322 §3.6.3: with blind copies alone, an empty group stands in.
    to: letter.to.length + cc.length ? letter.to : 'undisclosed-recipients:;',
    cc,
    replyTo: mail.replyTo,
    messageId: mail.messageId,
    date: mail.date,
    ...threadHeaders(mail.references, letter.inReplyTo),
    headers: { ...subjectHeader(letter.subject), ...automaticMarks(letter) },
    // Without a text part, a lone attachment would become the body.
    text: withCrlf(body.text || '\n'),
    html: body.html && withCrlf(body.html),
    attachments: [...stored, ...(body.files ?? [])].map(attachmentPart),
    // Neither quoted-printable nor base64 can hold "=_", so no text can pose as a boundary (RFC 2045 §6.7).
    encoding: 'quoted-printable',
    boundaryPrefix: '=_',
    baseBoundary: createHash('sha256').update(mail.messageId).digest('hex').slice(0, 16),
    disableFileAccess: true,
    disableUrlAccess: true,
  }).compile();

  const to = [...new Set([...letter.to, ...cc, ...bcc].map(normalAddress))];
  return { from: message.getEnvelope().from || mail.from, to, raw: await message.build() };
}

const noticeBody = ({ text, html }: Notice): Body => ({ text: text || (html ? htmlToPlain(html) : ''), html });

const withCrlf = (text: string): string => text.replace(/\r\n?|\n/g, '\r\n');
