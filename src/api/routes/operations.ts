import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { Type } from 'typebox';
import { administer, type AdminParts } from '../../administration/administer.ts';
import { settleIncident } from '../../administration/incidents.ts';
import type { Backups } from '../../backup/write.ts';
import type { Programs } from '../../documents/converters.ts';
import type { Sources } from '../../mail/mailboxes/sources.ts';
import type { Transports } from '../../mail/out/transports/transports.ts';
import type { ReplyTokens } from '../../mail/tokens.ts';
import { INCIDENT_KINDS, INCIDENT_STATUSES, type Incident, type Remedy } from '../../model/incident.ts';
import { DUTIES } from '../../model/node.ts';
import { Nullable, Options } from '../../model/schema.ts';
import type { Diagnosis } from '../../operations/diagnosis.ts';
import { examineSite } from '../../operations/doctor.ts';
import type { Metrics } from '../../operations/metrics.ts';
import { liveNodes } from '../../operations/presence.ts';
import type { Log } from '../../runtime/log.ts';
import type { Sinks } from '../../sinks/sinks.ts';
import { streamBody } from '../../store/bodies.ts';
import { rawHashOf } from '../../store/inbox/inbox.ts';
import { findIncident, listIncidents } from '../../store/incidents.ts';
import { backlogs, openIncidentsByKind } from '../../store/operations.ts';
import { reindexProgress, startReindex } from '../../store/search/indexing.ts';
import { requireServerToken } from '../authentication.ts';
import { idParam, notFound, PageOf, pageQuery, pagingById } from '../params.ts';
import { route, type Route } from '../route.ts';
import { dropIfStalled } from '../streams.ts';

export interface OperationRouteParts extends AdminParts, Programs {
  log: Log;
  sinks: Sinks;
  tokens: ReplyTokens;
  metrics: Metrics;
  backups: Backups;
  sources: Sources;
  transports: Transports;
  examineSettings: () => Promise<Diagnosis[]>;
}

const Text = Type.String();

const IncidentView = Type.Object({
  id: Text,
  kind: Type.Enum(INCIDENT_KINDS),
  status: Type.Enum(INCIDENT_STATUSES),
  at: Text,
  count: Type.Integer({ description: 'How often it has happened while open.' }),
  folder: Nullable(Text),
  itemId: Nullable(Text),
  detail: Text,
  source: Nullable(Type.String({ description: 'The name of the source that it is about.' })),
  retry: Type.Enum(['runs', 'automatic', 'none'], {
    description: 'Whether a retry runs its work again, is not needed, or has nothing to run.',
  }),
});

function retryOf(remedy: Remedy) {
  if ('unblocks' in remedy) return 'none';
  return 'transport' in remedy || 'retriesItself' in remedy ? 'automatic' : 'runs';
}

const incidentView = ({ id, kind, status, at, count, folder, itemId, detail, remedy }: Incident) => ({
  id,
  kind,
  status,
  at,
  count,
  folder,
  itemId,
  detail,
  source: 'source' in remedy ? remedy.source : null,
  retry: retryOf(remedy),
});

const closeIncidentRoute = (
  parts: OperationRouteParts,
  verb: 'retry' | 'dismiss',
  status: 'retried' | 'dismissed',
  summary: string,
) =>
  route({
    method: 'post',
    path: `/api/incidents/:id/${verb}`,
    summary,
    roles: ['admin'],
    response: IncidentView,
    async handle({ actor, params }) {
      return { body: incidentView(await settleIncident(parts, actor, idParam(params.id, 'incident'), status)) };
    },
  });

const FindingSchema = Type.Object({
  subject: Type.String(),
  level: Type.Enum(['ok', 'warning', 'fault']),
  detail: Type.String(),
});

const BACKUP_HEADERS = {
  'content-type': 'application/gzip',
  'content-disposition': 'attachment; filename="buckslip.backup"',
  'cache-control': 'no-store',
};

const Duties = (description: string) => Type.Array(Type.Enum(DUTIES), { description });
const ReindexView = Type.Object({ progress: Nullable(Type.Object({ done: Type.Integer(), total: Type.Integer() })) });
const MONITORS = ['admin', 'monitor'];

export const operationRoutes = (parts: OperationRouteParts): Route[] => [
  route({
    method: 'get',
    path: '/api/nodes',
    summary: 'The nodes that are running, and the work that waits for them.',
    roles: MONITORS,
    response: Type.Object({
      nodes: Type.Array(
        Type.Object({
          id: Text,
          name: Text,
          version: Text,
          duties: Duties('Its work.'),
          startedAt: Text,
          seenAt: Text,
        }),
      ),
      unattended: Duties('Duties that no running node has.'),
      backlogs: Type.Array(
        Type.Object({
          queue: Text,
          due: Type.Integer({ description: 'How many rows are due, counted up to 100,000.' }),
          seconds: Type.Number({ description: 'How long the first has been due.' }),
        }),
      ),
    }),
    async handle() {
      return { body: { ...(await liveNodes(parts)), backlogs: await backlogs(parts.db, new Date(parts.clock())) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/metrics',
    summary: "This node's metrics, in the text format of Prometheus.",
    roles: MONITORS,
    everyNode: true,
    response: 'file',
    async handle() {
      const text = await parts.metrics.text();
      const headers = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', 'cache-control': 'no-store' };
      return { write: async (response) => void response.writeHead(200, headers).end(text) };
    },
  }),
  route({
    method: 'get',
    path: '/api/incidents',
    summary: 'List work that stalled, newest first. By default, what is still open.',
    roles: ['admin'],
    query: Options({ status: Type.Enum(INCIDENT_STATUSES), ...pagingById }),
    response: PageOf('incidents', IncidentView),
    async handle({ query }) {
      const { rows, next } = await listIncidents(parts.db, { status: query.status ?? 'open', ...pageQuery(query) });
      return { body: { incidents: rows.map(incidentView), next } };
    },
  }),
  route({
    method: 'get',
    path: '/api/incidents/count',
    summary: 'Count the open incidents.',
    roles: ['admin'],
    response: Type.Object({ open: Type.Integer() }),
    async handle() {
      const kinds = await openIncidentsByKind(parts.db);
      return { body: { open: kinds.reduce((sum, { count }) => sum + count, 0) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/incidents/:id/raw',
    summary: 'Download the message that an incident of the kind "mail" is about, with reply tokens masked.',
    roles: ['admin'],
    response: 'file',
    async handle({ params }) {
      const { db, tokens } = parts;
      const incident = await findIncident(db, idParam(params.id, 'incident'));
      const hash = incident && 'inboxId' in incident.remedy && (await rawHashOf(db, incident.remedy.inboxId));
      if (!hash) throw notFound('message');
      const bytes = tokens.maskStream(streamBody(db, hash));
      return { file: { bytes, filename: `${incident.id}.eml`, contentType: 'message/rfc822' } };
    },
  }),
  closeIncidentRoute(
    parts,
    'retry',
    'retried',
    'Close an incident and run its work again. If that fails too, there is a new incident.',
  ),
  closeIncidentRoute(parts, 'dismiss', 'dismissed', 'Close an incident, and leave its work undone.'),
  route({
    method: 'get',
    path: '/api/reindex',
    summary: 'How far the reindex has come, if one is under way.',
    roles: MONITORS,
    response: ReindexView,
    handle: async () => ({ body: { progress: await reindexProgress(parts.db) } }),
  }),
  route({
    method: 'post',
    path: '/api/reindex',
    summary: 'Index every item and read every file again, in the background, as after installing Tesseract.',
    roles: ['admin'],
    response: ReindexView,
    async handle({ actor }) {
      const progress = await administer(parts, actor, async ({ trx, audit }) => {
        await startReindex(trx);
        audit('reindex', 'search');
        return reindexProgress(trx);
      });
      return { body: { progress } };
    },
  }),
  route({
    method: 'post',
    path: '/api/doctor',
    summary: "Check this node's settings, the database, the transports and the sources. No mail is sent.",
    roles: ['admin'],
    everyNode: true,
    response: Type.Object({ findings: Type.Array(FindingSchema) }),
    async handle() {
      return { body: { findings: [...(await parts.examineSettings()), ...(await examineSite(parts))] } };
    },
  }),
  route({
    method: 'post',
    path: '/api/backup',
    summary: "Download a backup of the whole database. It needs the server's own token.",
    response: 'file',
    async handle({ actor }) {
      // A backup holds password hashes, which no administrator can otherwise see, and raw mail with live reply tokens.
      requireServerToken(actor);
      async function send(bytes: AsyncIterable<Buffer>, response: ServerResponse): Promise<void> {
        dropIfStalled(response.writeHead(200, BACKUP_HEADERS));
        await pipeline(bytes, response).catch((error: unknown) => parts.log.warn({ err: error }, 'a backup was cut'));
      }
      return { write: (response) => parts.backups.make(actor, (bytes) => send(bytes, response)) };
    },
  }),
];
