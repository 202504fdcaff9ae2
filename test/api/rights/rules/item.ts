import { OVERSEERS, reading, USERS, type Rule } from '../callers.ts';

export const RULES: Record<string, Rule> = {
  'GET /api/forms': { may: USERS },
  'GET /api/items/:id/form': reading,
  'GET /api/items/:id/diagram': reading,
  'GET /api/items/:id/hold': { may: OVERSEERS },
  'GET /api/items/:id/attachments/:hash/:filename/page': { ...reading, gives: 422 },
  'GET /api/items/:id/messages/:message/page': { ...reading, path: () => '/api/items/:id/messages/origin/page' },
};
