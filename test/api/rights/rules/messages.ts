import { ADMINS, reading, type Rule } from '../callers.ts';

const ofOrigin = (rest: string): Rule => ({ ...reading, path: () => `/api/items/:id/messages/origin${rest}` });

export const RULES: Record<string, Rule> = {
  'GET /api/items/:id/messages/:message': ofOrigin(''),
  'GET /api/items/:id/messages/:message/raw': ofOrigin('/raw'),
  'GET /api/items/:id/messages/:message/parts/:number': ofOrigin('/parts/1'),
  'GET /api/items/:id/messages/:message/inline/:contentId': { ...ofOrigin('/inline/logo'), gives: 404 },
  'POST /api/incidents/:id/erase': { may: ADMINS, body: { reason: 'Asked for' }, gives: 404 },
};
