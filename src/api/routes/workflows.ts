import { Type } from 'typebox';
import { Formed, Options } from '../../model/schema.ts';
import { TableSchema } from '../../model/table.ts';
import { publish } from '../../sinks/administration/workflows.ts';
import { findWorkflow, listWorkflows } from '../../store/workflows.ts';
import { nameParam, notFound } from '../params.ts';
import { route } from '../route.ts';

const Text = Type.String();
const version = { name: Text, version: Type.Integer() };
const published = { ...version, publishedBy: Text, publishedAt: Text };
const READERS = ['admin', 'author', 'auditor'];

export const workflowRoutes = [
  route({
    method: 'put',
    path: '/api/workflows/:name',
    summary: 'Publish a table. Changed text makes a new version; items stay on the version that they began with.',
    roles: ['admin', 'author'],
    takes: 'table',
    body: TableSchema,
    response: Type.Object({ ...version, warnings: Type.Array(Type.Object({ path: Text, message: Text })) }),
    handle: async ({ parts, actor, params, body }) => ({
      body: await publish(parts, actor, nameParam(params.name), body),
    }),
  }),
  route({
    method: 'get',
    path: '/api/workflows',
    summary: 'List the latest version of each table.',
    roles: READERS,
    response: Type.Object({ workflows: Type.Array(Type.Object(published)) }),
    handle: async ({ parts }) => ({ body: { workflows: await listWorkflows(parts.db) } }),
  }),
  route({
    method: 'get',
    path: '/api/workflows/:name',
    summary: 'Read a table: its latest version, unless you name one.',
    roles: READERS,
    query: Options({ version: Formed('a version number', '[1-9][0-9]{0,8}') }),
    response: Type.Object({ ...published, source: TableSchema }),
    async handle({ parts, params, query }) {
      const workflow = await findWorkflow(parts.db, params.name, query.version ? Number(query.version) : undefined);
      if (!workflow) throw notFound('table');
      return { body: workflow };
    },
  }),
];
