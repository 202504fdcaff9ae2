import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import type { Response } from 'express';
import { positionText, type Position } from '../model/observer.ts';
import type { EventStream, StreamBatch } from '../observers/observers.ts';
import type { Log } from '../runtime/log.ts';
import { problemBody, problemOf } from './errors.ts';

const LINE_HEADERS = { 'content-type': 'application/x-ndjson; charset=utf-8', 'cache-control': 'no-store' };
/** A client that reads nothing for this long is disconnected, so that it cannot hold the work open. */
const STALLED_MS = 120_000;

export function dropIfStalled(response: ServerResponse): void {
  // A call from within the process comes on a plain stream, which has no timeout.
  if (response.socket instanceof Socket) response.setTimeout(STALLED_MS);
}

/**
 * Sends JSON Lines, no faster than the client reads them. An error before the first line is an ordinary error answer,
 * and a later one is sent as the last line.
 */
export async function sendLines(response: Response, lines: AsyncGenerator<object>, log: Log): Promise<void> {
  const first = await lines.next();
  async function* text() {
    try {
      for (let line = first; !line.done; line = await lines.next()) yield `${JSON.stringify(line.value)}\n`;
    } catch (error) {
      yield `${JSON.stringify({ type: 'problem', ...problemBody(problemOf(error, log)) })}\n`;
    }
  }
  response.writeHead(200, LINE_HEADERS);
  dropIfStalled(response);
  // It fails only where the client has gone, and then there is nobody to tell.
  await pipeline(text, response).catch(() => {});
  await lines.return(undefined);
}

const EVENT_HEADERS = {
  'content-type': 'text/event-stream; charset=utf-8',
  // Neither a compressor nor nginx may hold events back.
  'cache-control': 'no-store, no-transform',
  'x-accel-buffering': 'no',
  // If the connection were kept alive after its stream, it would hold up a server that is stopping.
  connection: 'close',
};
const EVENTS_STALLED_MS = 60_000;

// HTML Living Standard §9.2.6. Events have no name, so that `onmessage` gets them all.
const frame = (position: Position, data: object) => `id: ${positionText(position)}\ndata: ${JSON.stringify(data)}\n\n`;

/** An empty batch is sent as an id alone. That raises no event, but lets the client resume from a recent position. */
const textOf = ({ entries, end }: StreamBatch) =>
  entries.map(({ position, event }) => frame(position, event)).join('') || `id: ${positionText(end)}\n\n`;

/** Waits for the client to read. One that reads nothing for a minute is disconnected, and can resume later. */
async function drained(response: ServerResponse, signal: AbortSignal): Promise<void> {
  const deadline = setTimeout(() => response.destroy(), EVENTS_STALLED_MS);
  await once(response, 'drain', { signal }).catch(() => response.destroy());
  clearTimeout(deadline);
}

/** Sends server-sent events, reading the audit trail no faster than the client takes them. */
export async function sendEvents(response: ServerResponse, stream: EventStream, log: Log): Promise<void> {
  response.on('close', () => stream.end());
  if (response.destroyed || response.req.method === 'HEAD') stream.end();
  try {
    response.writeHead(200, EVENT_HEADERS).write(`retry: 1000\nevent: ready\n${frame(stream.start, {})}`);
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
