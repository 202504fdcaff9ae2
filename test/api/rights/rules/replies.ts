import { ADMINS, OWNERS, USERS, type Rule } from '../callers.ts';

const FOOTER = { text: 'Building better bridges since 1921' };

const stored: Rule['path'] = async ({ site }) => {
  await site.admin.ok('PUT', '/api/footers/motto', FOOTER);
  return '/api/footers/motto';
};

export const RULES: Record<string, Rule> = {
  'POST /api/replies/read': { may: USERS, body: { text: 'Approved' } },
  'GET /api/users/:email/signature': { may: OWNERS },
  'DELETE /api/users/:email/signature': { may: OWNERS },
  'GET /api/footers': { may: ADMINS },
  'GET /api/footers/:name': { may: ADMINS, path: stored },
  'PUT /api/footers/:name': { may: ADMINS, body: FOOTER },
  'DELETE /api/footers/:name': { may: ADMINS, path: stored },
};
