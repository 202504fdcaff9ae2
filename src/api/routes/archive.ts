import { Type, type Static } from 'typebox';
import { asMbox } from '../../archive/export-files.ts';
import { messagesFor, type ExportedMessage } from '../../archive/export.ts';
import { importBatch } from '../../archive/import-batch.ts';
import { ImportRequest, ImportResponse } from '../../archive/protocol.ts';
import { causeFor, intervalsOf, pathsOf, targetOf, WATCH } from '../../archive/watch-settings.ts';
import { mayManage } from '../../engine/rights.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { Refusal } from '../../model/problem.ts';
import { Nullable, Options } from '../../model/schema.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import { removeWatch, requestWatchRun, watchStates } from '../../store/archive.ts';
import { closeIncident } from '../../store/incidents.ts';
import { listItems } from '../../store/items/items.ts';
import { configurationRoutes, type ConfigurationRouteParts } from '../configuration-routes.ts';
import { itemFilterOf, itemFilters, readerKeysOf } from '../item-access.ts';
import { folderParam, notFound } from '../params.ts';
import { route, type Route, type RouteCall } from '../route.ts';

export interface ArchiveRouteParts extends ConfigurationRouteParts, CommitParts {
  sinks: Sinks;
  tokens: ReplyTokens;
  importRoot: string | undefined;
}

const Count = (description: string) => Type.Integer({ description });

const Run = Type.Object({
  at: Type.String(),
  imported: Count('Documents and messages.'),
  present: Count('Documents and messages that it read, and that the folder already had.'),
  waiting: Count('Files that are not yet still.'),
  refused: Count('Files that lie there and are not imported, from this run or an earlier one.'),
  problems: Type.Array(Type.String(), { description: 'What stopped the run, and the first files that are refused.' }),
});

const Text = Type.String();
const ITEMS_AT_ONCE = 100;

const Filters = Options(itemFilters);

const Line = Type.Union([
  Type.Object({ type: Type.Literal('message'), id: Text, itemId: Text, from: Nullable(Text), date: Text }),
  Type.Object({ type: Type.Literal('bytes'), base64: Text }, { description: 'The next piece of the last message.' }),
  Type.Object({ type: Type.Literal('end') }, { description: 'Without it, the export was cut short.' }),
]);
export type ExportLine = Static<typeof Line>;

/**
 * Gives the messages oldest first. The first page is read at once, so that a wrong filter is refused before the answer
 * begins.
 */
async function exported(
  parts: ArchiveRouteParts,
  call: RouteCall,
  filters: Static<typeof Filters>,
): Promise<AsyncIterable<ExportedMessage>> {
  if (filters.folder !== undefined) await folderParam(parts.registry, filters.folder);
  const filter = { ...(await itemFilterOf(parts, call, filters)), limit: ITEMS_AT_ONCE };
  const pageAt = (cursor?: string) => listItems(parts.db, readerKeysOf(parts, call), { ...filter, cursor }, false);
  let page = await pageAt();
  return (async function* () {
    for (; ; page = await pageAt(page.next)) {
      for (const item of page.rows) yield* messagesFor(parts, item);
      if (page.next === null) return;
    }
  })();
}

async function* asLines(messages: AsyncIterable<ExportedMessage>): AsyncGenerator<ExportLine> {
  for await (const { chunks, ...about } of messages) {
    yield { type: 'message', ...about };
    for await (const chunk of chunks) yield { type: 'bytes', base64: chunk.toString('base64') };
  }
  yield { type: 'end' };
}

export const archiveRoutes = (parts: ArchiveRouteParts): Route[] => [
  route({
    method: 'post',
    path: '/api/folders/:name/imports',
    summary: 'Import documents and messages to a folder that you manage. What it has ever had is not taken again.',
    body: ImportRequest,
    takes: 'files',
    response: ImportResponse,
    async handle({ actor, params, body }) {
      const folder = await folderParam(parts.registry, params.name);
      if (!mayManage(actor, folder)) {
        throw new Refusal('forbidden', `Only administrators and the managers of ${folder.name} may import to it.`);
      }
      return { body: await importBatch({ parts, actor }, folder, body) };
    },
  }),
  route({
    method: 'get',
    path: '/api/export',
    summary: 'Download the items that you may read, with their threads, as an mbox.',
    query: Filters,
    response: 'file',
    async handle(call) {
      const bytes = asMbox(await exported(parts, call, call.query));
      return { file: { bytes, filename: 'buckslip.mbox', contentType: 'application/mbox' } };
    },
  }),
  route({
    method: 'post',
    path: '/api/export',
    summary: 'Export the items that you may read, with their threads, as JSON Lines. It changes nothing.',
    body: Filters,
    streams: true,
    response: Line,
    handle: async (call) => ({ lines: asLines(await exported(parts, call, call.body)) }),
  }),
  ...configurationRoutes(parts, {
    kind: WATCH,
    plural: 'watches',
    async accept({ trx, now }, name, watch) {
      const { importRoot, registry } = parts;
      intervalsOf(watch);
      await pathsOf(importRoot, watch);
      await targetOf(trx, registry, watch);
      await requestWatchRun(trx, name, now);
      return watch;
    },
    async release({ trx }, name) {
      await removeWatch(trx, name);
      await closeIncident(trx, { cause: causeFor(name) }, 'dismissed');
    },
    status: {
      schema: Type.Object({ running: Type.Boolean(), nextRunAt: Type.String(), lastRun: Nullable(Run) }),
      of: async (names) =>
        new Map((await watchStates(parts.db, names, new Date(parts.clock()))).map(({ id, ...state }) => [id, state])),
    },
  }),
  route({
    method: 'post',
    path: '/api/watches/:name/run',
    summary: 'Look at a watched directory now, and try again what was refused. Its status shows the result.',
    roles: ['admin'],
    status: 202,
    async handle({ params: { name } }) {
      const { db, clock, registry } = parts;
      await registry.refresh();
      if (!registry.configured(WATCH).has(name)) throw notFound('watch');
      await requestWatchRun(db, name, new Date(clock()));
      return {};
    },
  }),
];
