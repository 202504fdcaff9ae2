import { Type } from 'typebox';
import { INCIDENT_STATUSES, TROUBLE_KINDS, type Incident, type Remedy } from '../../model/incident.ts';
import { Nullable, Options } from '../../model/schema.ts';
import { settleIncident } from '../../sinks/incidents.ts';
import { openIncidentsByKind } from '../../store/operations.ts';
import { streamBody } from '../../store/bodies.ts';
import { rawHashOf } from '../../store/inbox/inbox.ts';
import { findIncident, listIncidents } from '../../store/incidents.ts';
import { idParam, notFound, PageOf, pageQuery, pagingById } from '../params.ts';
import { route } from '../route.ts';

const Text = Type.String();

const IncidentView = Type.Object({
  id: Text,
  kind: Type.Enum(TROUBLE_KINDS),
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

const settling = (verb: 'retry' | 'dismiss', status: 'retried' | 'dismissed', summary: string) =>
  route({
    method: 'post',
    path: `/api/incidents/:id/${verb}`,
    summary,
    roles: ['admin'],
    response: IncidentView,
    async handle({ parts, actor, params }) {
      return { body: incidentView(await settleIncident(parts, actor, idParam(params.id, 'incident'), status)) };
    },
  });

export const incidentRoutes = [
  route({
    method: 'get',
    path: '/api/incidents',
    summary: 'List work that stalled, newest first. By default, what is still open.',
    roles: ['admin'],
    query: Options({ status: Type.Enum(INCIDENT_STATUSES), ...pagingById }),
    response: PageOf('incidents', IncidentView),
    async handle({ parts, query }) {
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
    async handle({ parts }) {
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
    async handle({ parts: { db, tokens }, params }) {
      const incident = await findIncident(db, idParam(params.id, 'incident'));
      const hash = incident && 'inboxId' in incident.remedy && (await rawHashOf(db, incident.remedy.inboxId));
      if (!hash) throw notFound('message');
      const bytes = tokens.maskStream(streamBody(db, hash));
      return { file: { bytes, filename: `${incident.id}.eml`, contentType: 'message/rfc822' } };
    },
  }),
  settling('retry', 'retried', 'Close an incident and run its work again. If that fails too, there is a new incident.'),
  settling('dismiss', 'dismissed', 'Close an incident, and leave its work undone.'),
];
