import { Type } from 'typebox';
import { administer } from '../../administration/administer.ts';
import type { Office } from '../../documents/office.ts';
import { folderAt } from '../../mail/addresses.ts';
import { attachmentsOf } from '../../mail/out/compose/stored.ts';
import { MailSet, prepareMailSet, type MailSetLookups } from '../../mail/out/mail-set.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { normalAddress } from '../../model/address.ts';
import { Nullable, Options } from '../../model/schema.ts';
import { sha256 } from '../../runtime/crypto.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import { readBody } from '../../store/bodies.ts';
import { listSuppressions, removeSuppression, saveSuppression } from '../../store/outbox/bounces.ts';
import { countOutgoing, listOutgoing, MAX_COUNTED_AS_SENT } from '../../store/outbox/outbox.ts';
import { mailSetFromXml } from '../mail-set-xml.ts';
import { addressParam, notFound, PageOf, pageQuery, pagingById, pagingByName } from '../params.ts';
import { route, type Route } from '../route.ts';
import { submit, type SubmitParts } from '../submit.ts';
import {
  Filter,
  filterFor,
  MAILERS,
  mailOf,
  outgoingInPath,
  outgoingView,
  OutgoingView,
  Status,
  wholeOutgoingView,
  WholeOutgoingView,
} from '../views/outbox.ts';
import { screenPage } from './documents.ts';

export interface OutboxRouteParts extends SubmitParts, CommitParts {
  tokens: ReplyTokens;
  office: Office;
}

const SuppressionView = Type.Object({
  address: Type.String(),
  reason: Type.String(),
  addedBy: Nullable(Type.String({ description: 'Null: a server said that there is no such mailbox.' })),
  at: Type.String(),
});

const Count = Type.Integer();

/** The answers are cached, so that each is looked up once for a whole set. */
function lookupsOf({ office, registry, domain }: OutboxRouteParts): MailSetLookups {
  const folders = new Map<string, string | null>([[`postmaster@${domain}`, null]]);
  let isInstalled: Promise<boolean> | undefined;
  return {
    converts: async (file) => (office.takes(file) ? (isInstalled ??= office.isInstalled()) : undefined),
    async folderAt(address) {
      if (!folders.has(address)) folders.set(address, (await folderAt(registry, domain, address))?.name ?? null);
      return folders.get(address) ?? null;
    },
  };
}

export const outboxRoutes = (parts: OutboxRouteParts): Route[] => [
  route({
    method: 'post',
    path: '/api/outbox',
    summary: 'Queue a set of separate messages, given as JSON or XML. It is checked whole, and stored all or none.',
    roles: MAILERS,
    raisesEvents: true,
    body: MailSet,
    fromXml: mailSetFromXml,
    status: 201,
    response: Type.Object({
      set: Type.String(),
      messages: Type.Array(Type.Object({ id: Type.String(), status: Status })),
    }),
    async handle(call) {
      const { answer, submission } = await prepareMailSet({ parts, actor: call.actor }, lookupsOf(parts), call.body);
      return submit(parts, call, submission, async () => ({ status: 201, body: answer }));
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox',
    summary: 'List outgoing mail and webhook calls, newest first. A mailer sees what they queued.',
    roles: MAILERS,
    query: Options({ ...Filter.properties, ...pagingById }),
    response: PageOf('messages', OutgoingView),
    async handle({ actor, query }) {
      const { rows, next } = await listOutgoing(parts.db, { ...filterFor(actor, query), ...pageQuery(query) });
      return { body: { messages: rows.map((message) => outgoingView(parts, message)), next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox/counts',
    summary: 'Count outgoing messages by status.',
    roles: MAILERS,
    query: Filter,
    response: Type.Object({
      queued: Count,
      held: Count,
      sending: Count,
      sent: Type.Integer({ description: `The count stops at ${MAX_COUNTED_AS_SENT}.` }),
      failed: Count,
      cancelled: Count,
    }),
    handle: async ({ actor, query }) => ({ body: await countOutgoing(parts.db, filterFor(actor, query)) }),
  }),
  route({
    method: 'get',
    path: '/api/outbox/:id',
    summary: 'Read an outgoing message, with its content and each attempt to send it.',
    roles: MAILERS,
    response: WholeOutgoingView,
    handle: async (call) => ({ body: await wholeOutgoingView(parts, await outgoingInPath(call, parts.db)) }),
  }),
  route({
    method: 'get',
    path: '/api/outbox/:id/attachments/:hash/:filename',
    summary: 'Download an attachment of an outgoing message.',
    roles: MAILERS,
    response: 'file',
    async handle(call) {
      const { db, tokens } = parts;
      const { hash, filename } = call.params;
      const mail = await mailOf(parts, await outgoingInPath(call, db));
      const file = mail && attachmentsOf(mail).find((one) => one.hash === hash);
      if (!file) throw notFound('attachment');
      return {
        file: { bytes: await tokens.maskFile(await readBody(db, hash)), filename, contentType: file.contentType },
      };
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox/:id/page',
    summary: 'Show the HTML of an outgoing message, as a page that can run and load nothing.',
    roles: MAILERS,
    response: 'page',
    async handle(call) {
      const { html } = await wholeOutgoingView(parts, await outgoingInPath(call, parts.db));
      if (!html) throw notFound('HTML');
      // The page is cached by its content, since a digest changes when one of its items is erased.
      return screenPage(parts, ['outbox', sha256(html)], async () => ({ kind: 'body', html: Buffer.from(html) }));
    },
  }),
  route({
    method: 'get',
    path: '/api/suppressions',
    summary: 'List the addresses that get no mail but alerts. An automatic entry stops only the mail of sets.',
    roles: ['admin'],
    query: Options({ q: Type.String({ maxLength: 254, description: 'A part of the address.' }), ...pagingByName }),
    response: PageOf('suppressions', SuppressionView),
    async handle({ query }) {
      const q = query.q && normalAddress(query.q);
      const { rows, next } = await listSuppressions(parts.db, { q, ...pageQuery(query) });
      return { body: { suppressions: rows, next } };
    },
  }),
  route({
    method: 'put',
    path: '/api/suppressions/:address',
    summary: 'Send no more mail to an address.',
    roles: ['admin'],
    body: Options({ reason: Type.String({ maxLength: 1000 }) }),
    response: SuppressionView,
    handle: ({ actor, params, body: { reason = '' } }) =>
      administer(parts, actor, async ({ trx, now, audit }) => {
        const entry = { address: addressParam(params.address), reason, addedBy: actor.email, at: now.toISOString() };
        await saveSuppression(trx, entry);
        audit('suppression', entry.address, { reason });
        return { body: entry };
      }),
  }),
  route({
    method: 'delete',
    path: '/api/suppressions/:address',
    summary: 'Send mail to an address again. What failed meanwhile stays failed until it is resent.',
    roles: ['admin'],
    status: 204,
    handle: ({ actor, params }) =>
      administer(parts, actor, async ({ trx, audit }) => {
        const address = addressParam(params.address);
        if (!(await removeSuppression(trx, address))) throw notFound('suppressed address');
        audit('suppression', address, { removed: true });
        return {};
      }),
  }),
];
