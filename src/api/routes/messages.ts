import type { Office } from '../../documents/office.ts';
import { deliveryOf } from '../../mail/in/accept.ts';
import type { Parser } from '../../mail/in/parser.ts';
import { allParts, inlineParts, storedMessage, streamPart, type RawMessage } from '../../mail/in/stored-message.ts';
import type { Outline, PartOutline } from '../../mail/mime/outline.ts';
import { composeStored, type ComposeDeps } from '../../mail/out/compose/stored.ts';
import { ReplyTokens } from '../../mail/tokens.ts';
import type { ItemSummary } from '../../model/item.ts';
import { Refusal } from '../../model/problem.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { findMessage } from '../../store/inbox/threads.ts';
import { loadOutgoing, type OutboxMessage } from '../../store/outbox/outbox.ts';
import { readableItem, type ItemAccessParts } from '../item-access.ts';
import { idParam, notFound } from '../params.ts';
import { route, type HttpReply, type Route, type RouteCall } from '../route.ts';
import { wholeMessageView, WholeMessageView, type MessageFacts } from '../views/messages.ts';

export interface MessageRouteParts extends ComposeDeps, ItemAccessParts {
  tokens: ReplyTokens;
  parser: Parser;
  basePath: string;
  domain: string;
  office: Office;
}

/** In a path, this word stands for the id of the message that the item arrived as. */
const ORIGIN = 'origin';

type Found = MessageFacts & { raw: RawMessage };

/** A copy of an item keeps the original's mail but not its thread, so the message may have no id. */
async function originOf(parts: MessageRouteParts, { id, origin }: ItemSummary): Promise<Found> {
  if (!origin) throw new Refusal('not_found', 'This item did not arrive as mail.');
  const filed = await findMessage(parts.db, id, { raw_hash: origin.rawHash });
  const delivery = origin.delivery ?? (filed && (await deliveryOf(parts, filed)));
  const raw = storedMessage(parts.db, origin.rawHash);
  return { id: filed?.id ?? null, direction: 'in', delivery, flaws: origin.flaws, raw };
}

/** Sent mail is composed again with a dummy secret, so that it holds no real reply token that masking could miss. */
async function rebuilt(parts: MessageRouteParts, sent: OutboxMessage): Promise<RawMessage> {
  const tokens = new ReplyTokens('');
  const raw = await tokens.maskFile((await composeStored({ ...parts, tokens }, sent)).raw);
  return { key: sha256(raw), load: async () => raw, stream: (start, end) => [raw.subarray(start, end)] };
}

export async function messageInPath(parts: MessageRouteParts, call: RouteCall<'id' | 'message'>): Promise<Found> {
  const { params } = call;
  const item = await readableItem(parts, call);
  if (params.message === ORIGIN) return originOf(parts, item);
  const id = idParam(params.message, 'message');
  const filed = await findMessage(parts.db, item.id, { id });
  if (filed) {
    const raw = storedMessage(parts.db, filed.rawHash);
    return { id, direction: 'in', delivery: await deliveryOf(parts, filed), flaws: filed.doc.flaws, raw };
  }
  const [sent] = await loadOutgoing(parts.db, [id]);
  if (sent?.itemId !== item.id) throw notFound('message');
  return { id, direction: 'out', raw: await rebuilt(parts, sent) };
}

const rawFile = ({ tokens }: MessageRouteParts, { raw }: Found, name: string): HttpReply => ({
  file: { bytes: tokens.maskStream(raw.stream()), filename: `${name}.eml`, contentType: 'message/rfc822' },
});

async function partFile(
  parts: MessageRouteParts,
  call: RouteCall<'id' | 'message'>,
  find: (outline: Outline) => PartOutline | undefined,
) {
  const { parser, tokens } = parts;
  const { raw } = await messageInPath(parts, call);
  const part = find(await parser.outline(raw.key, raw.load));
  if (!part) throw notFound('part');
  const { filename, contentType } = part;
  return { file: { bytes: tokens.maskStream(streamPart(raw, part)), filename, contentType } };
}

export const messageRoutes = (parts: MessageRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/items/:id/raw',
    summary: 'Download the message that the item arrived as, byte for byte but for reply tokens.',
    response: 'file',
    async handle(call) {
      const item = await readableItem(parts, call);
      return rawFile(parts, await originOf(parts, item), item.id);
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages/:message',
    summary: `Read all about a message of the thread, or with "${ORIGIN}" about the one that the item arrived as.`,
    response: WholeMessageView,
    async handle(call) {
      const { params } = call;
      const { raw, ...facts } = await messageInPath(parts, call);
      const path = `${parts.basePath}/api/items/${params.id}/messages/${params.message}`;
      return { body: wholeMessageView(facts, await parts.parser.outline(raw.key, raw.load), path) };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages/:message/raw',
    summary: 'Download a message of the thread, with reply tokens masked.',
    response: 'file',
    async handle(call) {
      return rawFile(parts, await messageInPath(parts, call), call.params.message);
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages/:message/parts/:number',
    summary: 'Download a MIME part by its IMAP number, such as 2.1.5, with its transfer encoding undone.',
    response: 'file',
    handle: (call) =>
      partFile(parts, call, (outline) => allParts(outline).find(({ number }) => number === call.params.number)),
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages/:message/inline/:contentId',
    summary: 'Download the image or other part that a cid: URL in the message names.',
    response: 'file',
    handle: (call) =>
      partFile(parts, call, (outline) =>
        inlineParts(outline).find(({ contentId }) => contentId === call.params.contentId),
      ),
  }),
];
