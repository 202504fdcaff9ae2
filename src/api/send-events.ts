import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { positionText, type Position } from '../model/observer.ts';
import type { Batch, Stream } from '../observers/observers.ts';
import type { Log } from '../runtime/log.ts';
import { problemBody, problemOf } from './errors.ts';

const HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  // Neither a compressor nor nginx may hold events back.
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
  // Kept alive after its stream, the connection would hold up a server that is stopping.
  connection: 'close',
};
const STALLED_MS = 60_000;

// HTML Living Standard §9.2.6. Events have no name, so that `onmessage` gets them all.
const frame = (position: Position, data: object) => `id: ${positionText(position)}\ndata: ${JSON.stringify(data)}\n\n`;

/** An id with no data raises no event, but lets a listener who hears little resume from close by. */
const textOf = ({ heard, end }: Batch) =>
  heard.map(({ position, event }) => frame(position, event)).join('') || `id: ${positionText(end)}\n\n`;

/** A reader that takes nothing for a minute is cut off. It can resume. */
async function drained(response: ServerResponse, signal: AbortSignal): Promise<void> {
  const impatience = setTimeout(() => response.destroy(), STALLED_MS);
  await once(response, 'drain', { signal }).catch(() => response.destroy());
  clearTimeout(impatience);
}

/** Server-sent events, read from the record no faster than the client takes them. */
export async function sendEvents(response: ServerResponse, stream: Stream, log: Log): Promise<void> {
  response.on('close', () => stream.end());
  if (response.destroyed || response.req.method === 'HEAD') stream.end();
  try {
    response.writeHead(200, HEADERS).write(`retry: 1000\nevent: ready\n${frame(stream.start, {})}`);
    for await (const batch of stream.batches()) {
      if (!response.write(textOf(batch))) await drained(response, stream.ended);
    }
  } catch (error) {
    if (!stream.ended.aborted) {
      response.write(`event: problem\ndata: ${JSON.stringify(problemBody(problemOf(error, log)))}\n\n`);
    }
  } finally {
    stream.end();
    response.end();
  }
}
