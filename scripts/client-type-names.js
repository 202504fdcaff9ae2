// The names of the types that the package exports for its client. Each stands for a schema of a route.
import { describeRoutes } from '../src/api/routes/index.ts';
import { DryRunView } from '../src/api/submit.ts';

/** The routes by their method and their path below /api, such as `GET /items/:id`. */
export const ROUTES = new Map(
  describeRoutes().map((route) => [`${route.method.toUpperCase()} ${route.path.replace('/api', '')}`, route]),
);

function routeAt(name) {
  if (!ROUTES.has(name)) throw new Error(`There is no route ${name}.`);
  return ROUTES.get(name);
}

const rowOf = (name, key) => routeAt(name).response.properties[key].items;
const statusOf = (plural) => routeAt(`GET /${plural}/:name`).response.properties.status;

/** A PUT ignores `name` and `status`, so they are not settings. */
function settingsOf(plural) {
  const { body } = routeAt(`PUT /${plural}/:name`);
  const { name: _name, status: _status, ...properties } = body.properties;
  return { ...body, properties };
}

const ATTACHMENT = '/items/:id/attachments/:hash/:filename';

export const NAMED_SCHEMAS = {
  Item: routeAt('GET /items/:id').response,
  Attachment: routeAt('GET /items/:id').response.properties.attachments.items,
  ItemQuery: routeAt('GET /items').query,
  Snippet: rowOf('GET /items', 'items').properties.snippets.items,
  StatsQuery: routeAt('GET /stats').query,
  Stats: routeAt('GET /stats').response,
  NewItem: routeAt('POST /folders/:name/items').body,
  ItemPatch: routeAt('PATCH /items/:id').body,
  Transition: routeAt('POST /items/:id/transitions').body,
  Answer: routeAt('POST /items/:id/answers').body,
  Reassignment: routeAt('POST /items/:id/reassign').body,
  Batch: routeAt('POST /batch').body,
  BatchOutcome: rowOf('POST /batch', 'results'),

  Message: rowOf('GET /items/:id/messages', 'messages'),
  MessageDetails: routeAt('GET /items/:id/messages/:message').response,
  NewAttachment: routeAt('POST /items/:id/attachments').body.properties.attachments.items,
  AttachmentPatch: routeAt(`PATCH ${ATTACHMENT}`).body,
  AttachmentVersion: rowOf(`GET ${ATTACHMENT}/versions`, 'versions'),
  Indexing: routeAt('GET /items/:id/indexing').response,
  Import: routeAt('POST /folders/:name/imports').body,
  ImportResult: routeAt('POST /folders/:name/imports').response,
  ExportQuery: routeAt('GET /export').query,

  EntryFacts: rowOf('GET /audit', 'entries'),
  AuditQuery: routeAt('GET /audit').query,
  Verification: routeAt('GET /audit/verify').response,
  Checkpoint: routeAt('GET /audit/checkpoint').response,
  Hold: rowOf('GET /holds', 'holds'),
  Retention: routeAt('PUT /folders/:name/retention').body,

  Me: routeAt('GET /me').response,
  UserSettings: routeAt('PUT /users/:email').body,
  Signature: routeAt('GET /users/:email/signature').response,
  TokenRequest: routeAt('POST /users/:email/tokens').body,
  IssuedToken: routeAt('POST /users/:email/tokens').response,
  FolderSettings: routeAt('PUT /folders/:name').body,
  Incident: rowOf('GET /incidents', 'incidents'),
  IncidentQuery: routeAt('GET /incidents').query,
  Nodes: routeAt('GET /nodes').response,
  Diagnosis: rowOf('POST /doctor', 'findings'),

  MailSet: routeAt('POST /outbox').body,
  NewMail: routeAt('POST /outbox').body.properties.messages.items,
  QueuedMail: rowOf('POST /outbox', 'messages'),
  OutgoingMail: rowOf('GET /outbox', 'messages'),
  OutgoingMailDetails: routeAt('GET /outbox/:id').response,
  OutboxQuery: routeAt('GET /outbox').query,
  OutboxCounts: routeAt('GET /outbox/counts').response,
  MailSelection: routeAt('POST /outbox/hold').body,
  Readdressing: routeAt('POST /outbox/:id/resend').body,
  Steered: routeAt('POST /outbox/hold').response,
  Suppression: rowOf('GET /suppressions', 'suppressions'),

  SourceSettings: settingsOf('sources'),
  SourceStatus: statusOf('sources'),
  SourceTest: routeAt('POST /sources/:name/test').response,
  Routing: routeAt('PUT /routing').body,
  RoutingSample: routeAt('POST /routing/test').body,
  RoutingExplanation: routeAt('POST /routing/test').response,
  FooterSettings: settingsOf('footers'),
  ReplySample: routeAt('POST /replies/read').body,
  ReplyReading: routeAt('POST /replies/read').response,
  WatchSettings: settingsOf('watches'),
  WatchStatus: statusOf('watches'),

  TransportSettings: settingsOf('transports'),
  TransportStatus: routeAt('GET /transports/:name/status').response,
  TestMail: routeAt('POST /transports/:name/test').body,
  TransportTest: routeAt('POST /transports/:name/test').response,
  TransportSample: routeAt('POST /transports/:name/explain').body,
  TransportChoice: rowOf('POST /transports/:name/explain', 'recipients'),
  WebhookSettings: settingsOf('webhooks'),
  WebhookStatus: statusOf('webhooks'),
  WebhookTest: routeAt('POST /webhooks/:name/test').response,
  ConnectionSettings: settingsOf('connections'),
  ConnectionStatus: statusOf('connections'),
  ConnectionTest: routeAt('POST /connections/:name/test').response,
  List: routeAt('GET /lists/:name').response,
  ListSummary: rowOf('GET /lists', 'lists'),
  ListEdit: routeAt('PUT /lists/:name').body,
  ListEditQuery: routeAt('PUT /lists/:name').query,
  ListChange: routeAt('PUT /lists/:name').response,
  ListVersion: rowOf('GET /lists/:name/versions', 'versions'),
  Invoice: routeAt(`GET ${ATTACHMENT}/invoice`).response.properties.invoice.anyOf[0],
  Rotation: routeAt('POST /webhooks/:name/rotate').body,
  NewSecret: routeAt('POST /webhooks/:name/rotate').response,

  Table: routeAt('PUT /workflows/:name').body,
  Publication: routeAt('PUT /workflows/:name').response,
  TableSummary: rowOf('GET /workflows', 'workflows'),
  PublishedTable: routeAt('GET /workflows/:name').response,
  StoredScript: routeAt('GET /scripts/:name').response,
  MigrationPlan: routeAt('POST /workflows/:name/migrations').body,
  MigrationPage: routeAt('POST /workflows/:name/migrations').response,

  Backtest: routeAt('POST /folders/:name/backtest').body,
  BacktestLine: routeAt('POST /folders/:name/backtest').response,

  Trace: DryRunView.properties.trace,
  DryRunOutcome: DryRunView.properties.results.items,
  Explanation: routeAt('GET /items/:id/explanation').response,
};
