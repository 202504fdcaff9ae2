import { spell } from '../../scripts/spell-type.js';
import { DryRunView } from '../../src/api/submit.ts';
import { describeRoutes } from '../../src/api/routes/index.ts';

function of(call: string): any {
  const found = describeRoutes().find(
    ({ method, path }) => `${method.toUpperCase()} ${path}` === call.replace(' ', ' /api'),
  );
  if (!found) throw new Error(`There is no route ${call}.`);
  return found;
}

const rowOf = (call: string, key: string) => of(call).response.properties[key].items;
const statusOf = (plural: string) => of(`GET /${plural}/:name`).response.properties.status;

/** A PUT ignores `name` and `status`. */
function settingsOf(plural: string) {
  const { body } = of(`PUT /${plural}/:name`);
  const { name: _name, status: _status, ...properties } = body.properties;
  return { ...body, properties };
}

const ATTACHMENT = '/items/:id/attachments/:hash/:filename';

/** The files of src/client/types, and the schemas that each gives a name to. */
const FILES: Record<string, Record<string, any>> = {
  items: {
    Item: of('GET /items/:id').response,
    Attachment: of('GET /items/:id').response.properties.attachments.items,
    ItemQuery: of('GET /items').query,
    Snippet: rowOf('GET /items', 'items').properties.snippets.items,
    StatsQuery: of('GET /stats').query,
    Stats: of('GET /stats').response,
    NewItem: of('POST /folders/:name/items').body,
    ItemPatch: of('PATCH /items/:id').body,
    Transition: of('POST /items/:id/transitions').body,
    Answer: of('POST /items/:id/answers').body,
    Reassignment: of('POST /items/:id/reassign').body,
    Batch: of('POST /batch').body,
    BatchOutcome: rowOf('POST /batch', 'results'),
  },
  contents: {
    Message: rowOf('GET /items/:id/messages', 'messages'),
    MessageDetails: of('GET /items/:id/messages/:message').response,
    NewAttachment: of('POST /items/:id/attachments').body.properties.attachments.items,
    AttachmentPatch: of(`PATCH ${ATTACHMENT}`).body,
    AttachmentVersion: rowOf(`GET ${ATTACHMENT}/versions`, 'versions'),
    Indexing: of('GET /items/:id/indexing').response,
    Import: of('POST /folders/:name/imports').body,
    ImportResult: of('POST /folders/:name/imports').response,
    ExportQuery: of('GET /export').query,
  },
  audit: {
    EntryFacts: rowOf('GET /audit', 'entries'),
    AuditQuery: of('GET /audit').query,
    Verification: of('GET /audit/verify').response,
    Checkpoint: of('GET /audit/checkpoint').response,
    Hold: rowOf('GET /holds', 'holds'),
    Retention: of('PUT /folders/:name/retention').body,
  },
  site: {
    Me: of('GET /me').response,
    UserSettings: of('PUT /users/:email').body,
    Signature: of('GET /users/:email/signature').response,
    TokenRequest: of('POST /users/:email/tokens').body,
    IssuedToken: of('POST /users/:email/tokens').response,
    FolderSettings: of('PUT /folders/:name').body,
    Incident: rowOf('GET /incidents', 'incidents'),
    IncidentQuery: of('GET /incidents').query,
    Nodes: of('GET /nodes').response,
    Diagnosis: rowOf('POST /doctor', 'findings'),
  },
  outbox: {
    MailSet: of('POST /outbox').body,
    NewMail: of('POST /outbox').body.properties.messages.items,
    QueuedMail: rowOf('POST /outbox', 'messages'),
    OutgoingMail: rowOf('GET /outbox', 'messages'),
    OutgoingMailDetails: of('GET /outbox/:id').response,
    OutboxQuery: of('GET /outbox').query,
    OutboxCounts: of('GET /outbox/counts').response,
    MailSelection: of('POST /outbox/hold').body,
    Readdressing: of('POST /outbox/:id/resend').body,
    Steered: of('POST /outbox/hold').response,
    Suppression: rowOf('GET /suppressions', 'suppressions'),
  },
  'mail-in': {
    SourceSettings: settingsOf('sources'),
    SourceStatus: statusOf('sources'),
    SourceTest: of('POST /sources/:name/test').response,
    Routing: of('PUT /routing').body,
    RoutingSample: of('POST /routing/test').body,
    RoutingExplanation: of('POST /routing/test').response,
    FooterSettings: settingsOf('footers'),
    ReplySample: of('POST /replies/read').body,
    ReplyReading: of('POST /replies/read').response,
    WatchSettings: settingsOf('watches'),
    WatchStatus: statusOf('watches'),
  },
  'mail-out': {
    TransportSettings: settingsOf('transports'),
    TransportStatus: of('GET /transports/:name/status').response,
    TestMail: of('POST /transports/:name/test').body,
    TransportTest: of('POST /transports/:name/test').response,
    TransportSample: of('POST /transports/:name/explain').body,
    TransportChoice: rowOf('POST /transports/:name/explain', 'recipients'),
    WebhookSettings: settingsOf('webhooks'),
    WebhookStatus: statusOf('webhooks'),
    WebhookTest: of('POST /webhooks/:name/test').response,
    Rotation: of('POST /webhooks/:name/rotate').body,
    NewSecret: of('POST /webhooks/:name/rotate').response,
  },
  tables: {
    Table: of('PUT /workflows/:name').body,
    Publication: of('PUT /workflows/:name').response,
    TableSummary: rowOf('GET /workflows', 'workflows'),
    PublishedTable: of('GET /workflows/:name').response,
    StoredScript: of('GET /scripts/:name').response,
    MigrationPlan: of('POST /workflows/:name/migrations').body,
    MigrationPage: of('POST /workflows/:name/migrations').response,
  },
  backtests: {
    Backtest: of('POST /folders/:name/backtest').body,
    BacktestLine: of('POST /folders/:name/backtest').response,
  },
  traces: {
    Trace: DryRunView.properties.trace,
    DryRunOutcome: DryRunView.properties.results.items,
    Explanation: of('GET /items/:id/explanation').response,
  },
};

const NAMED = new Map(
  Object.entries(FILES).flatMap(([file, schemas]) =>
    Object.entries(schemas).map(([name, schema]) => [JSON.stringify(schema), { file, name }] as const),
  ),
);

function sourceOf(file: string): string {
  const imports = new Set<string>();

  function typeOf(schema: any): string {
    const named = NAMED.get(JSON.stringify(schema));
    if (named && named.file !== file) imports.add(`import type { ${named.name} } from './${named.file}.ts';`);
    return named?.name ?? spell(schema, typeOf);
  }

  const types = Object.entries(FILES[file]).map(([name, schema]) => `export type ${name} = ${spell(schema, typeOf)};`);
  const heading = "// Made from the routes' schemas. To make it again: WRITE_TYPES=1 npm test -- test/library/types";
  return [[heading, ...[...imports].sort()].join('\n'), ...types].join('\n\n');
}

/** The client's types, by file. They are written out so that they need none of the server's declarations. */
export const clientTypes = Object.keys(FILES).map((file) => ({
  file: `src/client/types/${file}.ts`,
  source: sourceOf(file),
}));
