import type { Attachment } from '../../../model/attachment.ts';
import type { Letter, Notice, RequestContent } from '../../../model/letter.ts';
import { Refusal } from '../../../model/problem.ts';
import { escapeHtml, legible, oneLine } from '../../../runtime/characters.ts';
import type { Clock } from '../../../runtime/clock.ts';
import { newId } from '../../../runtime/crypto.ts';
import { readBody } from '../../../store/bodies.ts';
import { noticesOfDigest } from '../../../store/outbox/lanes.ts';
import type { OutboxMessage } from '../../../store/outbox/outbox.ts';
import type { Db } from '../../../store/sql.ts';
import { noticeMessageId, threadMessageId } from '../../addresses.ts';
import type { ReplyTokens } from '../../tokens.ts';
import { FONT, quiet, RULE, textHtml, WRAP } from './card.ts';
import { compose, noticeBody, type Composed } from './compose.ts';
import { withInvoices, type InvoiceDeps } from './invoices.ts';
import { containedHtml } from './note.ts';

export interface ComposeDeps extends InvoiceDeps {
  /** The public address of the site. */
  url: string;
  tokens: ReplyTokens;
  domain: string;
}

interface Entry {
  letter: Notice;
  folder: string | null;
  createdAt: Date;
}

const titleOf = ({ letter }: Entry): string => oneLine(letter.subject) || '(no subject)';

function aboutOf({ letter, folder, createdAt }: Entry): string {
  const files = letter.attachments?.map(({ filename }) => oneLine(filename)).join(', ');
  const time = `${createdAt.toISOString().slice(0, 16).replace('T', ' ')} UTC`;
  return [folder, time, files && `attached: ${files}`].filter(Boolean).join(', ');
}

/** The text is indented, so that no notice's text can pass for the heading of another. */
function plainEntry(entry: Entry, index: number): string {
  const text = legible(noticeBody(entry.letter).text)
    .trim()
    .replace(/^(?=.)/gm, '    ');
  return `${index + 1}. ${titleOf(entry)}\n(${aboutOf(entry)})\n\n${text}`.trimEnd();
}

function htmlEntry(entry: Entry): string {
  const { text = '', html } = entry.letter;
  return `<div style="border-top:${RULE};padding:14px 0">
<h2 style="margin:0;font-size:17px">${escapeHtml(titleOf(entry))}</h2>
<div ${quiet('font-size:13px;padding-bottom:8px')}>${escapeHtml(aboutOf(entry))}</div>
<div style="overflow:auto">${html ? containedHtml(html) : textHtml(legible(text).trim())}</div></div>`;
}

/** Several notices as the content of one, each under its subject. A file that several have is attached once. */
function digestOf(entries: Entry[]): Pick<Notice, 'text' | 'html' | 'attachments' | 'hops'> {
  const files = entries.flatMap(({ letter }) => letter.attachments ?? []);
  const frame = `${FONT};font-size:15px;line-height:1.4;max-width:600px;${WRAP}`;
  return {
    text: `${entries.map(plainEntry).join('\n\n\n')}\n`,
    html: `<!DOCTYPE html>\n<html><body><div style="${frame}">${entries.map(htmlEntry).join('\n')}</div></body></html>\n`,
    attachments: [...new Map(files.map((file) => [`${file.hash} ${file.filename}`, file])).values()],
    hops: Math.max(...entries.map(({ letter }) => letter.hops ?? 0)),
  };
}

/** The letter with its full content, or undefined if that has been erased. `sheet` spares a query, if it is loaded. */
export async function contentOf(db: Db, message: OutboxMessage, sheet?: Buffer | null): Promise<Letter | undefined> {
  const { id, letter, extras } = message;
  if (letter.kind === 'request') {
    if (!letter.sheet) return undefined;
    return { ...letter, sheet: JSON.parse((sheet ?? (await readBody(db, letter.sheet))).toString()) as RequestContent };
  }
  if (!extras?.isDigest) return letter;
  const notices = await noticesOfDigest(db, id);
  return notices.length > 0 ? { ...letter, ...digestOf(notices) } : undefined;
}

export const attachmentsOf = (letter: Letter): Attachment[] =>
  (letter.kind === 'request' ? letter.sheet : letter).attachments ?? [];

/** Builds a message from what was fixed at commit, so every attempt sends the same. This attempt began `at`. */
export async function composeStored(
  deps: ComposeDeps,
  message: OutboxMessage & { at?: string },
  content?: Letter,
): Promise<Composed> {
  const { db, tokens, domain, url } = deps;
  const { id, itemId, folder, sender, attempts, at, createdAt } = message;
  const letter = content ?? (await contentOf(db, message));
  if (!letter) throw new Refusal('not_found', 'The message has been erased.');
  const isRequest = letter.kind === 'request';
  return compose({
    letter: isRequest ? { ...letter, sheet: await withInvoices(deps, letter.sheet) } : letter,
    itemUrl: `${url}/items/${itemId}`,
    from: sender,
    // The date is that of the first attempt, since mail that was scheduled would otherwise be sorted in among old mail.
    date: new Date(attempts[0]?.at ?? at ?? createdAt),
    messageId: isRequest ? tokens.messageId(id, domain) : noticeMessageId(id, domain),
    replyTo: isRequest && folder ? tokens.replyAddress(id, folder, domain) : undefined,
    references: itemId ? [threadMessageId(itemId, domain)] : [],
    readBody: (hash) => readBody(db, hash),
  });
}

/** A short mail that goes straight to a transport, and not through the outbox. `purpose` begins its Message-ID. */
export async function unqueuedMail(
  { db, clock, domain }: { db: Db; clock: Clock; domain: string },
  purpose: string,
  { from, to, subject, text }: Record<'from' | 'to' | 'subject' | 'text', string>,
) {
  const mail = await compose({
    letter: { kind: 'notice', to: [to], subject, text },
    from,
    messageId: `<${purpose}.${newId()}@${domain}>`,
    date: new Date(clock()),
    references: [],
    readBody: (hash) => readBody(db, hash),
  });
  return { ...mail, urgent: true, unqueued: true };
}
