import { ADMINS, type Rule } from '../callers.ts';

/** It is not enabled, and its token endpoint is the site itself, which gives no token: no connection is ever made. */
const source = (tokenUrl: string) => ({
  host: '127.0.0.1',
  login: { user: 'ann', tokenUrl, clientId: 'buckslip', clientSecret: 'secret' },
  enabled: false,
});

const ofSource = (rest = ''): Rule => ({
  may: ADMINS,
  async path({ site }) {
    await site.admin.ok('PUT', '/api/sources/spare', source(`${site.server().url}/api/no-token`));
    return `/api/sources/spare${rest}`;
  },
});

export const RULES: Record<string, Rule> = {
  'GET /api/sources': { may: ADMINS },
  'GET /api/sources/:name': ofSource(),
  'PUT /api/sources/:name': {
    may: ADMINS,
    path: () => '/api/sources/spare',
    body: source('https://login.example.com'),
  },
  'DELETE /api/sources/:name': ofSource(),
  'POST /api/sources/:name/test': ofSource('/test'),
  'POST /api/sources/:name/poll': { ...ofSource('/poll'), gives: 409 },
  'GET /api/routing': { may: ADMINS },
  'PUT /api/routing': { may: ADMINS, body: {} },
  'POST /api/routing/test': { may: ADMINS, body: { envelopeTo: 'ann@example.com' } },
};
