import { Type } from 'typebox';
import { acceptMail } from '../../mail/in/accept.ts';
import { Refusal } from '../../model/problem.ts';
import { listOf, Nullable, OneOrMany, Options, Strict } from '../../model/schema.ts';
import { listOutgoing, loadOutgoing, OUTBOX_STATUSES, type OutboxMessage } from '../../store/outbox.ts';
import { idParam, notFound, PageOf, pageQuery, pagingById } from '../params.ts';
import { route } from '../route.ts';

const Text = Type.String();

const OutgoingView = Type.Object({
  id: Text,
  kind: Type.Enum(['request', 'notice', 'alert']),
  itemId: Nullable(Text),
  from: Text,
  to: Type.Array(Text),
  cc: Type.Array(Text),
  bcc: Type.Array(Text),
  subject: Text,
  status: Type.Enum(OUTBOX_STATUSES),
  createdAt: Text,
  dueAt: Nullable(Text),
  attempts: Type.Array(
    Type.Object({ at: Text, recipients: Type.Array(Type.Object({ address: Text, status: Text, reply: Text })) }),
  ),
});

function outgoingView({ id, itemId, sender, letter, status, createdAt, dueAt, attempts }: OutboxMessage) {
  const { kind, to, subject } = letter;
  const { cc = [], bcc = [] } = letter.kind === 'request' ? {} : letter;
  return { id, kind, itemId, from: sender, to, cc, bcc, subject, status, createdAt, dueAt, attempts };
}

export const mailRoutes = [
  route({
    method: 'post',
    path: '/api/mail',
    summary: 'Hand over a raw message, as a relay does. It is durable before the answer, and handled afterwards.',
    roles: ['admin', 'relay'],
    query: Strict({ to: OneOrMany(Text, { description: 'The envelope recipient.' }) }),
    takes: 'message',
    body: Type.Unsafe<Buffer>({ type: 'string', contentMediaType: 'message/rfc822' }),
    status: 202,
    async handle({ parts, query, body }) {
      if (body.length === 0) throw new Refusal('bad_request', 'The message is empty.');
      // A "+" that was not escaped arrives as a space, and no address of ours has one.
      const recipients = listOf(query.to).map((address) => address.replaceAll(' ', '+'));
      await acceptMail(parts, body, recipients, { via: 'api' });
      return {};
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox',
    summary: 'List outgoing mail, newest first.',
    roles: ['admin'],
    query: Options({ status: Type.Enum(OUTBOX_STATUSES), ...pagingById }),
    response: PageOf('messages', OutgoingView),
    async handle({ parts, query }) {
      const { rows, next } = await listOutgoing(parts.db, { status: query.status, ...pageQuery(query) });
      return { body: { messages: rows.map(outgoingView), next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox/:id',
    summary: 'Read an outgoing message, with each attempt to send it.',
    roles: ['admin'],
    response: OutgoingView,
    async handle({ parts, params }) {
      const [message] = await loadOutgoing(parts.db, [idParam(params.id, 'message')]);
      if (!message) throw notFound('message');
      return { body: outgoingView(message) };
    },
  }),
];
