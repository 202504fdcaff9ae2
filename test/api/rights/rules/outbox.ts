import { ADMINS, MAILERS, type Rule } from '../callers.ts';

const messages = [
  { to: 'ann@example.com', held: true, html: '<b>Due</b>', attachments: [{ filename: 'a.txt', base64: 'YQ==' }] },
];
const held = async ({ callers }: any) =>
  `/api/outbox/${(await callers.mailer.ok('POST', '/api/outbox', { messages })).messages[0].id}`;
const SUPPRESSED = '/api/suppressions/nobody@example.com';

export const RULES: Record<string, Rule> = {
  'POST /api/outbox': { may: MAILERS, body: { messages } },
  'GET /api/outbox': { may: MAILERS },
  'GET /api/outbox/counts': { may: MAILERS },
  'GET /api/outbox/:id': { may: MAILERS },
  'GET /api/outbox/:id/attachments/:hash/:filename': {
    may: MAILERS,
    path: async (world) => (await world.callers.mailer.get(await held(world))).attachments[0].url,
  },
  'GET /api/outbox/:id/page': { may: MAILERS, path: async (world) => `${await held(world)}/page` },
  'GET /api/suppressions': { may: ADMINS },
  'PUT /api/suppressions/:address': { may: ADMINS, path: () => SUPPRESSED },
  'DELETE /api/suppressions/:address': {
    may: ADMINS,
    path: ({ site }) => site.admin.ok('PUT', SUPPRESSED).then(() => SUPPRESSED),
  },
};

for (const verb of ['hold', 'release', 'cancel', 'resend']) {
  RULES[`POST /api/outbox/${verb}`] = { may: MAILERS, body: { recipient: 'nobody@example.com' } };
  RULES[`POST /api/outbox/:id/${verb}`] = { may: MAILERS, path: async (world) => `${await held(world)}/${verb}` };
}
