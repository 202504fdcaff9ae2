import { DrawingDesk } from '../../authoring/table-tools.ts';
import { printableKind, SCREEN_HEADERS, ScreenPages, type Printable } from '../../documents/pages.ts';
import { Refusal } from '../../model/problem.ts';
import { isBodyOf, readBody } from '../../store/bodies.ts';
import { notFound } from '../params.ts';
import { readableItem } from '../reading.ts';
import { route, type ApiParts, type Reply } from '../route.ts';
import { messageIn } from './messages.ts';

const pages = new ScreenPages();
const desk = new DrawingDesk();

/**
 * `key` must change with anything that the page shows. It is masked once it is made, since entities and dropped tags
 * could hide a token until then.
 */
export async function screenPage(
  { office, tokens }: ApiParts,
  key: unknown[],
  read: () => Promise<Printable>,
): Promise<Reply> {
  const make = async () => tokens.maskFile(Buffer.from(await pages.make(read)));
  const made = await office.recent.get(JSON.stringify(['screen', ...key]), make);
  return { headers: SCREEN_HEADERS, html: made.toString() };
}

export const displayRoutes = [
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename/page',
    summary: "Show the item's HTML, or an attached HTML file or mail, as a page that can run and load nothing.",
    response: 'page',
    async handle(call) {
      const { parts } = call;
      const { hash, filename } = call.params;
      const item = await readableItem(call);
      if (!(await isBodyOf(parts.db, item, hash))) throw notFound('attachment');
      const contentType = item.attachments.find((file) => file.hash === hash)?.contentType;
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
    path: '/api/items/:id/messages/:message/page',
    summary: 'Show the body of a message of the thread, with its inline pictures, as such a page.',
    response: 'page',
    async handle(call) {
      const { raw } = await messageIn(call);
      return screenPage(call.parts, [raw.key], async () => ({ kind: 'body', raw: await raw.load() }));
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/diagram',
    summary: "Draw the item's place among the states of its table, as SVG. It shows no script, condition or right.",
    response: 'file',
    async handle(call) {
      const { workflow, state } = await readableItem(call);
      if (!workflow) throw new Refusal('not_found', 'This item has no table.');
      const { source } = await call.parts.registry.published(workflow);
      const draw = async () => Buffer.from(await desk.run('svg', source, state ?? ''));
      const bytes = await call.parts.office.recent.get(JSON.stringify(['diagram', workflow, state]), draw);
      return { file: { bytes, filename: 'diagram.svg', contentType: 'image/svg+xml' } };
    },
  }),
];
