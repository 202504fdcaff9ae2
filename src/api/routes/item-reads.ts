import { Type } from 'typebox';
import { Nullable, Options } from '../../model/schema.ts';
import { isBodyOf, streamBody } from '../../store/bodies.ts';
import { listThread, type ThreadRow } from '../../store/inbox/threads.ts';
import { notFound, PageOf, pageQuery, pagingByName, ROWS_THAT_FIT } from '../params.ts';
import { readableItem, readableItemWithText } from '../reading.ts';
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
function messageView(row: ThreadRow) {
  const { id, direction, at } = row;
  if (row.direction === 'in') {
    const { textHash: _hash, ...message } = row.doc;
    return { id, direction, ...message, text: row.text ?? message.text };
  }
  const { doc: letter, sender: from, status } = row;
  const { cc = [], text = '', attachments = [] } = letter.kind === 'request' ? { text: letter.explanation } : letter;
  const { to, subject, kind } = letter;
  return { id, direction, kind, at, from, to, cc, subject, text, attachments, status };
}

export const itemReadRoutes = [
  route({
    method: 'get',
    path: '/api/items/:id',
    summary: 'Read an item.',
    response: ItemView,
    async handle(call) {
      const item = await readableItemWithText(call);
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
    summary: "Read the item's thread, oldest first. Without a limit, a page has all that fits.",
    query: Options(pagingByName),
    response: PageOf('messages', MessageView),
    async handle(call) {
      const { id } = await readableItem(call);
      const { rows, next } = await listThread(call.parts.db, id, pageQuery(call.query, ROWS_THAT_FIT));
      const messages = rows.map(messageView).map((message) => ({
        ...message,
        attachments: message.attachments.map((file) => attachmentView(call.parts, id, file)),
      }));
      return { body: { messages, next } };
    },
  }),
  ...messageRoutes,
];
