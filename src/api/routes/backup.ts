import type { ServerResponse } from 'node:http';
import { pipeline } from 'node:stream/promises';
import { requireServerToken } from '../sign-in/caller.ts';
import { route } from '../route.ts';
import { dropIfStalled } from '../send-lines.ts';

const HEADERS = {
  'content-type': 'application/gzip',
  'content-disposition': 'attachment; filename="buckslip.backup"',
  'cache-control': 'no-store',
};

export const backupRoutes = [
  route({
    method: 'post',
    path: '/api/backup',
    summary: "Download a backup of the whole database. It needs the server's own token.",
    response: 'file',
    async handle({ parts, actor }) {
      // It holds password hashes, which no administrator can otherwise see, and raw mail with live reply tokens.
      requireServerToken(actor);
      async function send(bytes: AsyncIterable<Buffer>, response: ServerResponse): Promise<void> {
        dropIfStalled(response.writeHead(200, HEADERS));
        await pipeline(bytes, response).catch((error: unknown) => parts.log.warn({ err: error }, 'a backup was cut'));
      }
      return { write: (response) => parts.backups.make(actor, (bytes) => send(bytes, response)) };
    },
  }),
];
