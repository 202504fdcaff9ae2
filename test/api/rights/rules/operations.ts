import { ADMINS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'GET /api/nodes': { may: ADMINS },
  'GET /api/metrics': { may: ADMINS },
  'POST /api/doctor': { may: ADMINS },
};
