import { Type } from 'typebox';
import { administer, type AdminParts } from '../../administration/administer.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { readMail, replyTo } from '../../mail/trial-mailbox.ts';
import { findSent, listSent, type Sent } from '../../mail/trial-sent.ts';
import { normalAddress } from '../../model/address.ts';
import { MAX_COMMENT } from '../../model/limits.ts';
import { Refusal } from '../../model/problem.ts';
import { Address, Nullable, Options, Strict } from '../../model/schema.ts';
import { newId } from '../../runtime/crypto.ts';
import { localModeOf, type LocalMode, type LocalModeParts } from '../local-mode.ts';
import { notFound, PageOf, pageQuery, pagingByName } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';

export interface TrialRouteParts extends AdminParts, LocalModeParts {
  tokens: ReplyTokens;
  domain: string;
}

const Text = Type.String();
const Texts = Type.Array(Text);

const MailView = Type.Object({
  id: Text,
  from: Text,
  to: Texts,
  subject: Text,
  at: Text,
  itemId: Nullable(Text),
  outboxId: Type.String({ description: "Also its id in the item's thread, where its HTML can be had as a page." }),
  choices: Type.Array(Text, { description: 'Empty unless it is a request that still waits for its recipient.' }),
});

const mailView = ({ tokens }: TrialRouteParts, { name, head, message, choices }: Sent) => ({
  id: name,
  from: head.from,
  to: head.to,
  subject: tokens.mask(head.subject),
  at: message.createdAt,
  itemId: message.itemId,
  outboxId: message.id,
  choices,
});

function requireLocalMode(parts: TrialRouteParts): LocalMode {
  const trial = localModeOf(parts);
  if (!trial) throw new Refusal('not_found', 'This site is not in local mode, so it has no trial mailbox.');
  return trial;
}

async function mailInPath(parts: TrialRouteParts, { params }: RouteCall<'id'>): Promise<Sent> {
  const sent = await findSent(parts, requireLocalMode(parts).maildir, params.id);
  if (!sent) throw notFound('mail');
  return sent;
}

export const trialRoutes = (parts: TrialRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/trial/mail',
    summary: 'In local mode: list the mail that would have been sent, newest first.',
    roles: ['admin'],
    query: Options(pagingByName),
    response: PageOf('mails', MailView),
    async handle({ query }) {
      const { rows, next } = await listSent(parts, requireLocalMode(parts).maildir, pageQuery(query));
      return { body: { mails: rows.map((sent) => mailView(parts, sent)), next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/trial/mail/:id',
    summary: 'In local mode: read a mail, with reply tokens masked.',
    roles: ['admin'],
    response: Type.Object({ ...MailView.properties, text: Text, hasHtml: Type.Boolean(), filenames: Texts }),
    async handle(call) {
      const sent = await mailInPath(parts, call);
      const mask = (text: string) => parts.tokens.mask(text);
      const { text, html, filenames } = await readMail(sent.file);
      const content = { text: mask(text), hasHtml: Boolean(html), filenames: filenames.map(mask) };
      return { body: { ...mailView(parts, sent), ...content } };
    },
  }),
  route({
    method: 'post',
    path: '/api/trial/mail/:id/replies',
    summary: 'In local mode: reply to a mail over SMTP, as one of its recipients.',
    roles: ['admin'],
    body: Strict({ from: Address, text: Type.String({ maxLength: MAX_COMMENT }) }),
    status: 202,
    response: Type.Object(
      { messageId: Text, at: Text },
      { description: 'An audit entry since `at`, with this `mail.messageId`, will say what became of it.' },
    ),
    async handle(call) {
      const { actor, body } = call;
      const { head, message } = await mailInPath(parts, call);
      const { smtp } = requireLocalMode(parts);
      const from = normalAddress(body.from);
      if (!head.to.includes(from)) throw new Refusal('bad_request', `The mail did not go to ${from}.`);
      if (!smtp) throw new Refusal('conflict', 'This server does not listen for mail, so no reply can reach it.');
      const messageId = `<trial.${newId()}@${parts.domain}>`;
      // The reply will carry the recipient's name, so the audit trail must first record who really wrote it.
      const at = await administer(parts, actor, async ({ audit, now }) => {
        audit('trial-reply', from, { messageId, itemId: message.itemId });
        return now;
      });
      const host = smtp.host.includes(':') ? `[${smtp.host}]` : smtp.host;
      await replyTo(`smtp://${host}:${smtp.port}`, { mail: head, from, words: body.text, messageId });
      return { body: { messageId, at } };
    },
  }),
];
