import { ADMINS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'GET /api/nodes': { may: ADMINS },
  'GET /api/metrics': { may: ADMINS },
  'GET /api/reindex': { may: ADMINS },
  'POST /api/reindex': { may: ADMINS },
  'POST /api/doctor': { may: ADMINS },
};
