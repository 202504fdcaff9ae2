import type { Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'POST /api/backup': { may: ['operator'] },
};
