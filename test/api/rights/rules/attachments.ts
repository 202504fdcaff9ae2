import { editing, reading, type Rule } from '../callers.ts';

const attachments = [{ filename: 'fare.txt', base64: 'MTI=' }];
const onFreshFile =
  (ending = ''): Rule['path'] =>
  async ({ callers }) =>
    (await callers.creator.submit('claims', { attachments })).attachments[0].url + ending;

export const RULES: Record<string, Rule> = {
  'POST /api/items/:id/attachments': { ...editing, body: { attachments } },
  'PATCH /api/items/:id/attachments/:hash/:filename': { ...editing, path: onFreshFile() },
  'DELETE /api/items/:id/attachments/:hash/:filename': { ...editing, path: onFreshFile() },
  'POST /api/items/:id/attachments/:hash/:filename/versions': {
    ...editing,
    path: onFreshFile('/versions'),
    body: { attachments },
  },
  'GET /api/items/:id/attachments/:hash/:filename/versions': {
    ...reading,
    path: ({ mailed }) => `${mailed.attachments[0].url}/versions`,
  },
};
