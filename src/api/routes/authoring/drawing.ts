import { Type, type Static, type TSchema } from 'typebox';
import { DrawingDesk } from '../../../authoring/table-tools.ts';
import { TableDiff } from '../../../authoring/diff/report.ts';
import { AnyObject, checker, Formed, Strict } from '../../../model/schema.ts';
import { findWorkflow } from '../../../store/site.ts';
import { accepted, notFound } from '../../params.ts';
import { route, type ApiParts, type Reply } from '../../route.ts';
import { TABLE_AUTHORS } from '../scripts.ts';

const { Optional } = Type;
const Text = Type.String();

const Operand = Type.Union([Formed('NAME or NAME@VERSION', '[a-z0-9][a-z0-9_-]*(?:@[1-9][0-9]{0,8})?'), AnyObject], {
  description: 'A table, or NAME or NAME@VERSION of a published one.',
});

const Finding = Type.Object({
  severity: Type.Enum(['error', 'warning']),
  line: Optional(Type.Integer({ description: 'Of the CSV text.' })),
  path: Text,
  message: Text,
});

async function versionOf({ db }: ApiParts, operand: Static<typeof Operand>) {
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
  answer(parts: ApiParts, body: Static<Body>): Promise<Reply>;
}

/** These store nothing. They are POSTs because they carry tables. */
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
    handle: ({ parts, body }) => description.answer(parts, accepted(check(body), 'The body')),
  });
}

const download = (text: string, filename: string): Reply => ({ file: { bytes: Buffer.from(text), filename } });

const routesAt = (desk: DrawingDesk) => [
  tableRoute({
    path: '/api/authoring/diagram',
    summary: "Draw a table's states and transitions, as Mermaid (the default) or SVG.",
    body: Strict({ table: Operand, format: Optional(Type.Enum(['mermaid', 'svg'])) }),
    response: Type.Object({ format: Text, diagram: Text }),
    async answer(parts, { table, format = 'mermaid' }) {
      return { body: { format, diagram: await desk.run(format, (await versionOf(parts, table)).source) } };
    },
  }),
  tableRoute({
    path: '/api/authoring/diff',
    summary: 'List what differs in meaning between two tables.',
    body: Strict({ from: Operand, to: Operand }),
    response: TableDiff,
    async answer(parts, { from, to }) {
      return { body: await desk.run('diff', await versionOf(parts, from), await versionOf(parts, to)) };
    },
  }),
  tableRoute({
    path: '/api/authoring/rows/export',
    summary: "Give a table's rows as CSV.",
    body: Strict({ table: Operand }),
    response: 'file',
    async answer(parts, { table }) {
      return download(await desk.run('export', (await versionOf(parts, table)).source), 'rows.csv');
    },
  }),
  tableRoute({
    path: '/api/authoring/rows/import',
    summary: 'Make a table of rows in CSV, and of the other keys of "into". Nothing is published.',
    body: Strict({ csv: Text, into: Optional(Operand) }),
    response: Type.Object({ table: AnyObject, findings: Type.Array(Finding) }),
    async answer(parts, { csv, into }) {
      const base = into === undefined ? undefined : await versionOf(parts, into);
      return { body: await desk.run('import', csv, base?.source) };
    },
  }),
];

export const drawingRoutes = routesAt(new DrawingDesk());
