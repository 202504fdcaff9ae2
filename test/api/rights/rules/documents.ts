import { USERS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'GET /api/audit/export': { may: USERS },
  'GET /api/states': { may: USERS },
};
