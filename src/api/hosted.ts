import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { duplexPair } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { ReadableStream } from 'node:stream/web';
import { Router } from 'express';
import { storageFault } from '../model/json.ts';
import type { Problem } from '../model/problem.ts';
import { problemReply } from './errors.ts';
import { GRACE_MS } from './http-server.ts';
import type { Route } from './route.ts';

type Sent = { method: string; headers: Record<string, string>; body?: string; signal?: AbortSignal };

/** An event stream never ends, so it is passed on as a stream. Any other answer is read whole. */
async function bodyOf(answer: IncomingMessage): Promise<ReadableStream | Buffer | null> {
  if (answer.headers['content-type']?.startsWith('text/event-stream')) return ReadableStream.from(answer);
  const bytes = await buffer(answer);
  return bytes.length > 0 ? bytes : null;
}

/** A fetch for addresses below `url`. It speaks HTTP through memory, so it needs no port and skips no check. */
function inProcess(api: RequestListener, url: string) {
  const server = createServer(api);
  return async (address: string, init: RequestInit): Promise<Response> => {
    const { method, headers, body, signal } = init as Sent;
    const [clientSide, serverSide] = duplexPair();
    clientSide.on('close', () => serverSide.destroy());
    serverSide.on('close', () => clientSide.destroy());
    server.emit('connection', serverSide);
    try {
      const sent = request({
        method,
        headers,
        signal,
        path: address.slice(url.length),
        createConnection: () => clientSide,
      });
      // A refusal may come before the body has been read, and hanging up then is no fault.
      sent.on('error', () => {});
      const [answer] = (await once(sent.end(body), 'response')) as [IncomingMessage];
      answer.on('close', () => clientSide.destroy());
      const type = answer.headers['content-type'];
      return new Response(await bodyOf(answer), {
        status: answer.statusCode,
        headers: type ? { 'content-type': type } : {},
      });
    } catch (error) {
      clientSide.destroy();
      throw error;
    }
  };
}

function refuse(response: ServerResponse, problem: Problem): void {
  const { status, headers, body } = problemReply(problem);
  response.writeHead(status, headers).end(JSON.stringify(body));
}

type HostRequest = IncomingMessage & { body?: unknown };

/** Where the host's own parser has read the body, this puts the bytes back, or says why it cannot. */
function restoreBody(request: HostRequest, jsonDepth: number): Problem | undefined {
  const { body, headers, readableDidRead } = request;
  request.body = undefined;
  if (!readableDidRead) return undefined;
  const isJson = /^application\/([\w.-]+\+)?json\b/i.test(headers['content-type'] ?? '');
  if (!isJson || typeof body !== 'object' || Buffer.isBuffer(body)) {
    const detail =
      'The program that hosts Buckslip has used up the body. It must mount Buckslip before its body parsers.';
    return { code: 'internal', detail };
  }
  // JSON.stringify would turn an infinite number into null, which removes a field. Depth is checked properly later.
  const fault = storageFault(body, 2 * jsonDepth);
  if (fault) return { code: 'bad_request', detail: `The body ${fault}.` };
  request.body = Buffer.from(JSON.stringify(body));
  return undefined;
}

/**
 * The API for a program that hosts Buckslip. Its requests do not pass our listener, so they are tracked here, to be
 * waited for on closing.
 */
export function hosted(api: RequestListener, routes: Route[], url: string, jsonDepth: number) {
  const openResponses = new Set<ServerResponse>();
  let isClosed = false;
  function serve(request: HostRequest, response: ServerResponse): void {
    if (isClosed) return refuse(response, { code: 'unavailable', detail: 'Buckslip has been closed.' });
    const problem = restoreBody(request, jsonDepth);
    if (problem) return refuse(response, problem);
    if (!response.destroyed) openResponses.add(response.once('close', () => openResponses.delete(response)));
    api(request, response);
  }
  return {
    fetch: inProcess(serve, url),
    /** Only our own paths are passed to the API, which would answer any of the host's paths with "not found". */
    router(): Router {
      const router = Router().get(['/healthz', '/api/openapi.json'], serve);
      for (const { method, path } of routes) router[method](path, serve);
      return router;
    },
    async close(): Promise<void> {
      isClosed = true;
      const deadline = setTimeout(() => openResponses.forEach((response) => response.destroy()), GRACE_MS);
      await Promise.allSettled(Array.from(openResponses, (response) => once(response, 'close')));
      clearTimeout(deadline);
    },
  };
}
