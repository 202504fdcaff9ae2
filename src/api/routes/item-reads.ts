import { Type } from 'typebox';
import { Nullable } from '../../model/schema.ts';
import { isBodyOf, streamBody } from '../../store/bodies.ts';
import { messagesOf } from '../../store/threads.ts';
import { outgoingOf, type OutboxMessage } from '../../store/outbox.ts';
import { notFound } from '../params.ts';
import { readableItem } from '../reading.ts';
import { route } from '../route.ts';
import { attachmentView, AttachmentView, etagOf, itemView, ItemView } from '../views.ts';
import { messageRoutes } from './messages.ts';

const Text = Type.String();

const MessageView = Type.Object({
  id: Text,
  direction: Type.Enum(['in', 'out']),
  at: Text,
  date: Type.Optional(Nullable(Type.String({ description: 'Of mail that came in, its own Date header.' }))),
  from: Nullable(Text),
  to: Type.Array(Text),
  cc: Type.Array(Text),
  subject: Text,
  text: Type.String({ description: "Of mail that came in, the sender's own words; of the first, its text." }),
  attachments: Type.Array(AttachmentView),
  flaws: Type.Optional(Type.Array(Text, { description: 'Why it could not be read whole.' })),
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
      if (!(await isBodyOf(call.parts.db, item, hash))) throw notFound('attachment');
      const contentType = item.attachments.find((file) => file.hash === hash)?.contentType;
      return { file: { bytes: streamBody(call.parts.db, hash), filename, contentType } };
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
  ...messageRoutes,
];
