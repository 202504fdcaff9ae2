import { AUTHORS, TABLE_READERS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'GET /api/workflows/:name/versions': { may: TABLE_READERS },
  'POST /api/authoring/simulate': { may: AUTHORS, gives: 400 },
};
