import { Type } from 'typebox';
import { checkWithStoredScripts } from '../../../administration/check-table.ts';
import { tableJsonSchema } from '../../../authoring/table-schema.ts';
import { AnyObject } from '../../../model/schema.ts';
import { TableSchema } from '../../../model/table.ts';
import { route } from '../../route.ts';
import { TABLE_AUTHORS } from '../scripts.ts';

const Findings = Type.Array(Type.Object({ path: Type.String(), message: Type.String() }));

export const checkRoutes = [
  route({
    method: 'post',
    path: '/api/authoring/check',
    summary: 'Check a table and prove its rules, without publishing it.',
    roles: TABLE_AUTHORS,
    takes: 'table',
    body: TableSchema,
    response: Type.Object({ errors: Findings, warnings: Findings }),
    async handle({ parts, body }) {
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
];
