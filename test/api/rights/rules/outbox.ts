import { MAILERS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'POST /api/outbox': { may: MAILERS, body: { messages: [{ to: 'ann@example.com' }] } },
  'GET /api/outbox': { may: MAILERS },
  'GET /api/outbox/:id': { may: MAILERS },
};
