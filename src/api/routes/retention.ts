import { Type } from 'typebox';
import type { AdminParts } from '../../administration/administer.ts';
import { issueReceipt, type Screen } from '../../audit/issue-receipt.ts';
import { mayManage, readsEverything } from '../../engine/rights.ts';
import type { Parser } from '../../mail/in/parser.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { Refusal } from '../../model/problem.ts';
import { Nullable, Options, Strict } from '../../model/schema.ts';
import { eraseItem, eraseMail } from '../../retention/erase.ts';
import { endRetention, liftHold, placeHold, setRetention } from '../../retention/rules.ts';
import { requestsOf } from '../../store/items/items.ts';
import { loadOutgoing } from '../../store/outbox/outbox.ts';
import { findHold, findRetention, listHolds } from '../../store/retention.ts';
import { readableItemOrDeleted } from '../item-access.ts';
import { folderParam, idParam, PageOf, pageQuery, pagingById } from '../params.ts';
import { route, type Route } from '../route.ts';

export interface RetentionRouteParts extends AdminParts {
  tokens: ReplyTokens;
  parser: Parser;
}

const Text = Type.String();
const Reason = Strict({
  reason: Type.String({ minLength: 1, maxLength: 1000, description: 'It stays in the audit trail for good.' }),
});
const HoldView = Type.Object({ itemId: Text, reason: Text, placedBy: Text, placedAt: Text });
const RetentionView = Strict({
  days: Nullable(Type.Integer({ minimum: 1, maximum: 36_525, description: 'From the last change. Null: off.' })),
  includeOpen: Type.Optional(Type.Boolean({ description: 'Open items too. Those of a plain store never close.' })),
});

/**
 * Masking a reply token would break the hash and the sender's signature, so a receipt leaves out any file with a live
 * one.
 */
const liveTokenScreen =
  ({ db, tokens, parser }: RetentionRouteParts): Screen =>
  async (bytes, isMail) => {
    // In mail, a token may be hidden by a transfer encoding, so mail is parsed first.
    const ids = isMail ? await parser.idsIn(bytes) : tokens.idsIn(bytes.toString('latin1'));
    if (!ids) return 'It cannot be read, so it may hold a reply token.';
    const sent = await loadOutgoing(db, [...new Set(ids)]);
    const requests = await requestsOf(
      db,
      sent.flatMap(({ itemId }) => itemId ?? []),
    );
    const open = [...requests.values()].flatMap(({ id, status }) => (status === 'open' ? id : []));
    const isLive = sent.some(({ letter }) => letter.kind === 'request' && open.includes(letter.requestId));
    return isLive ? 'It holds the reply token of a request that is still open.' : undefined;
  };

export const retentionRoutes = (parts: RetentionRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/items/:id/receipt',
    summary: "Download a signed record of what was decided. For administrators, auditors and the folder's managers.",
    response: 'file',
    async handle(call) {
      const { actor } = call;
      const item = await readableItemOrDeleted(parts, call);
      const folder = await parts.registry.folder(item.folder);
      // It shows more than the item does: whole replies, earlier files and the table.
      if (!readsEverything(actor) && !(folder && mayManage(actor, folder))) {
        throw new Refusal('forbidden', "A receipt is for administrators, auditors and the folder's managers.");
      }
      const bytes = await issueReceipt(parts, item.id, liveTokenScreen(parts));
      return { file: { bytes, filename: `${item.id}.receipt.json`, contentType: 'application/json' } };
    },
  }),
  route({
    method: 'post',
    path: '/api/incidents/:id/erase',
    summary: 'Erase, for good, the mail that an incident keeps and that never became an item.',
    roles: ['admin'],
    body: Reason,
    response: Type.Object({ id: Text, erased: Type.Boolean() }),
    async handle({ actor, params, body }) {
      const id = idParam(params.id, 'incident');
      await eraseMail(parts, actor, id, body.reason);
      return { body: { id, erased: true } };
    },
  }),
  route({
    method: 'post',
    path: '/api/items/:id/erase',
    summary: 'Erase all that an item says or ever said, for good. Who did what, and when, stays in the audit trail.',
    roles: ['admin'],
    body: Reason,
    response: Type.Object({ id: Text, erased: Type.Boolean() }),
    async handle({ actor, params, body: { reason } }) {
      const itemId = idParam(params.id, 'item');
      await eraseItem(parts, { itemId, actor, reason });
      return { body: { id: itemId, erased: true } };
    },
  }),
  route({
    method: 'put',
    path: '/api/items/:id/hold',
    summary: 'Put an item under a legal hold, which blocks erasure and retention.',
    roles: ['admin'],
    body: Reason,
    response: HoldView,
    async handle(call) {
      const { id } = await readableItemOrDeleted(parts, call);
      return { body: await placeHold(parts, call.actor, id, call.body.reason) };
    },
  }),
  route({
    method: 'get',
    path: '/api/items/:id/hold',
    summary: "Read an item's legal hold, if it has one.",
    roles: ['admin', 'auditor'],
    response: Type.Object({ hold: Nullable(HoldView) }),
    async handle(call) {
      const { id } = await readableItemOrDeleted(parts, call);
      return { body: { hold: (await findHold(parts.db, id)) ?? null } };
    },
  }),
  route({
    method: 'delete',
    path: '/api/items/:id/hold',
    summary: 'Lift a legal hold.',
    roles: ['admin'],
    status: 204,
    async handle({ actor, params }) {
      await liftHold(parts, actor, idParam(params.id, 'item'));
      return {};
    },
  }),
  route({
    method: 'get',
    path: '/api/holds',
    summary: 'List the legal holds.',
    roles: ['admin', 'auditor'],
    query: Options(pagingById),
    response: PageOf('holds', HoldView),
    async handle({ query }) {
      const { rows: holds, next } = await listHolds(parts.db, pageQuery(query));
      return { body: { holds, next } };
    },
  }),
  route({
    method: 'put',
    path: '/api/folders/:name/retention',
    summary: "Erase a folder's closed and deleted items some days after their last change, or stop doing so.",
    roles: ['admin'],
    body: RetentionView,
    response: RetentionView,
    async handle(call) {
      const { name: folder } = await folderParam(parts.registry, call.params.name);
      const { days, includeOpen = false } = call.body;
      if (days === null) await endRetention(parts, call.actor, folder);
      else await setRetention(parts, call.actor, { folder, days, includeOpen });
      return { body: { days, includeOpen: days !== null && includeOpen } };
    },
  }),
  route({
    method: 'get',
    path: '/api/folders/:name/retention',
    summary: "Read a folder's retention.",
    roles: ['admin', 'auditor'],
    response: RetentionView,
    async handle(call) {
      const { name } = await folderParam(parts.registry, call.params.name);
      const { days = null, includeOpen = false } = (await findRetention(parts.db, name)) ?? {};
      return { body: { days, includeOpen } };
    },
  }),
];
