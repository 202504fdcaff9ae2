import { reading, USERS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'GET /api/items/:id/indexing': reading,
  'GET /api/stats': { may: USERS },
};
