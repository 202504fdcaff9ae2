import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import MimeNode from 'nodemailer/lib/mime-node';
import { noticeMessageId, threadMessageId } from '../mail/addresses.ts';
import { fingerprint } from '../mail/mime/fingerprint.ts';
import { subjectHeader, threadHeaders, attachmentPart } from '../mail/mime/write.ts';
import type { MailParts } from '../mail/parts.ts';
import type { Attachment, ItemSummary } from '../model/item.ts';
import type { Notice } from '../model/letter.ts';
import { Refusal } from '../model/problem.ts';
import { sha256 } from '../runtime/crypto.ts';
import { receivedBy, wasRewritten } from '../store/archive.ts';
import { readBody, streamBody } from '../store/bodies.ts';
import { loadOutgoing, sentBy } from '../store/outbox/outbox.ts';
import type { Db } from '../store/sql.ts';
import { labelled, type Label } from './label.ts';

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

export interface Exported {
  /** The item's own, for the message that stands for it. */
  id: string;
  itemId: string;
  from: string | null;
  date: string;
  /** To be read before the next message is asked for. */
  chunks: AsyncIterable<Buffer>;
}

type Planned = Pick<Exported, 'id' | 'from' | 'date'> & { read(): AsyncIterable<Buffer> };

async function* itemAsMail({ db, domain }: MailParts, item: ItemSummary, from: string, date: string) {
  const { id, folder, origin, subject, textHash, htmlHash, attachments } = item;
  const textOf = async (hash: string | null) => (hash ? (await readBody(db, hash)).toString() : undefined);
  const { to, cc } = origin ?? { to: [`${folder}@${domain}`], cc: [] };
  const content = { subject, text: (await textOf(textHash)) ?? '', html: await textOf(htmlHash), attachments };
  yield* asMail(db, { from, to, cc, date, messageId: threadMessageId(id, domain), ...content });
}

/** As the thread shows it to whoever reads the item: with no blind copies, and a request with no token or buttons. */
async function* sentAsMail({ db, domain }: MailParts, id: string, parent: string): AsyncGenerator<Buffer> {
  const [sent] = await loadOutgoing(db, [id]);
  if (!sent) throw new Refusal('conflict', 'A message was removed during the export. Run it again.');
  const { sender: from, letter, createdAt } = sent;
  const shown: Partial<Notice> = letter.kind === 'request' ? { text: letter.explanation } : letter;
  const { cc = [], text = '', html, attachments = [] } = shown;
  const { to, subject } = letter;
  const [date, messageId] = [createdAt.toISOString(), noticeMessageId(id, domain)];
  yield* asMail(db, { from, to, cc, date, messageId, parent, subject, text, html, attachments });
}

/** An item as a message, and then the rest of its thread. Mail goes as it came, unless the item now says otherwise. */
export async function* messagesFor(parts: MailParts, item: ItemSummary): AsyncGenerator<Exported> {
  const { db, domain, tokens } = parts;
  const { id, folder, origin, state, fields, attachments } = item;
  const asItCame = origin && !(item.version > 1 && (await wasRewritten(db, id))) ? origin : undefined;
  const withLabel = (chunks: AsyncIterable<Buffer>, label: Label) =>
    labelled(chunks, tokens.mask(JSON.stringify(label)));

  const [from, date] = [origin?.from ?? item.createdBy ?? `${folder}@${domain}`, origin?.date ?? item.createdAt];
  const own = () =>
    tokens.maskStream(asItCame ? streamBody(db, asItCame.rawHash) : itemAsMail(parts, item, from, date));
  const attachmentFields = attachments.some((file) => file.fields)
    ? attachments.map((file) => file.fields ?? null)
    : undefined;
  yield { id, itemId: id, from, date, chunks: withLabel(own(), { item: id, state, fields, attachmentFields }) };

  const parent = asItCame?.messageId ?? threadMessageId(id, domain);
  const received = (await receivedBy(db, id)).filter(({ rawHash }) => rawHash !== asItCame?.rawHash);
  const thread: Planned[] = [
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
    const chunks = withLabel(tokens.maskStream(one.read()), label);
    yield { id: one.id, itemId: id, from: one.from, date: one.date, chunks };
  }
}
