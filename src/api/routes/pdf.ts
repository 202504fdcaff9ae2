import { parse } from 'node:path';
import { isPdf, type Document } from '../../documents/office.ts';
import { pageOf, printableKind, type Printable, type PrintedItem } from '../../documents/pages.ts';
import type { Item } from '../../model/item.ts';
import { Refusal } from '../../model/problem.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { isBodyOf, readBody } from '../../store/bodies.ts';
import { notFound } from '../params.ts';
import { readableItem, readableItemWithText } from '../reading.ts';
import { route, type ApiParts, type Reply } from '../route.ts';
import { messageIn } from './messages.ts';

const KINDS = 'office documents, mail, HTML, text, and PNG, JPEG and GIF pictures';

const asFile = (bytes: Buffer, name: string): Reply => ({
  file: { bytes, filename: `${name}.pdf`, contentType: 'application/pdf' },
});

/** What is printed is read only in its turn, so that those who wait hold little memory. */
function print({ office, tokens }: ApiParts, read: () => Promise<Printable>): Promise<Buffer> {
  return office.print(async () => tokens.maskFile(Buffer.from(await pageOf(await read()))));
}

function convertFile(parts: ApiParts, document: Document): Promise<Buffer> {
  const { filename, bytes } = document;
  if (parts.office.takes(document)) return parts.office.convert(document, 'pdf');
  const kind = printableKind(document);
  if (!kind) throw new Refusal('refused', `"${filename.slice(0, 100)}" cannot be shown as PDF. These can: ${KINDS}.`);
  return print(parts, async () => ({ kind, filename, bytes: await parts.tokens.maskFile(bytes) }));
}

function convertItem(parts: ApiParts, whole: Item): Promise<Buffer> {
  const { folder, state, subject, text, fields, attachments, origin, createdBy, createdAt, htmlHash } = whole;
  const item: PrintedItem = { folder, state, subject, text, fields, attachments, origin, createdBy, createdAt };
  return parts.office.recent.get(sha256(JSON.stringify([item, htmlHash])), () =>
    print(parts, async () => {
      const html = htmlHash ? (await readBody(parts.db, htmlHash)).toString() : undefined;
      const raw = origin && /cid:/i.test(html ?? '') ? await readBody(parts.db, origin.rawHash) : undefined;
      return { kind: 'item', item: { ...item, text: parts.tokens.mask(text) }, html, raw };
    }),
  );
}

export const pdfRoutes = [
  route({
    method: 'get',
    path: '/api/items/:id/pdf',
    summary: 'Download an item as PDF: its headers, fields and body, and the list of its attachments.',
    response: 'file',
    async handle(call) {
      const item = await readableItemWithText(call);
      return asFile(await convertItem(call.parts, item), item.id);
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages/:message/pdf',
    summary: 'Download a message of the thread as PDF, with reply tokens masked.',
    response: 'file',
    async handle(call) {
      const { parts, params } = call;
      const { raw } = await messageIn(call);
      const read = async () =>
        ({ kind: 'eml', filename: '', bytes: await parts.tokens.maskFile(await raw.load()) }) as const;
      return asFile(await parts.office.recent.get(raw.key, () => print(parts, read)), params.message);
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename/pdf',
    summary: `Download an attachment as PDF. A PDF comes as it is, and these are converted: ${KINDS}.`,
    response: 'file',
    async handle(call) {
      const { parts } = call;
      const { hash, filename } = call.params;
      const item = await readableItem(call);
      if (!(await isBodyOf(parts.db, item, hash))) throw notFound('attachment');
      const bytes = await readBody(parts.db, hash);
      const contentType = item.attachments.find((file) => file.hash === hash)?.contentType;
      const convert = async () => convertFile(parts, { filename, contentType, bytes });
      const key = JSON.stringify([hash, filename, contentType]);
      return asFile(isPdf(bytes) ? bytes : await parts.office.recent.get(key, convert), parse(filename).name);
    },
  }),
];
