// The confined process that makes the pages for `pages.ts`.
import { parseMessage } from '../mail/mime/parse.ts';
import { bytesOf, splitParts, withDescendants } from '../mail/mime/parts.ts';
import type { Origin } from '../model/message.ts';
import { asBuffer, decodeText } from '../runtime/bytes.ts';
import { escapeHtml, legible, oneLine } from '../runtime/characters.ts';
import { serveConfined } from '../runtime/confined-program.ts';
import { inertHtml, pictureElement } from './inert-html.ts';
import type { Printable, Printed, PrintedItem } from './pages.ts';

/** What is printed above the body of an item or a message. */
interface PageHeader {
  subject: string;
  /** A header without a value is left out. */
  headers: [name: string, value: string | null | undefined][];
  attachments: { filename: string; size: number }[];
}

const STYLE = `@page { size: 21cm 29.7cm; margin: 2cm }
body, p, td, th, h1, h2, h3, h4 { font-family: "Liberation Sans", Arial, sans-serif }
body, p, td, th { font-size: 10pt }`;
const KIB = 1024;

const page = (title: string, body: string): string =>
  `<!DOCTYPE html><html><head><meta http-equiv="content-type" content="text/html; charset=utf-8">
<title>${escapeHtml(oneLine(title))}</title><style>${STYLE}</style></head><body>${body}</body></html>`;

/** Keeps the text's line breaks and indents, but unlike `pre` still wraps at the edge of the page. */
function plainBody(text: string): string {
  const spaced = (line: string) => escapeHtml(line.replaceAll('\t', '    ')).replace(/(?<=^| ) /g, '&nbsp;');
  const paragraphs = legible(text).trimEnd().split('\n\n');
  return paragraphs.map((lines) => `<p>${lines.split('\n').map(spaced).join('<br>')}</p>`).join('\n');
}

function sizeText(size: number): string {
  if (size < KIB) return `${size} bytes`;
  return size < KIB * KIB ? `${Math.round(size / KIB)} KB` : `${(size / KIB / KIB).toFixed(1)} MB`;
}

/** The attachments are listed above the body, because a body could imitate a list that came after it. */
function pageWithHeader({ subject, headers, attachments }: PageHeader, body: string): string {
  const files = attachments.map(({ filename, size }) => `${oneLine(filename)} (${sizeText(size)})`).join('\n');
  const row = ([name, value]: PageHeader['headers'][number]) =>
    value
      ? `<tr valign="top"><td width="20%"><font color="#555555">${escapeHtml(oneLine(name))}</font></td>
<td width="80%">${plainBody(value)}</td></tr>`
      : '';
  const title = oneLine(subject) || '(no subject)';
  return page(
    title,
    `<p style="font-size:15pt"><b>${escapeHtml(title)}</b></p>
<table width="100%" cellpadding="2" cellspacing="0">${[...headers.map(row), row(['Attachments', files])].join('')}</table>
<hr>${body}`,
  );
}

const inUtc = (moment: string | null) =>
  moment && `${new Date(moment).toISOString().slice(0, 16).replace('T', ' ')} UTC`;

/** Bcc is left out on purpose, so that a printout does not reveal it. */
function mailHeaders(mail: Pick<Origin, 'from' | 'fromName' | 'to' | 'cc' | 'date'>): PageHeader['headers'] {
  const { from, fromName, to, cc, date } = mail;
  return [
    ['From', from && fromName ? `${fromName} <${from}>` : from],
    ['To', to.join(', ')],
    ['Cc', cc.join(', ')],
    ['Date', inUtc(date)],
  ];
}

async function htmlBody(html: string, raw?: Uint8Array): Promise<string> {
  const root = raw && (await splitParts(asBuffer(raw)));
  const inline = new Map<string, Buffer>();
  for (const part of root ? withDescendants(root) : []) {
    const id = part.node.headers && part.node.headers.getFirst('content-id');
    if (id) inline.set(id.replace(/^<|>$/g, ''), await bytesOf(part));
  }
  return inertHtml(html, (id) => inline.get(id));
}

const mailBody = async ({ html, text }: { html?: string | null; text?: string | null }, raw: Buffer) =>
  html ? htmlBody(html, raw) : plainBody(text ?? '');

async function mailPage(raw: Buffer): Promise<string> {
  const mail = await parseMessage(raw, null);
  const attachments = mail.attachments.map(({ filename, content }) => ({ filename, size: content.length }));
  return pageWithHeader({ subject: mail.subject, headers: mailHeaders(mail), attachments }, await mailBody(mail, raw));
}

function itemHeaders({ origin, createdBy, createdAt, folder, state, fields }: PrintedItem): PageHeader['headers'] {
  const made = { from: createdBy, fromName: null, to: [], cc: [], date: createdAt };
  const values = Object.entries(fields).map(
    ([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`,
  );
  // All fields share one row. Otherwise a field named "From" could be mistaken for the sender.
  return [...mailHeaders(origin ?? made), ['Folder', folder], ['State', state], ['Fields', values.join('\n')]];
}

async function print(printable: Printable): Promise<string> {
  if (printable.kind === 'item') {
    const { item, html, raw } = printable;
    return pageWithHeader(
      { ...item, headers: itemHeaders(item) },
      html ? await htmlBody(html, raw) : plainBody(item.text),
    );
  }
  if (printable.kind === 'body') {
    if (printable.html) return htmlBody(decodeText(asBuffer(printable.html)), printable.raw);
    const raw = asBuffer(printable.raw);
    return mailBody(await parseMessage(raw, null), raw);
  }
  const { kind, filename } = printable;
  const bytes = asBuffer(printable.bytes);
  if (kind === 'eml') return mailPage(bytes);
  if (kind === 'msg') return mailPage(await (await import('./msg.ts')).msgToEml(bytes));
  if (kind === 'picture') return page(filename, pictureElement(bytes) ?? '');
  const text = decodeText(bytes);
  return page(filename, kind === 'html' ? await htmlBody(text) : plainBody(text));
}

serveConfined(async (printable: Printable): Promise<Printed> => ({ html: await print(printable) }));
