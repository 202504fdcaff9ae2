import { Type, type Static } from 'typebox';
import { isAdmin } from '../../engine/rights.ts';
import { requestBody } from '../../mail/out/compose/compose.ts';
import { attachmentsOf, contentOf } from '../../mail/out/compose/stored.ts';
import { latestStatuses, withInterruptions } from '../../mail/out/delivery-status.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { normalAddress } from '../../model/address.ts';
import { isHttp, recipientsOf, type Letter } from '../../model/letter.ts';
import { Id, Name, Nullable, Options } from '../../model/schema.ts';
import type { Actor } from '../../model/user.ts';
import {
  DELIVERY_OUTCOMES,
  findOutgoing,
  OUTBOX_STATUSES,
  type AnyOutgoing,
  type OutboxFilter,
} from '../../store/outbox/outbox.ts';
import type { Db } from '../../store/sql.ts';
import { idParam, notFound, period, periodQuery } from '../params.ts';
import type { RouteCall } from '../route.ts';

export interface OutboxViewParts {
  db: Db;
  tokens: ReplyTokens;
  basePath: string;
}

const { Optional } = Type;
const Text = Type.String();
const described = (description: string) => Nullable(Type.String({ description }));
export const Status = Type.Enum(OUTBOX_STATUSES);

const FateView = Type.Object({
  address: Text,
  status: Type.Enum(DELIVERY_OUTCOMES),
  reply: Type.String({ description: "The server's words." }),
  transport: Optional(Text),
  untried: Optional(
    Type.Enum(['fault', 'busy'], { description: 'Their transport was away, so this used up no attempt.' }),
  ),
});

export const OutgoingView = Type.Object({
  id: Text,
  kind: Type.Enum(['request', 'notice', 'alert', 'webhook', 'call']),
  itemId: described('The item that sent it, or that it was filed as.'),
  folder: Nullable(Text),
  set: Nullable(Text),
  queuedBy: Nullable(Text),
  digest: described('The message that carries this notice.'),
  from: Text,
  to: Type.Array(Text, { description: 'Of a call, the name of the webhook or the connection.' }),
  cc: Type.Array(Text),
  bcc: Type.Array(Text),
  subject: Text,
  status: Status,
  transport: described('The one that it last went to, or waits for.'),
  createdAt: Text,
  dueAt: Nullable(Text),
  recipients: Type.Array(
    Type.Object({ address: Text, status: Type.Enum([...DELIVERY_OUTCOMES, 'pending']), reply: Nullable(Text) }),
    { description: 'The latest fate of each. "unknown": it may or may not have arrived.' },
  ),
  attempts: Type.Array(Type.Object({ at: Text, transport: Optional(Text), recipients: Type.Array(FateView) })),
});
export type OutgoingView = Static<typeof OutgoingView>;

export const WholeOutgoingView = Type.Object({
  ...OutgoingView.properties,
  text: Nullable(Text),
  html: described("The sender's own, not made safe to show. Null for a request."),
  attachments: Type.Array(Type.Object({ filename: Text, contentType: Text, size: Type.Integer(), url: Text })),
  data: Optional(Type.Unknown({ description: 'Of a call.' })),
  pdf: Type.Enum(['none', 'replace', 'add']),
  fileIn: Nullable(Text),
});
export type WholeOutgoingView = Static<typeof WholeOutgoingView>;

export function outgoingView({ tokens }: { tokens: ReplyTokens }, message: AnyOutgoing): OutgoingView {
  const { id, itemId, folder, setId, queuedBy, digestId, sender, letter, status, transport, createdAt, dueAt } =
    message;
  const { cc = [], bcc = [] } = letter.kind === 'request' || isHttp(letter) ? {} : letter;
  const running = status === 'sending' ? message.attempts.slice(-1) : [];
  const attempts = withInterruptions(message, message.attempts.slice(0, message.attempts.length - running.length));
  const fates = latestStatuses({ ...message, attempts });
  return {
    id,
    kind: letter.kind,
    itemId,
    folder,
    set: setId,
    queuedBy,
    digest: digestId,
    from: sender,
    to: letter.to,
    cc,
    bcc,
    subject: tokens.mask(letter.subject),
    status,
    transport,
    createdAt: createdAt.toISOString(),
    dueAt: dueAt?.toISOString() ?? null,
    recipients: recipientsOf(letter).map((address) => {
      const { status = 'pending', reply = null } = fates.get(address) ?? {};
      return { address, status, reply };
    }),
    attempts: [...attempts, ...running],
  };
}

/** The full content of an outgoing mail. It is undefined for a webhook call, and for mail that was erased. */
export const mailOf = async (
  { db }: OutboxViewParts,
  { letter, ...message }: AnyOutgoing,
): Promise<Letter | undefined> => (isHttp(letter) ? undefined : contentOf(db, { ...message, letter }));

export async function wholeOutgoingView(parts: OutboxViewParts, message: AnyOutgoing): Promise<WholeOutgoingView> {
  const { id, letter, extras, sender } = message;
  const mail = await mailOf(parts, message);
  // Only the text of a request is shown, because the buttons in its HTML hold its reply token.
  const { text, html } = mail?.kind === 'request' ? { text: requestBody(mail, sender).text } : (mail ?? {});
  const masked = async (words?: string) =>
    words ? (await parts.tokens.maskFile(Buffer.from(words))).toString() : null;
  return {
    ...outgoingView(parts, message),
    text: await masked(text),
    html: await masked(html),
    attachments: (mail ? attachmentsOf(mail) : []).map(({ filename, contentType, size, hash }) => {
      const url = `${parts.basePath}/api/outbox/${id}/attachments/${hash}/${encodeURIComponent(filename.toWellFormed())}`;
      return { filename, contentType, size, url };
    }),
    data: isHttp(letter) ? letter.data : undefined,
    pdf: extras?.pdf ?? 'none',
    fileIn: extras?.fileIn?.folder ?? null,
  };
}

export const MAILERS = ['admin', 'mailer'];

export const Filter = Options({
  status: Status,
  recipient: Type.String({ minLength: 1, maxLength: 254, description: "An address, or a webhook endpoint's name." }),
  set: Id,
  item: Id,
  transport: Type.String({ minLength: 1, maxLength: 100 }),
  folder: Name,
  ...period,
});

/** A mailer's filter covers only what they queued. */
export function filterFor(actor: Actor, given: Static<typeof Filter> & { ids?: string[] }): OutboxFilter {
  const { ids, status, recipient, set, item, transport, folder } = given;
  const queuedBy = isAdmin(actor) ? undefined : actor.email;
  const exact = { ids, status, set, item, transport, folder, queuedBy };
  return { ...exact, recipient: recipient && normalAddress(recipient), ...periodQuery(given) };
}

/** The outgoing message that the path names, if the caller may see it. */
export async function outgoingInPath({ actor, params }: RouteCall<'id'>, db: Db): Promise<AnyOutgoing> {
  const message = await findOutgoing(db, filterFor(actor, { ids: [idParam(params.id, 'message')] }));
  if (!message) throw notFound('message');
  return message;
}
