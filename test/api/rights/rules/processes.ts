import { ADMINS, reading, TABLE_READERS, USERS, type Rule } from '../callers.ts';

/** No folder may call it, so it is never connected to. */
const CONNECTION = { url: 'https://erp.example.com/', folders: [] };
const LIST = { rows: [{ centre: '0420' }], editors: ['manager@example.com'] };
const SEE_LIST = [...TABLE_READERS, 'manager'];

const stored = (route: string, body: object, rest = ''): Rule['path'] =>
  async function ({ site }) {
    await site.admin.ok('PUT', route, body);
    return route + rest;
  };
const list = (rest?: string) => ({ may: SEE_LIST, sees: SEE_LIST, path: stored('/api/lists/centres', LIST, rest) });
const connection = { may: ADMINS, path: stored('/api/connections/erp', CONNECTION) };

export const RULES: Record<string, Rule> = {
  'GET /api/lists': { may: USERS },
  'GET /api/lists/:name': list(),
  'PUT /api/lists/:name': { ...list(), may: [...ADMINS, 'manager'], body: { rows: [] } },
  'DELETE /api/lists/:name': { may: ADMINS, path: list().path },
  'GET /api/lists/:name/versions': list('/versions'),
  'GET /api/lists/:name/versions/:version': list('/versions/1'),
  'GET /api/connections': { may: ADMINS },
  'GET /api/connections/:name': connection,
  'PUT /api/connections/:name': { ...connection, body: CONNECTION },
  'DELETE /api/connections/:name': connection,
  'POST /api/connections/:name/test': { may: ADMINS, gives: 404 },
  'GET /api/items/:id/attachments/:hash/:filename/invoice': reading,
};
