import { ADMINS, USERS, type Rule } from '../callers.ts';

/** Nothing observes through it and no script calls it, so it is never connected to. */
const ENDPOINT = { url: 'https://hooks.example.com/' };

const stored = (rest = ''): Rule['path'] =>
  async function ({ site }) {
    await site.admin.ok('PUT', '/api/webhooks/erp', ENDPOINT);
    return `/api/webhooks/erp${rest}`;
  };

export const RULES: Record<string, Rule> = {
  'GET /api/webhooks': { may: ADMINS },
  'GET /api/webhooks/:name': { may: ADMINS, path: stored() },
  'PUT /api/webhooks/:name': { may: ADMINS, body: ENDPOINT },
  'DELETE /api/webhooks/:name': { may: ADMINS, path: stored() },
  'POST /api/webhooks/:name/rotate': { may: ADMINS, path: stored('/rotate'), body: {} },
  'POST /api/webhooks/:name/test': { may: ADMINS, gives: 404 },
  // A stream that opened would not end.
  'GET /api/events': { may: USERS, query: 'after=999999999-0', gives: 400 },
};
