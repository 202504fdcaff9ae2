import type { ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';
import type { Log } from '../runtime/log.ts';
import { problemBody, problemOf } from './errors.ts';

const HEADERS = { 'content-type': 'application/x-ndjson; charset=utf-8', 'cache-control': 'no-store' };
/** A client that stops reading must not hold the work open. */
const STALLED_MS = 120_000;

export function dropIfStalled(response: ServerResponse): void {
  // A call from within the process comes on a plain stream, which has no timeout.
  if (response.socket instanceof Socket) response.setTimeout(STALLED_MS);
}

/** JSON Lines, made no faster than they are read. A fault before the first is an ordinary refusal, and later a line. */
export async function sendLines(response: Response, lines: AsyncGenerator<object>, log: Log): Promise<void> {
  const first = await lines.next();
  async function* text() {
    try {
      for (let line = first; !line.done; line = await lines.next()) yield `${JSON.stringify(line.value)}\n`;
    } catch (error) {
      yield `${JSON.stringify({ type: 'problem', ...problemBody(problemOf(error, log)) })}\n`;
    }
  }
  response.writeHead(200, HEADERS);
  dropIfStalled(response);
  // It fails only where the client has gone, and then there is nobody to tell.
  await pipeline(text, response).catch(() => {});
  await lines.return(undefined);
}
