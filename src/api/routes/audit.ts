import { parse } from 'jsonc-parser';
import { Type, type Static } from 'typebox';
import { isGenuine, type Sealer } from '../../audit/sealer.ts';
import { Verification, verifyAudit } from '../../audit/verify.ts';
import { normalAddress } from '../../model/address.ts';
import { RESULTS, type Checkpoint } from '../../model/audit.ts';
import { Refusal } from '../../model/problem.ts';
import { checker, Nullable, Options, Strict } from '../../model/schema.ts';
import { escapeControls } from '../../runtime/characters.ts';
import { listItemLinks, type StoredLink } from '../../store/audit/entries.ts';
import { listEntries } from '../../store/audit/listing.ts';
import { valuesAt } from '../../store/items/items.ts';
import type { Page, PageQuery } from '../../store/sql.ts';
import { readableItemOrDeleted, readerKeysOf, type ItemAccessParts } from '../item-access.ts';
import { idParam, PageOf, pageQuery, pagingByNumber, period, periodQuery, requireValid } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';
import { entryView, EntryView, exportLayout } from '../views/audit.ts';

export interface AuditRouteParts extends ItemAccessParts {
  sealer: Sealer;
}

const EXPORTED_AT_ONCE = 500;

const viewOf = (link: StoredLink) => (link.details === null ? { ...entryView(link), erased: true } : entryView(link));
const entriesOf = ({ rows, next }: Page<StoredLink>) => ({ body: { entries: rows.map(viewOf), next } });

const asBytes = (lines: string[]) => Buffer.from(lines.map((line) => `${escapeControls(line)}\n`).join(''));

const Filters = Options({
  item: Type.String(),
  folder: Type.String(),
  actor: Type.String(),
  event: Type.String(),
  result: Type.Enum(RESULTS),
  ...period,
});

function pageOf(
  parts: AuditRouteParts,
  call: RouteCall,
  filters: Static<typeof Filters>,
  page: PageQuery & { descending?: boolean },
) {
  const { item, folder, actor, event, result } = filters;
  const filter = {
    item: item === undefined ? undefined : idParam(item, 'item'),
    folder,
    actor: actor && normalAddress(actor),
    event,
    result,
    ...periodQuery(filters),
    ...page,
  };
  return listEntries(parts.db, { keys: readerKeysOf(parts, call), email: call.actor.email }, filter);
}

/** This needs no check of rights: whoever may read an item's entries can already see its subject in their changes. */
async function withSubjects({ db }: AuditRouteParts, entries: EntryView[]) {
  const found = await valuesAt(
    db,
    entries.flatMap(({ itemId }) => itemId ?? []),
    [['subject']],
  );
  const subjects = new Map<string | null, string | null>(found.map(({ id, value }) => [id, value]));
  return entries.map((entry) => ({ ...entry, itemSubject: subjects.get(entry.itemId) ?? undefined }));
}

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

function exportedCheckpoint({ sealer }: AuditRouteParts, json: string): Checkpoint {
  const checkpoint = requireValid(checkCheckpoint(parse(json)), 'The checkpoint');
  if (isGenuine(checkpoint, sealer.publicKey)) return checkpoint;
  throw new Refusal('bad_request', "The checkpoint was changed, or is not signed with this server's key.");
}

export const auditRoutes = (parts: AuditRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/items/:id/audit',
    summary: "Read an item's audit trail, oldest first. It outlives the item.",
    query: Options(pagingByNumber),
    response: PageOf('entries', EntryView),
    async handle(call) {
      const { id } = await readableItemOrDeleted(parts, call);
      return entriesOf(await listItemLinks(parts.db, id, pageQuery(call.query)));
    },
  }),
  route({
    method: 'get',
    path: '/api/audit',
    summary: 'Read all entries that you may, oldest first. Any seq serves as a cursor, and paging skips none.',
    query: Options({
      ...Filters.properties,
      order: Type.Enum(['oldest', 'newest'], { description: 'Which come first.' }),
      subjects: Type.Enum(['true'], { description: "Adds `itemSubject`: how its item's subject now begins." }),
      ...pagingByNumber,
    }),
    response: PageOf('entries', {
      ...EntryView,
      properties: { ...EntryView.properties, itemSubject: Type.Optional(Type.String()) },
    }),
    async handle(call) {
      const { query } = call;
      const { body } = entriesOf(
        await pageOf(parts, call, query, { ...pageQuery(query), descending: query.order === 'newest' }),
      );
      return { body: query.subjects ? { ...body, entries: await withSubjects(parts, body.entries) } : body };
    },
  }),
  route({
    method: 'get',
    path: '/api/audit/export',
    summary: 'Download all entries that you may read, oldest first, as CSV or JSON Lines.',
    query: Options({ ...Filters.properties, format: Type.Enum(['csv', 'jsonl'], { description: 'By default csv.' }) }),
    response: 'file',
    async handle(call) {
      const { format = 'csv', ...filters } = call.query;
      const { head, linesOf, contentType } = await exportLayout(format);
      const pageAt = (cursor?: string) => pageOf(parts, call, filters, { limit: EXPORTED_AT_ONCE, cursor });
      // A filter that is wrong is refused before the answer begins.
      let page = await pageAt();
      async function* bytes() {
        yield asBytes(head);
        for (; ; page = await pageAt(page.next)) {
          yield asBytes(page.rows.flatMap((link) => linesOf(viewOf(link))));
          if (page.next === null) return;
        }
      }
      return { file: { bytes: bytes(), filename: `audit.${format}`, contentType } };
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
    async handle({ query: { checkpoint } }) {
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
    handle: async () => ({ body: await parts.sealer.catchUp(parts) }),
  }),
  route({
    method: 'get',
    path: '/api/audit/key',
    summary: 'Export the public key that checks checkpoints and receipts.',
    response: Type.Object({ publicKey: Type.String({ description: 'Ed25519, in PEM.' }) }),
    handle: async () => ({
      body: { publicKey: parts.sealer.publicKey.export({ type: 'spki', format: 'pem' }) },
    }),
  }),
];
