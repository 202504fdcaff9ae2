import { Type } from 'typebox';
import { Refusal } from '../../model/problem.ts';
import { Nullable } from '../../model/schema.ts';
import { readBody, readItemBody } from '../../store/bodies.ts';
import { messagesOf } from '../../store/inbox.ts';
import { outgoingOf, type OutboxMessage } from '../../store/outbox.ts';
import { notFound } from '../params.ts';
import { readableItem } from '../reading.ts';
import { route } from '../route.ts';
import { attachmentView, AttachmentView, etagOf, itemView, ItemView } from '../views.ts';

const Text = Type.String();

const MessageView = Type.Object({
  id: Text,
  direction: Type.Enum(['in', 'out']),
  at: Text,
  from: Nullable(Text),
  to: Type.Array(Text),
  cc: Type.Array(Text),
  subject: Text,
  text: Type.String({ description: "Of mail that came in, the sender's own words." }),
  attachments: Type.Array(AttachmentView),
  verified: Type.Optional(Type.Boolean()),
  result: Type.Optional(Type.String({ description: 'Of mail that came in, as in the audit trail.' })),
  status: Type.Optional(Type.String({ description: 'Of mail that went out, as in the outbox.' })),
});

/** Blind copies stay blind. */
function sentView({ id, sender, letter, status, createdAt }: OutboxMessage) {
  const { cc = [], text = '', attachments = [] } = letter.kind === 'request' ? { text: letter.explanation } : letter;
  const { to, subject, kind } = letter;
  return {
    id,
    direction: 'out',
    kind,
    at: createdAt.toISOString(),
    from: sender,
    to,
    cc,
    subject,
    text,
    attachments,
    status,
  };
}

export const itemReadRoutes = [
  route({
    method: 'get',
    path: '/api/items/:id',
    summary: 'Read an item.',
    response: ItemView,
    async handle(call) {
      const item = await readableItem(call);
      return { headers: etagOf(item), body: await itemView(call.parts, call.actor, item) };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/attachments/:hash/:filename',
    summary: 'Download an attachment, or an earlier text, HTML or attachment that the audit trail names by its hash.',
    response: 'file',
    async handle(call) {
      const { hash, filename } = call.params;
      const item = await readableItem(call);
      const bytes = await readItemBody(call.parts.db, item.id, hash);
      if (!bytes) throw notFound('attachment');
      const contentType = item.attachments.find((file) => file.hash === hash)?.contentType;
      return { file: { bytes, filename, contentType } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/raw',
    summary: 'Download the message that the item arrived as, byte for byte but for reply tokens.',
    response: 'file',
    async handle(call) {
      const { id, origin } = await readableItem(call);
      if (!origin) throw new Refusal('not_found', 'This item did not arrive as mail.');
      const bytes = await call.parts.tokens.maskFile(await readBody(call.parts.db, origin.rawHash));
      return { file: { bytes, filename: `${id}.eml`, contentType: 'message/rfc822' } };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/messages',
    summary: "Read the item's thread, oldest first.",
    response: Type.Object({ messages: Type.Array(MessageView) }),
    async handle(call) {
      const { id } = await readableItem(call);
      const received = (await messagesOf(call.parts.db, id)).map((one) => ({
        id: one.id,
        direction: 'in',
        ...one.doc,
      }));
      const messages = [...received, ...(await outgoingOf(call.parts.db, id)).map(sentView)]
        .map((message) => ({
          ...message,
          attachments: message.attachments.map((file) => attachmentView(call.parts, id, file)),
        }))
        .sort((a, b) => a.at.localeCompare(b.at) || a.id.localeCompare(b.id));
      return { body: { messages } };
    },
  }),
];
