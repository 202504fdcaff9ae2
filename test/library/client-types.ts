import { spell } from '../../scripts/spell-type.js';
import { DryRunView } from '../../src/api/dry-run.ts';
import { ROUTES } from '../../src/api/routes/index.ts';

function of(call: string): any {
  const found = ROUTES.find(({ method, path }) => `${method.toUpperCase()} ${path}` === call.replace(' ', ' /api'));
  if (!found) throw new Error(`There is no route ${call}.`);
  return found;
}

const rowOf = (call: string, key: string) => of(call).response.properties[key].items;

/** The files of src/client/types, and the schemas that each gives a name to. */
const FILES: Record<string, Record<string, any>> = {
  items: {
    Item: of('GET /items/:id').response,
    Attachment: of('GET /items/:id').response.properties.attachments.items,
    ItemQuery: of('GET /items').query,
    NewItem: of('POST /folders/:name/items').body,
    ItemPatch: of('PATCH /items/:id').body,
    Transition: of('POST /items/:id/transitions').body,
    Answer: of('POST /items/:id/answers').body,
    Reassignment: of('POST /items/:id/reassign').body,
    Message: rowOf('GET /items/:id/messages', 'messages'),
    Batch: of('POST /batch').body,
    BatchOutcome: rowOf('POST /batch', 'results'),
  },
  audit: {
    EntryFacts: rowOf('GET /audit', 'entries'),
    AuditQuery: of('GET /audit').query,
    Verification: of('GET /audit/verify').response,
    Checkpoint: of('GET /audit/checkpoint').response,
  },
  site: {
    Me: of('GET /me').response,
    UserSettings: of('PUT /users/:email').body,
    TokenRequest: of('POST /users/:email/tokens').body,
    IssuedToken: of('POST /users/:email/tokens').response,
    FolderSettings: of('PUT /folders/:name').body,
    Incident: rowOf('GET /incidents', 'incidents'),
    IncidentQuery: of('GET /incidents').query,
    NewMail: of('POST /outbox').body.properties.messages.items,
    QueuedMail: rowOf('POST /outbox', 'messages'),
    OutgoingMail: rowOf('GET /outbox', 'messages'),
    OutboxQuery: of('GET /outbox').query,
  },
  tables: {
    Table: of('PUT /workflows/:name').body,
    Publication: of('PUT /workflows/:name').response,
    TableSummary: rowOf('GET /workflows', 'workflows'),
    PublishedTable: of('GET /workflows/:name').response,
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
