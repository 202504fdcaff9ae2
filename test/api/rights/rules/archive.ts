import { ADMINS, USERS, type Rule } from '../callers.ts';

/** The site has no import root, and so no watch. */
export const RULES: Record<string, Rule> = {
  'POST /api/folders/:name/imports': { may: [...ADMINS, 'manager'], body: { entries: [] } },
  'GET /api/export': { may: USERS, query: 'folder=spare' },
  'POST /api/export': { may: USERS, body: { folder: 'spare' } },
  'GET /api/watches': { may: ADMINS },
  'GET /api/watches/:name': { may: ADMINS, gives: 404 },
  'PUT /api/watches/:name': {
    may: ADMINS,
    gives: 409,
    body: { folder: 'spare', path: '.', as: 'creator@example.com' },
  },
  'DELETE /api/watches/:name': { may: ADMINS, gives: 404 },
  'POST /api/watches/:name/run': { may: ADMINS, gives: 404 },
};
