import { Type } from 'typebox';
import { verifyAudit } from '../../audit/verify.ts';
import { normalAddress } from '../../model/address.ts';
import { RESULTS } from '../../model/audit.ts';
import { Options } from '../../model/schema.ts';
import { listItemLinks, listLinks, type StoredLink } from '../../store/audit.ts';
import type { Page } from '../../store/sql.ts';
import { PageOf, pageQuery, pagingByNumber, period, periodQuery } from '../params.ts';
import { keysOfCaller, readableRecord } from '../reading.ts';
import { route } from '../route.ts';
import { entryView, EntryView } from '../views.ts';

const entriesOf = ({ rows, next }: Page<StoredLink>) => ({ body: { entries: rows.map(entryView), next } });

export const auditRoutes = [
  route({
    method: 'get',
    path: '/api/items/:id/audit',
    summary: "Read an item's audit trail, oldest first. It outlives the item.",
    query: Options(pagingByNumber),
    response: PageOf('entries', EntryView),
    async handle(call) {
      const { id } = await readableRecord(call);
      return entriesOf(await listItemLinks(call.parts.db, id, pageQuery(call.query)));
    },
  }),
  route({
    method: 'get',
    path: '/api/audit',
    summary: 'Read all entries that you may, oldest first. Any seq serves as a cursor, and paging skips none.',
    query: Options({
      folder: Type.String(),
      actor: Type.String(),
      result: Type.Enum(RESULTS),
      ...period,
      ...pagingByNumber,
    }),
    response: PageOf('entries', EntryView),
    async handle(call) {
      const { folder, actor, result } = call.query;
      const filter = {
        folder,
        actor: actor && normalAddress(actor),
        result,
        ...periodQuery(call.query),
        ...pageQuery(call.query),
      };
      return entriesOf(await listLinks(call.parts.db, { keys: keysOfCaller(call), email: call.actor.email }, filter));
    },
  }),
  route({
    method: 'get',
    path: '/api/audit/verify',
    summary: 'Check every hash of the audit trail.',
    roles: ['admin', 'auditor'],
    response: Type.Object({
      ok: Type.Boolean(),
      entries: Type.Integer(),
      problems: Type.Array(Type.Object({ chain: Type.String(), position: Type.Integer(), message: Type.String() })),
    }),
    handle: async ({ parts }) => ({ body: await verifyAudit(parts.db) }),
  }),
];
