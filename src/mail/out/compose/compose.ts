import { normalAddress, quotedAddress } from '../../../model/address.ts';
import type { Letter, Notice, RequestContent, RequestLetter } from '../../../model/letter.ts';
import { htmlToPlain } from '../../../replies/visible.ts';
import { sha256 } from '../../../runtime/crypto.ts';
import {
  automaticHeaders,
  filePart,
  headerFields,
  messageBytes,
  multipart,
  safeFilename,
  subjectHeader,
  textPart,
  threadHeaders,
  type Entity,
  type OutgoingFile,
} from '../../mime/write.ts';
import { htmlRequest } from './html.ts';
import { plainRequest, wholeSheet } from './plain.ts';
import { fittedView } from './view.ts';
import { wording } from './wording.ts';

/** The plain and HTML forms of a request. If they cannot show all that it covers, a text file that does is attached. */
export function requestBody(
  letter: RequestLetter,
  replyTo: string,
  itemUrl = '',
): { text: string; html: string; files: OutgoingFile[] } {
  const view = fittedView(letter.sheet);
  const file = view.shortened ? wholeAsFile(letter.sheet) : null;
  const words = wording(letter, itemUrl, file?.filename);
  return {
    text: plainRequest(letter.sheet, words, view),
    html: htmlRequest(letter, words, view, replyTo),
    files: file ? [file] : [],
  };
}

/** The file gets a name that none of the submitter's attachments has. */
function wholeAsFile(sheet: RequestContent): OutgoingFile {
  const taken = new Set(sheet.attachments.map(({ filename }) => safeFilename(filename).toLowerCase()));
  let filename = 'full-request.txt';
  for (let n = 2; taken.has(filename); n++) filename = `full-request-${n}.txt`;
  return { filename, contentType: 'text/plain; charset=utf-8', content: Buffer.from(wholeSheet(sheet)) };
}

export interface MailToCompose {
  letter: Letter;
  from: string;
  messageId: string;
  date: Date;
  /** The reply address of a request: FOLDER+TOKEN@DOMAIN. */
  replyTo?: string;
  /** Where the console shows the item. */
  itemUrl?: string;
  references: string[];
  readBody(hash: string): Promise<Buffer>;
}

export interface Composed {
  from: string;
  /** The envelope recipients, which include cc and bcc, without repeats. */
  to: string[];
  raw: Buffer;
}

interface Body {
  text: string;
  html?: string;
  /** Files made for this mail, besides the stored ones. */
  files?: OutgoingFile[];
}

/** Builds the MIME message. The same input gives the same bytes, so a retry is the same message. */
export async function compose(mail: MailToCompose): Promise<Composed> {
  const { letter } = mail;
  const { cc = [], bcc = [] } = letter.kind === 'request' ? {} : letter;
  const { attachments = [] } = letter.kind === 'request' ? letter.sheet : letter;
  const body: Body =
    letter.kind === 'request' ? requestBody(letter, mail.replyTo ?? mail.from, mail.itemUrl) : noticeBody(letter);
  const files: Entity[] = [];
  for (const one of attachments) files.push(await filePart({ ...one, content: await mail.readBody(one.hash) }));
  for (const made of body.files ?? []) files.push(await filePart(made));

  const { inReplyTo, references } = threadHeaders(mail.references, letter.inReplyTo);
  const head = headerFields({
    ...subjectHeader(letter.subject),
    ...automaticHeaders(letter),
    From: mail.from,
    // RFC 5322 §3.6.3: with blind copies alone, an empty group stands in.
    To: letter.to.length + cc.length ? letter.to.map(quotedAddress).join(', ') : 'undisclosed-recipients:;',
    Cc: cc.map(quotedAddress).join(', '),
    'Reply-To': mail.replyTo,
    'In-Reply-To': inReplyTo,
    References: references.join(' '),
    'Message-ID': mail.messageId,
    Date: mail.date.toUTCString().replace('GMT', '+0000'),
    'MIME-Version': '1.0',
  });
  // Without a text part, a lone attachment would become the body.
  const alternatives = [textPart('plain', body.text || '\n'), ...(body.html ? [textPart('html', body.html)] : [])];
  const unique = sha256(mail.messageId).slice(0, 16);
  const raw = messageBytes(
    head,
    multipart('mixed', unique, [multipart('alternative', unique, alternatives), ...files]),
  );
  return { from: mail.from, to: [...new Set([...letter.to, ...cc, ...bcc].map(normalAddress))], raw };
}

export const noticeBody = ({ text, html }: Notice): Body => ({ text: text || (html ? htmlToPlain(html) : ''), html });
