import { Office } from '../../../../src/documents/office.ts';
import { ADMINS, reading, type Rule } from '../callers.ts';

const DISCARD = { type: 'discard' };
const spare = (rest = ''): Rule => ({
  may: ADMINS,
  async path({ site }) {
    await site.admin.ok('PUT', '/api/transports/spare', DISCARD);
    return `/api/transports/spare${rest}`;
  },
});

const converting = { ...reading, gives: (await new Office(undefined).isInstalled()) ? 200 : 503 };
let pdfPath: string | undefined;

export const RULES: Record<string, Rule> = {
  'GET /api/transports': { may: ADMINS },
  'GET /api/transports/:name': spare(),
  'PUT /api/transports/:name': { may: ADMINS, body: DISCARD, path: () => '/api/transports/spare' },
  'DELETE /api/transports/:name': spare(),
  'GET /api/transports/:name/status': { may: ADMINS, path: () => '/api/transports/default/status' },
  'POST /api/transports/:name/test': { ...spare('/test'), body: {} },
  'POST /api/transports/:name/explain': {
    may: ADMINS,
    body: { from: 'ann@example.com', to: 'bob@example.com' },
    path: () => '/api/transports/default/explain',
  },

  'GET /api/items/:id/pdf': converting,
  'GET /api/items/:id/messages/:message/pdf': { ...converting, path: () => '/api/items/:id/messages/origin/pdf' },
  'GET /api/items/:id/attachments/:hash/:filename/pdf': {
    ...reading,
    async path({ callers }) {
      const attachments = [{ filename: 'fare.pdf', contentType: 'application/pdf', base64: btoa('%PDF-1.4') }];
      pdfPath ??= `${(await callers.creator.submit('claims', { attachments })).attachments[0].url}/pdf`;
      return pdfPath;
    },
  },
};
