import { ADMINS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'GET /api/incidents/count': { may: ADMINS },
};
