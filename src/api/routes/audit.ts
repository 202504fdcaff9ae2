import { parse } from 'jsonc-parser';
import { Type } from 'typebox';
import { isGenuine } from '../../audit/statements.ts';
import { Verification } from '../../audit/verify/findings.ts';
import { verifyAudit } from '../../audit/verify/verify.ts';
import { normalAddress } from '../../model/address.ts';
import { RESULTS, type Checkpoint } from '../../model/audit.ts';
import { Refusal } from '../../model/problem.ts';
import { checker, Nullable, Options, Strict } from '../../model/schema.ts';
import { listEntries } from '../../store/audit-list.ts';
import { listItemLinks, type StoredLink } from '../../store/audit.ts';
import type { Page } from '../../store/sql.ts';
import { accepted, idParam, PageOf, pageQuery, pagingByNumber, period, periodQuery } from '../params.ts';
import { keysOfCaller, readableRecord } from '../reading.ts';
import { route, type ApiParts } from '../route.ts';
import { entryView, EntryView } from '../views.ts';

const viewOf = (link: StoredLink) => (link.details === null ? { ...entryView(link), erased: true } : entryView(link));
const entriesOf = ({ rows, next }: Page<StoredLink>) => ({ body: { entries: rows.map(viewOf), next } });

const CheckpointView = Strict({
  number: Type.Integer(),
  at: Type.String(),
  after: Type.Integer(),
  through: Type.Integer(),
  entries: Type.Integer(),
  root: Type.String(),
  previous: Nullable(Type.String()),
  signature: Type.String(),
});
const checkCheckpoint = checker(CheckpointView);

function exportedCheckpoint({ sealer }: ApiParts, json: string): Checkpoint {
  const checkpoint = accepted(checkCheckpoint(parse(json)), 'The checkpoint');
  if (isGenuine(checkpoint, sealer.publicKey)) return checkpoint;
  throw new Refusal('bad_request', "The checkpoint was changed, or is not signed with this server's key.");
}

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
      item: Type.String(),
      folder: Type.String(),
      actor: Type.String(),
      result: Type.Enum(RESULTS),
      ...period,
      ...pagingByNumber,
    }),
    response: PageOf('entries', EntryView),
    async handle(call) {
      const { item, folder, actor, result } = call.query;
      const filter = {
        item: item === undefined ? undefined : idParam(item, 'item'),
        folder,
        actor: actor && normalAddress(actor),
        result,
        ...periodQuery(call.query),
        ...pageQuery(call.query),
      };
      return entriesOf(await listEntries(call.parts.db, { keys: keysOfCaller(call), email: call.actor.email }, filter));
    },
  }),
  route({
    method: 'get',
    path: '/api/audit/verify',
    summary: 'Check the audit trail, its checkpoints, and the items and files that it vouches for.',
    roles: ['admin', 'auditor'],
    query: Options({
      checkpoint: Type.String({ description: 'One that was exported earlier, as JSON.', maxLength: 2000 }),
    }),
    response: Verification,
    async handle({ parts, query: { checkpoint } }) {
      const exported = checkpoint === undefined ? undefined : exportedCheckpoint(parts, checkpoint);
      return { body: await verifyAudit(parts.db, parts.sealer, exported) };
    },
  }),
  route({
    method: 'get',
    path: '/api/audit/checkpoint',
    summary: 'Export a signed checkpoint over all entries so far. Keep it where those who run the database cannot.',
    roles: ['admin', 'auditor'],
    response: CheckpointView,
    handle: async ({ parts }) => ({ body: await parts.sealer.catchUp(parts) }),
  }),
  route({
    method: 'get',
    path: '/api/audit/key',
    summary: 'Export the public key that checks checkpoints and receipts.',
    response: Type.Object({ publicKey: Type.String({ description: 'Ed25519, in PEM.' }) }),
    handle: async ({ parts }) => ({
      body: { publicKey: parts.sealer.publicKey.export({ type: 'spki', format: 'pem' }) },
    }),
  }),
];
