import { parse } from 'node:path';
import { Type } from 'typebox';
import { TableTools } from '../../authoring/table-tools.ts';
import { isPdf, type Document } from '../../documents/formats.ts';
import {
  pageOf,
  printableKind,
  SCREEN_HEADERS,
  ScreenPages,
  type Printable,
  type PrintedItem,
} from '../../documents/pages.ts';
import { readingKey } from '../../model/attachment.ts';
import { InvoiceSchema } from '../../model/invoice.ts';
import type { Item } from '../../model/item.ts';
import { Refusal } from '../../model/problem.ts';
import { Nullable } from '../../model/schema.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { readBody } from '../../store/bodies.ts';
import { findReading } from '../../store/readings.ts';
import { readableFile, readableItem, readableItemWithText } from '../item-access.ts';
import { route, type HttpReply, type Route } from '../route.ts';
import { messageInPath, type MessageRouteParts } from './messages.ts';

export type DocumentRouteParts = MessageRouteParts;

const pages = new ScreenPages();
const tableTools = new TableTools();

/**
 * Answers with a safe page, cached under `key`, which must change with anything that the page shows. Reply tokens are
 * masked in the finished page, since entities and dropped tags could hide one until then.
 */
export async function screenPage(
  { office, tokens }: Pick<DocumentRouteParts, 'office' | 'tokens'>,
  key: unknown[],
  read: () => Promise<Printable>,
): Promise<HttpReply> {
  const make = async () => tokens.maskFile(Buffer.from(await pages.make(read)));
  const made = await office.cache.get(JSON.stringify(['screen', ...key]), make);
  return { headers: SCREEN_HEADERS, html: made.toString() };
}

const KINDS = 'office documents, mail, HTML, text, and PNG, JPEG and GIF pictures';

const asFile = (bytes: Buffer, name: string): HttpReply => ({
  file: { bytes, filename: `${name}.pdf`, contentType: 'application/pdf' },
});

/** The content is read only when LibreOffice is free, so that waiting requests hold little memory. */
function print({ office, tokens }: DocumentRouteParts, read: () => Promise<Printable>): Promise<Buffer> {
  return office.print(async () => tokens.maskFile(Buffer.from(await pageOf(await read()))));
}

function convertFile(parts: DocumentRouteParts, document: Document): Promise<Buffer> {
  const { filename, bytes } = document;
  if (parts.office.takes(document)) return parts.office.convert(document, 'pdf');
  const kind = printableKind(document);
  if (!kind) throw new Refusal('refused', `"${filename.slice(0, 100)}" cannot be shown as PDF. These can: ${KINDS}.`);
  return print(parts, async () => ({ kind, filename, bytes: await parts.tokens.maskFile(bytes) }));
}

function convertItem(parts: DocumentRouteParts, whole: Item): Promise<Buffer> {
  const { folder, state, subject, text, fields, attachments, origin, createdBy, createdAt, htmlHash } = whole;
  const item: PrintedItem = { folder, state, subject, text, fields, attachments, origin, createdBy, createdAt };
  return parts.office.cache.get(sha256(JSON.stringify([item, htmlHash])), () =>
    print(parts, async () => {
      const html = htmlHash ? (await readBody(parts.db, htmlHash)).toString() : undefined;
      const raw = origin && /cid:/i.test(html ?? '') ? await readBody(parts.db, origin.rawHash) : undefined;
      return { kind: 'item', item: { ...item, text: parts.tokens.mask(text) }, html, raw };
    }),
  );
}

export const documentRoutes = (parts: DocumentRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename/page',
    summary: "Show the item's HTML, or an attached HTML file or mail, as a page that can run and load nothing.",
    response: 'page',
    async handle(call) {
      const { item, hash, filename, contentType } = await readableFile(parts, call);
      const rawHash = hash === item.htmlHash ? item.origin?.rawHash : undefined;
      return screenPage(parts, [hash, filename, contentType, rawHash], async () => {
        const bytes = await readBody(parts.db, hash);
        const kind = printableKind({ filename, contentType, bytes });
        if (kind === 'eml') return { kind: 'body', raw: bytes };
        if (kind !== 'html') throw new Refusal('refused', 'Only HTML and mail can be shown as a page.');
        const raw = rawHash && /cid:/i.test(bytes.toString()) ? await readBody(parts.db, rawHash) : undefined;
        return { kind: 'body', html: bytes, raw };
      });
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename/invoice',
    summary: 'Read the e-invoice in an attachment: UBL or CII, alone or inside a PDF. Null if it holds none.',
    response: Type.Object({ invoice: Nullable(InvoiceSchema) }),
    async handle(call) {
      const { db, reader, office } = parts;
      const ref = { hash: (await readableFile(parts, call)).hash, kind: 'invoice' } as const;
      const read = async () => {
        const { value } = (await findReading(db, ref)) ?? {
          value: await reader.read(ref, (hash) => readBody(db, hash)),
        };
        return Buffer.from(JSON.stringify(value ?? null));
      };
      return { body: { invoice: JSON.parse((await office.cache.get(readingKey(ref), read)).toString()) as unknown } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages/:message/page',
    summary: 'Show the body of a message of the thread, with its inline pictures, as such a page.',
    response: 'page',
    async handle(call) {
      const { raw } = await messageInPath(parts, call);
      return screenPage(parts, [raw.key], async () => ({ kind: 'body', raw: await raw.load() }));
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/diagram',
    summary: "Draw the item's place among the states of its table, as SVG. It shows no script, condition or right.",
    response: 'file',
    async handle(call) {
      const { workflow, state } = await readableItem(parts, call);
      if (!workflow) throw new Refusal('not_found', 'This item has no table.');
      const { source } = await parts.registry.published(workflow);
      const draw = async () => Buffer.from(await tableTools.run('svg', source, state ?? ''));
      const bytes = await parts.office.cache.get(JSON.stringify(['diagram', workflow, state]), draw);
      return { file: { bytes, filename: 'diagram.svg', contentType: 'image/svg+xml' } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/pdf',
    summary: 'Download an item as PDF: its headers, fields and body, and the list of its attachments.',
    response: 'file',
    async handle(call) {
      const item = await readableItemWithText(parts, call);
      return asFile(await convertItem(parts, item), item.id);
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages/:message/pdf',
    summary: 'Download a message of the thread as PDF, with reply tokens masked.',
    response: 'file',
    async handle(call) {
      const { params } = call;
      const { raw } = await messageInPath(parts, call);
      const read = async () =>
        ({ kind: 'eml', filename: '', bytes: await parts.tokens.maskFile(await raw.load()) }) as const;
      return asFile(await parts.office.cache.get(raw.key, () => print(parts, read)), params.message);
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename/pdf',
    summary: `Download an attachment as PDF. A PDF comes as it is, and these are converted: ${KINDS}.`,
    response: 'file',
    async handle(call) {
      const { hash, filename, contentType } = await readableFile(parts, call);
      const bytes = await readBody(parts.db, hash);
      const convert = async () => convertFile(parts, { filename, contentType, bytes });
      const key = JSON.stringify([hash, filename, contentType]);
      return asFile(isPdf(bytes) ? bytes : await parts.office.cache.get(key, convert), parse(filename).name);
    },
  }),
];
