import { Type, type Static, type TSchema } from 'typebox';
import { checkWithStoredScripts } from '../../administration/workflows.ts';
import { TableDiff } from '../../authoring/diff/report.ts';
import { ScenarioFileSchema } from '../../authoring/scenarios/format.ts';
import { ScenarioReportSchema, SimulationSchema, type Suite } from '../../authoring/scenarios/report.ts';
import { SharedScenarioRunner } from '../../authoring/scenarios/runner.ts';
import { tableJsonSchema } from '../../authoring/table-schema.ts';
import { TableTools } from '../../authoring/table-tools.ts';
import type { Limits } from '../../model/limits.ts';
import { AnyObject, checker, Name, Strict, StringMatching } from '../../model/schema.ts';
import { TableSchema } from '../../model/table.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import { findWorkflow, latestScripts } from '../../store/site.ts';
import type { Db } from '../../store/sql.ts';
import { TABLE_AUTHORS } from '../authentication.ts';
import { notFound, requireValid } from '../params.ts';
import { route, type HttpReply, type Route } from '../route.ts';

export interface AuthoringRouteParts {
  db: Db;
  sandbox: CommitParts['sandbox'];
  limits: Limits;
}

const Findings = Type.Array(Type.Object({ path: Type.String(), message: Type.String() }));

const { Optional } = Type;
const Text = Type.String();

const Operand = Type.Union(
  [StringMatching('NAME or NAME@VERSION', '[a-z0-9][a-z0-9_-]*(?:@[1-9][0-9]{0,8})?'), AnyObject],
  {
    description: 'A table, or NAME or NAME@VERSION of a published one.',
  },
);

const CsvFinding = Type.Object({
  severity: Type.Enum(['error', 'warning']),
  line: Optional(Type.Integer({ description: 'Of the CSV text.' })),
  path: Text,
  message: Text,
});

async function versionOf({ db }: AuthoringRouteParts, operand: Static<typeof Operand>) {
  if (typeof operand !== 'string') return { source: operand };
  const [name = '', version] = operand.split('@');
  const workflow = await findWorkflow(db, name, version ? Number(version) : undefined);
  if (!workflow) throw notFound(`table: ${operand}`);
  return workflow;
}

interface TableRoute<Body extends TSchema> {
  path: string;
  summary: string;
  body: Body;
  response: TSchema | 'file';
  answer(body: Static<Body>): Promise<HttpReply>;
}

/** Describes a route that stores nothing, and is a POST only because its body carries tables. */
function tableRoute<Body extends TSchema>(description: TableRoute<Body>) {
  const { path, summary, body: schema, response } = description;
  const check = checker(schema);
  return route<string, TSchema>({
    method: 'post',
    path,
    summary,
    roles: TABLE_AUTHORS,
    takes: 'table',
    body: schema,
    response,
    handle: ({ body }) => description.answer(requireValid(check(body), 'The body')),
  });
}

const download = (text: string, filename: string): HttpReply => ({ file: { bytes: Buffer.from(text), filename } });

const tableTools = new TableTools();

const WITHIN_MS = 15_000;

const checkUse = checker(Type.Array(Name, { maxItems: 50 }));

const SuiteBody = Strict({
  table: AnyObject,
  tests: ScenarioFileSchema,
  scripts: Type.Optional(
    Type.Record(Type.String(), Type.String(), { description: 'Sources to use in place of stored scripts.' }),
  ),
});

async function suiteOf(
  { db }: AuthoringRouteParts,
  { table, tests, scripts }: Static<typeof SuiteBody>,
): Promise<Suite> {
  const names = checkUse(table.use).value ?? [];
  const stored = names.length ? await latestScripts(db, names) : [];
  return {
    table,
    tests,
    scripts: { ...Object.fromEntries(stored.map(({ name, source }) => [name, source])), ...scripts },
  };
}

export function authoringRoutes(parts: AuthoringRouteParts): Route[] {
  let started: SharedScenarioRunner | undefined;
  const runners = () => (started ??= new SharedScenarioRunner(parts.limits));
  return [
    route({
      method: 'post',
      path: '/api/authoring/check',
      summary: 'Check a table and prove its rules, without publishing it.',
      roles: TABLE_AUTHORS,
      takes: 'table',
      body: TableSchema,
      response: Type.Object({ errors: Findings, warnings: Findings }),
      async handle({ body }) {
        const { errors, warnings } = await checkWithStoredScripts(parts, body);
        return { body: { errors, warnings } };
      },
    }),
    route({
      method: 'get',
      path: '/api/authoring/schema',
      summary: 'Read the JSON Schema of table files, for an editor.',
      public: true,
      response: AnyObject,
      handle: async () => ({ body: tableJsonSchema() }),
    }),
    tableRoute({
      path: '/api/authoring/diagram',
      summary: "Draw a table's states and transitions, as Mermaid (the default) or SVG.",
      body: Strict({ table: Operand, format: Optional(Type.Enum(['mermaid', 'svg'])) }),
      response: Type.Object({ format: Text, diagram: Text }),
      async answer({ table, format = 'mermaid' }) {
        return { body: { format, diagram: await tableTools.run(format, (await versionOf(parts, table)).source) } };
      },
    }),
    tableRoute({
      path: '/api/authoring/diff',
      summary: 'List what differs in meaning between two tables.',
      body: Strict({ from: Operand, to: Operand }),
      response: TableDiff,
      async answer({ from, to }) {
        return { body: await tableTools.run('diff', await versionOf(parts, from), await versionOf(parts, to)) };
      },
    }),
    tableRoute({
      path: '/api/authoring/rows/export',
      summary: "Give a table's rows as CSV.",
      body: Strict({ table: Operand }),
      response: 'file',
      async answer({ table }) {
        return download(await tableTools.run('export', (await versionOf(parts, table)).source), 'rows.csv');
      },
    }),
    tableRoute({
      path: '/api/authoring/rows/import',
      summary: 'Make a table of rows in CSV, and of the other keys of "into". Nothing is published.',
      body: Strict({ csv: Text, into: Optional(Operand) }),
      response: Type.Object({ table: AnyObject, findings: Type.Array(CsvFinding) }),
      async answer({ csv, into }) {
        const base = into === undefined ? undefined : await versionOf(parts, into);
        return { body: await tableTools.run('import', csv, base?.source) };
      },
    }),
    route({
      method: 'post',
      path: '/api/authoring/test',
      summary: 'Play scenarios against a table, on a virtual clock. Nothing is stored or sent, or run with privileges.',
      roles: TABLE_AUTHORS,
      body: Strict({
        ...SuiteBody.properties,
        only: Type.Optional(Type.String({ description: 'Plays only the scenarios with this in their name.' })),
      }),
      response: ScenarioReportSchema,
      async handle({ body }) {
        const suite = await suiteOf(parts, body);
        return {
          body: await runners().use((runner) => runner.run(suite, { only: body.only, withinMs: WITHIN_MS })),
        };
      },
    }),
    route({
      method: 'post',
      path: '/api/authoring/simulate',
      summary: 'Play the first scenario as a test would, and tell what each step did: its rows, mail and timers.',
      roles: TABLE_AUTHORS,
      body: SuiteBody,
      response: SimulationSchema,
      async handle({ body }) {
        const suite = await suiteOf(parts, body);
        return { body: await runners().use((runner) => runner.simulate(suite, WITHIN_MS)) };
      },
    }),
    route({
      method: 'get',
      path: '/api/authoring/test/schema',
      summary: 'Read the JSON Schema of a scenario file.',
      roles: TABLE_AUTHORS,
      response: AnyObject,
      handle: async () => ({ body: ScenarioFileSchema }),
    }),
  ];
}
