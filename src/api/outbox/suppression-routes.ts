import { Type } from 'typebox';
import { normalAddress } from '../../model/address.ts';
import { Nullable, Options } from '../../model/schema.ts';
import { administer } from '../../administration/administer.ts';
import { listSuppressions, removeSuppression, saveSuppression } from '../../store/outbox/bounces.ts';
import { addressParam, notFound, PageOf, pageQuery, pagingByName } from '../params.ts';
import { route } from '../route.ts';

const SuppressionView = Type.Object({
  address: Type.String(),
  reason: Type.String(),
  addedBy: Nullable(Type.String({ description: 'Null: a server said that there is no such mailbox.' })),
  at: Type.String(),
});

export const suppressionRoutes = [
  route({
    method: 'get',
    path: '/api/suppressions',
    summary: 'List the addresses that get no mail but alerts. An automatic entry stops only the mail of sets.',
    roles: ['admin'],
    query: Options({ q: Type.String({ maxLength: 254, description: 'A part of the address.' }), ...pagingByName }),
    response: PageOf('suppressions', SuppressionView),
    async handle({ parts, query }) {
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
    handle: ({ parts, actor, params, body: { reason = '' } }) =>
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
    handle: ({ parts, actor, params }) =>
      administer(parts, actor, async ({ trx, audit }) => {
        const address = addressParam(params.address);
        if (!(await removeSuppression(trx, address))) throw notFound('suppressed address');
        audit('suppression', address, { removed: true });
        return {};
      }),
  }),
];
