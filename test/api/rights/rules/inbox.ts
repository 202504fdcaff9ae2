import { ADMINS, SESSIONS, type Rule } from '../callers.ts';

/** The site is not in local mode. */
const trial = { may: ADMINS, gives: 404 };

export const RULES: Record<string, Rule> = {
  'PUT /api/me/delegate': { may: SESSIONS, body: { to: 'stranger@example.com' } },
  'DELETE /api/me/delegate': { may: SESSIONS },
  'POST /api/sign-in/server': { may: ['operator'] },
  'GET /api/trial/mail': trial,
  'GET /api/trial/mail/:id': trial,
  'POST /api/trial/mail/:id/replies': { ...trial, body: { from: 'asked@example.com', text: 'Approved' } },
};
