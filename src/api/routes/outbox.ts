import { Type } from 'typebox';
import { folderAt } from '../../mail/addresses.ts';
import { attachmentsOf } from '../../mail/out/compose/stored.ts';
import { Options } from '../../model/schema.ts';
import { sha256 } from '../../runtime/crypto.ts';
import { MailSet, queueing, type Surroundings } from '../../mail/out/mail-set.ts';
import { readBody } from '../../store/bodies.ts';
import { countOutgoing, listOutgoing, MAX_COUNTED_AS_SENT } from '../../store/outbox/outbox.ts';
import { Filter, filterFor, MAILERS, ownMessage } from '../outbox/selection.ts';
import { steeringRoutes } from '../outbox/steering-routes.ts';
import { suppressionRoutes } from '../outbox/suppression-routes.ts';
import { mailOf, outgoingView, OutgoingView, Status, wholeOutgoingView, WholeOutgoingView } from '../outbox/views.ts';
import { mailSetFromXml } from '../outbox/xml.ts';
import { notFound, PageOf, pageQuery, pagingById } from '../params.ts';
import { route, type ApiParts } from '../route.ts';
import { submit } from '../submit.ts';
import { screenPage } from './display.ts';

const Count = Type.Integer();

/** Each question is asked once for a whole set. */
function surroundingsOf({ office, registry, domain }: ApiParts): Surroundings {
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

export const outboxRoutes = [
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
      const { answer, submission } = await queueing(call, surroundingsOf(call.parts), call.body);
      return submit(call, submission, async () => ({ status: 201, body: answer }));
    },
  }),
  route({
    method: 'get',
    path: '/api/outbox',
    summary: 'List outgoing mail and webhook calls, newest first. A mailer sees what they queued.',
    roles: MAILERS,
    query: Options({ ...Filter.properties, ...pagingById }),
    response: PageOf('messages', OutgoingView),
    async handle({ parts, actor, query }) {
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
    handle: async ({ parts, actor, query }) => ({ body: await countOutgoing(parts.db, filterFor(actor, query)) }),
  }),
  route({
    method: 'get',
    path: '/api/outbox/:id',
    summary: 'Read an outgoing message, with its content and each attempt to send it.',
    roles: MAILERS,
    response: WholeOutgoingView,
    handle: async (call) => ({ body: await wholeOutgoingView(call.parts, await ownMessage(call, call.parts.db)) }),
  }),
  route({
    method: 'get',
    path: '/api/outbox/:id/attachments/:hash/:filename',
    summary: 'Download an attachment of an outgoing message.',
    roles: MAILERS,
    response: 'file',
    async handle(call) {
      const [{ db, tokens }, { hash, filename }] = [call.parts, call.params];
      const mail = await mailOf(call.parts, await ownMessage(call, db));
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
      const { html } = await wholeOutgoingView(call.parts, await ownMessage(call, call.parts.db));
      if (!html) throw notFound('HTML');
      // By content, since a digest changes when one of its items is erased.
      return screenPage(call.parts, ['outbox', sha256(html)], async () => ({ kind: 'body', html: Buffer.from(html) }));
    },
  }),
  ...steeringRoutes,
  ...suppressionRoutes,
];
