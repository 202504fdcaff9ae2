// Exports an item and its thread as mail.
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import MimeNode from 'nodemailer/lib/mime-node';
import { noticeMessageId, threadMessageId } from '../mail/addresses.ts';
import { fingerprint } from '../mail/mime/fingerprint.ts';
import { subjectHeader, threadHeaders, attachmentPart } from '../mail/mime/write.ts';
import type { ReplyTokens } from '../mail/tokens.ts';
import type { Attachment } from '../model/attachment.ts';
import type { ItemSummary } from '../model/item.ts';
import type { Notice } from '../model/letter.ts';
import { Refusal } from '../model/problem.ts';
import { sha256 } from '../runtime/crypto.ts';
import { receivedBy, wasRewritten } from '../store/archive.ts';
import { readBody, streamBody } from '../store/bodies.ts';
import { loadOutgoing, sentBy } from '../store/outbox/outbox.ts';
import type { Db } from '../store/sql.ts';
import { withLabel, type Label } from './label.ts';

interface ExportParts {
  db: Db;
  domain: string;
  tokens: Pick<ReplyTokens, 'mask' | 'maskStream'>;
}

interface MessageFields {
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
 * Builds a message for something that never was one, or is stored only in parts. Unlike outgoing mail, it gets no added
 * text and keeps every line break, so that importing it restores exactly what was exported.
 */
function buildMessage(db: Db, message: MessageFields): AsyncIterable<Buffer> {
  const { from, to, cc, date, messageId, parent, subject, text, html, attachments } = message;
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

export interface ExportedMessage {
  /** For the message that stands for the item itself, this is the item's id. */
  id: string;
  itemId: string;
  from: string | null;
  date: string;
  /** These must be read to the end before the next message is asked for. */
  chunks: AsyncIterable<Buffer>;
}

type ThreadMessage = Pick<ExportedMessage, 'id' | 'from' | 'date'> & { read(): AsyncIterable<Buffer> };

async function* itemAsMail({ db, domain }: ExportParts, item: ItemSummary, from: string, date: string) {
  const { id, folder, origin, subject, textHash, htmlHash, attachments } = item;
  const textOf = async (hash: string | null) => (hash ? (await readBody(db, hash)).toString() : undefined);
  const { to, cc } = origin ?? { to: [`${folder}@${domain}`], cc: [] };
  const content = { subject, text: (await textOf(textHash)) ?? '', html: await textOf(htmlHash), attachments };
  yield* buildMessage(db, { from, to, cc, date, messageId: threadMessageId(id, domain), ...content });
}

/** Sent mail, as a reader of the item sees it: without blind copies, and a request without its token or buttons. */
async function* sentAsMail({ db, domain }: ExportParts, id: string, parent: string): AsyncGenerator<Buffer> {
  const [sent] = await loadOutgoing(db, [id]);
  if (!sent) throw new Refusal('conflict', 'A message was removed during the export. Run it again.');
  const { sender: from, letter, createdAt } = sent;
  const shown: Partial<Notice> = letter.kind === 'request' ? { text: letter.explanation } : letter;
  const { cc = [], text = '', html, attachments = [] } = shown;
  const { to, subject } = letter;
  const [date, messageId] = [createdAt.toISOString(), noticeMessageId(id, domain)];
  yield* buildMessage(db, { from, to, cc, date, messageId, parent, subject, text, html, attachments });
}

/** Yields the item as a message, then the rest of its thread. An unedited item is exported as the mail that made it. */
export async function* messagesFor(parts: ExportParts, item: ItemSummary): AsyncGenerator<ExportedMessage> {
  const { db, domain, tokens } = parts;
  const { id, folder, origin, state, fields, attachments } = item;
  const original = origin && !(item.version > 1 && (await wasRewritten(db, id))) ? origin : undefined;
  const labelledWith = (chunks: AsyncIterable<Buffer>, label: Label) =>
    withLabel(chunks, tokens.mask(JSON.stringify(label)));

  const [from, date] = [origin?.from ?? item.createdBy ?? `${folder}@${domain}`, origin?.date ?? item.createdAt];
  const own = () =>
    tokens.maskStream(original ? streamBody(db, original.rawHash) : itemAsMail(parts, item, from, date));
  const attachmentFields = attachments.some((file) => file.fields)
    ? attachments.map((file) => file.fields ?? null)
    : undefined;
  yield { id, itemId: id, from, date, chunks: labelledWith(own(), { item: id, state, fields, attachmentFields }) };

  const parent = original?.messageId ?? threadMessageId(id, domain);
  const received = (await receivedBy(db, id)).filter(({ rawHash }) => rawHash !== original?.rawHash);
  const thread: ThreadMessage[] = [
    ...received.map(({ id, from, at, rawHash }) => ({ id, from, date: at, read: () => streamBody(db, rawHash) })),
    ...(await sentBy(db, id)).map(({ id, sender: from, createdAt }) => ({
      id,
      from,
      date: createdAt.toISOString(),
      read: () => sentAsMail(parts, id, parent),
    })),
  ];
  if (thread.length === 0) return;
  const label = { item: id, joins: fingerprint(await buffer(own())) };
  for (const one of thread.sort((a, b) => a.date.localeCompare(b.date) || a.id.localeCompare(b.id))) {
    const chunks = labelledWith(tokens.maskStream(one.read()), label);
    yield { id: one.id, itemId: id, from: one.from, date: one.date, chunks };
  }
}
