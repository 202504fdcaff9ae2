import { Type } from 'typebox';
import { isAdmin } from '../../engine/rights.ts';
import { Nullable, Options, Strict } from '../../model/schema.ts';
import { MessageBody, queueing } from '../../sinks/mail-set.ts';
import { listOutgoing, loadOutgoing, OUTBOX_STATUSES, type OutboxMessage } from '../../store/outbox.ts';
import { idParam, notFound, PageOf, pageQuery, pagingById } from '../params.ts';
import { route } from '../route.ts';
import { submit } from '../submit.ts';

const MOST_IN_SET = 1000;
const MAILERS = ['admin', 'mailer'];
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

export const outboxRoutes = [
  route({
    method: 'post',
    path: '/api/outbox',
    summary: 'Queue separate messages. They are checked whole, and stored all or none.',
    roles: MAILERS,
    raisesEvents: true,
    body: Strict({ messages: Type.Array(MessageBody, { minItems: 1, maxItems: MOST_IN_SET }) }),
    status: 201,
    response: Type.Object({ messages: Type.Array(Type.Object({ id: Text, status: Type.Enum(OUTBOX_STATUSES) })) }),
    handle(call) {
      const { ids, submission } = queueing(call, call.body.messages);
      const body = { messages: ids.map((id) => ({ id, status: 'queued' })) };
      return submit(call, submission, async () => ({ status: 201, body }));
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox',
    summary: 'List outgoing mail, newest first. A mailer sees what they queued.',
    roles: MAILERS,
    query: Options({ status: Type.Enum(OUTBOX_STATUSES), ...pagingById }),
    response: PageOf('messages', OutgoingView),
    async handle({ parts, actor, query }) {
      const { rows, next } = await listOutgoing(parts.db, {
        status: query.status,
        queuedBy: isAdmin(actor) ? undefined : actor.email,
        ...pageQuery(query),
      });
      return { body: { messages: rows.map(outgoingView), next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox/:id',
    summary: 'Read an outgoing message, with each attempt to send it.',
    roles: MAILERS,
    response: OutgoingView,
    async handle({ parts, actor, params }) {
      const [message] = await loadOutgoing(parts.db, [idParam(params.id, 'message')]);
      if (!message || !(isAdmin(actor) || message.queuedBy === actor.email)) throw notFound('message');
      return { body: outgoingView(message) };
    },
  }),
];
