import { Type } from 'typebox';
import { putFolder } from '../../administration/folders.ts';
import { publish, storeScript } from '../../administration/workflows.ts';
import { mayList, readsEverything } from '../../engine/rights.ts';
import { scriptText } from '../../engine/table/rows.ts';
import { FolderSchema, newFolder, type Folder } from '../../model/folder.ts';
import { OneOrMany, Options, Strict, StringMatching } from '../../model/schema.ts';
import { isAdhoc, TableSchema } from '../../model/table.ts';
import type { Actor } from '../../model/user.ts';
import type { CommitParts } from '../../sinks/parts.ts';
import { findWorkflow, latestScripts, listVersions, listWorkflows } from '../../store/site.ts';
import { TABLE_AUTHORS, TABLE_READERS } from '../authentication.ts';
import { nameParam, notFound } from '../params.ts';
import { route, type Route } from '../route.ts';
import { versionsAllowed } from '../submit.ts';

export type WorkflowRouteParts = CommitParts;

const Text = Type.String();
const ScriptView = Type.Object({ name: Text, version: Type.Integer(), source: Text, publishedBy: Text });

const Shown = Type.String({ description: 'Ignored in a PUT, so that what was read can be put back.' });
const FolderBody = Options({ name: Shown, address: Shown, ...FolderSchema.properties });
const { schedules: Schedules, ...always } = FolderBody.properties;
const FolderView = Strict({ ...Type.Required(Type.Object(always)).properties, schedules: Schedules });

/** A schedule holds the content of an item, so not every submitter may see it. */
const folderView = (folder: Folder, actor: Actor, domain: string) => ({
  ...folder,
  schedules: readsEverything(actor) ? folder.schedules : undefined,
  workflow: folder.workflow?.name ?? null,
  address: `${folder.name}@${domain}`,
});

const version = { name: Text, version: Type.Integer() };
const published = { ...version, publishedBy: Text, publishedAt: Text };

export const workflowRoutes = (parts: WorkflowRouteParts): Route[] => [
  route({
    method: 'put',
    path: '/api/workflows/:name',
    summary: 'Publish a table. Changed text makes a new version; items stay on the version that they began with.',
    roles: TABLE_AUTHORS,
    takes: 'table',
    body: TableSchema,
    response: Type.Object({ ...version, warnings: Type.Array(Type.Object({ path: Text, message: Text })) }),
    handle: async ({ actor, params, body, headers }) => ({
      body: await publish(parts, actor, nameParam(params.name), body, versionsAllowed(headers)),
    }),
  }),
  route({
    method: 'get',
    path: '/api/workflows',
    summary: 'List the latest version of each table, and the folders that use it.',
    roles: TABLE_READERS,
    response: Type.Object({ workflows: Type.Array(Type.Object({ ...published, folders: Type.Array(Text) })) }),
    async handle() {
      const { db, registry } = parts;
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
    async handle({ params }) {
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
    query: Options({ version: StringMatching('a version number', '[1-9][0-9]{0,8}') }),
    response: Type.Object({ ...published, source: TableSchema }),
    async handle({ actor, params, query }) {
      const workflow = await findWorkflow(parts.db, params.name, query.version ? Number(query.version) : undefined);
      // An ad-hoc table is part of its item, so only those who may read every item may read it here.
      if (!workflow || (isAdhoc(workflow) && !readsEverything(actor))) throw notFound('table');
      return { body: workflow };
    },
  }),
  route({
    method: 'put',
    path: '/api/scripts/:name',
    summary: 'Store a script for tables to use. A table takes up a new version when it is published again.',
    roles: TABLE_AUTHORS,
    body: Strict({ source: OneOrMany(Text, { description: 'JavaScript, as text or as a list of lines.' }) }),
    response: ScriptView,
    async handle({ actor, params, body }) {
      return { body: await storeScript(parts, actor, nameParam(params.name), scriptText(body.source) ?? '') };
    },
  }),
  route({
    method: 'get',
    path: '/api/scripts',
    summary: 'List the latest version of each stored script.',
    roles: TABLE_READERS,
    response: Type.Object({ scripts: Type.Array(ScriptView) }),
    handle: async () => ({ body: { scripts: await latestScripts(parts.db) } }),
  }),
  route({
    method: 'get',
    path: '/api/scripts/:name',
    summary: 'Read the latest version of a stored script.',
    roles: TABLE_READERS,
    response: ScriptView,
    async handle({ params }) {
      const [script] = await latestScripts(parts.db, [params.name]);
      if (!script) throw notFound('script');
      return { body: script };
    },
  }),
  route({
    method: 'put',
    path: '/api/folders/:name',
    summary: 'Add a folder, or replace its settings. With no workflow it is a plain store.',
    roles: ['admin'],
    body: FolderBody,
    response: FolderView,
    async handle({ actor, params, body }) {
      return {
        body: folderView(await putFolder(parts, actor, newFolder(nameParam(params.name), body)), actor, parts.domain),
      };
    },
  }),
  route({
    method: 'get',
    path: '/api/folders',
    summary: 'List the folders that you may submit to or read.',
    response: Type.Object({ folders: Type.Array(FolderView) }),
    async handle({ actor }) {
      const { registry, domain } = parts;
      const folders = registry.folders().filter((folder) => mayList(actor, folder));
      return { body: { folders: folders.map((folder) => folderView(folder, actor, domain)) } };
    },
  }),
  route({
    method: 'get',
    path: '/api/folders/:name',
    summary: "Read a folder's settings.",
    response: FolderView,
    async handle({ actor, params }) {
      const folder = await parts.registry.folder(params.name);
      if (!folder || !mayList(actor, folder)) throw notFound('folder');
      return { body: folderView(folder, actor, parts.domain) };
    },
  }),
];
