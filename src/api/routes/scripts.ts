import { Type } from 'typebox';
import { scriptText } from '../../engine/table/rows.ts';
import { OneOrMany, Strict } from '../../model/schema.ts';
import { storeScript } from '../../administration/workflows.ts';
import { latestScripts } from '../../store/site.ts';
import { nameParam, notFound } from '../params.ts';
import { route } from '../route.ts';

const Text = Type.String();
const ScriptView = Type.Object({ name: Text, version: Type.Integer(), source: Text, publishedBy: Text });

export const TABLE_AUTHORS = ['admin', 'author'];
export const TABLE_READERS = [...TABLE_AUTHORS, 'auditor'];

export const scriptRoutes = [
  route({
    method: 'put',
    path: '/api/scripts/:name',
    summary: 'Store a script for tables to use. A table takes up a new version when it is published again.',
    roles: TABLE_AUTHORS,
    body: Strict({ source: OneOrMany(Text, { description: 'JavaScript, as text or as a list of lines.' }) }),
    response: ScriptView,
    async handle({ parts, actor, params, body }) {
      return { body: await storeScript(parts, actor, nameParam(params.name), scriptText(body.source) ?? '') };
    },
  }),
  route({
    method: 'get',
    path: '/api/scripts',
    summary: 'List the latest version of each stored script.',
    roles: TABLE_READERS,
    response: Type.Object({ scripts: Type.Array(ScriptView) }),
    handle: async ({ parts }) => ({ body: { scripts: await latestScripts(parts.db) } }),
  }),
  route({
    method: 'get',
    path: '/api/scripts/:name',
    summary: 'Read the latest version of a stored script.',
    roles: TABLE_READERS,
    response: ScriptView,
    async handle({ parts, params }) {
      const [script] = await latestScripts(parts.db, [params.name]);
      if (!script) throw notFound('script');
      return { body: script };
    },
  }),
];
