import { SESSIONS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'PUT /api/me/delegate': { may: SESSIONS, body: { to: 'stranger@example.com' } },
  'DELETE /api/me/delegate': { may: SESSIONS },
};
