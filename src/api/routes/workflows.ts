import { Type } from 'typebox';
import { readsEverything } from '../../engine/rights.ts';
import { Formed, Options } from '../../model/schema.ts';
import { isAdhoc, TableSchema } from '../../model/table.ts';
import { publish } from '../../administration/workflows.ts';
import { findWorkflow, listVersions, listWorkflows } from '../../store/site.ts';
import { nameParam, notFound } from '../params.ts';
import { route } from '../route.ts';
import { versionsAllowed } from '../submit.ts';
import { checkRoutes } from './authoring/check.ts';
import { drawingRoutes } from './authoring/drawing.ts';
import { historyRoutes } from './authoring/history.ts';
import { scenariosRoutes } from './authoring/scenarios.ts';
import { scriptRoutes, TABLE_AUTHORS, TABLE_READERS } from './scripts.ts';

const Text = Type.String();
const version = { name: Text, version: Type.Integer() };
const published = { ...version, publishedBy: Text, publishedAt: Text };

export const workflowRoutes = [
  route({
    method: 'put',
    path: '/api/workflows/:name',
    summary: 'Publish a table. Changed text makes a new version; items stay on the version that they began with.',
    roles: TABLE_AUTHORS,
    takes: 'table',
    body: TableSchema,
    response: Type.Object({ ...version, warnings: Type.Array(Type.Object({ path: Text, message: Text })) }),
    handle: async ({ parts, actor, params, body, headers }) => ({
      body: await publish(parts, actor, nameParam(params.name), body, versionsAllowed(headers)),
    }),
  }),
  route({
    method: 'get',
    path: '/api/workflows',
    summary: 'List the latest version of each table, and the folders that use it.',
    roles: TABLE_READERS,
    response: Type.Object({ workflows: Type.Array(Type.Object({ ...published, folders: Type.Array(Text) })) }),
    async handle({ parts: { db, registry } }) {
      const using = (name: string) =>
        registry.folders().flatMap((one) => (one.workflow?.name === name ? one.name : []));
      return { body: { workflows: (await listWorkflows(db)).map((one) => ({ ...one, folders: using(one.name) })) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/workflows/:name/versions',
    summary: 'List the versions of a table, newest first.',
    roles: TABLE_READERS,
    response: Type.Object({ versions: Type.Array(Type.Object(published)) }),
    async handle({ parts, params }) {
      const versions = await listVersions(parts.db, nameParam(params.name));
      if (versions.length === 0) throw notFound('table');
      return { body: { versions } };
    },
  }),
  route({
    method: 'get',
    path: '/api/workflows/:name',
    summary: 'Read a table: its latest version, unless you name one.',
    roles: TABLE_READERS,
    query: Options({ version: Formed('a version number', '[1-9][0-9]{0,8}') }),
    response: Type.Object({ ...published, source: TableSchema }),
    async handle({ parts, actor, params, query }) {
      const workflow = await findWorkflow(parts.db, params.name, query.version ? Number(query.version) : undefined);
      // An ad-hoc table is part of its item.
      if (!workflow || (isAdhoc(workflow) && !readsEverything(actor))) throw notFound('table');
      return { body: workflow };
    },
  }),
  ...scriptRoutes,
  ...checkRoutes,
  ...drawingRoutes,
  ...historyRoutes,
  ...scenariosRoutes,
];
