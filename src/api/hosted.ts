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

/** An event stream has no end to wait for. */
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
    const [near, far] = duplexPair();
    near.on('close', () => far.destroy());
    far.on('close', () => near.destroy());
    server.emit('connection', far);
    try {
      const sent = request({ method, headers, signal, path: address.slice(url.length), createConnection: () => near });
      // A refusal may come before the body has been read, and hanging up then is no fault.
      sent.on('error', () => {});
      const [answer] = (await once(sent.end(body), 'response')) as [IncomingMessage];
      answer.on('close', () => near.destroy());
      const type = answer.headers['content-type'];
      return new Response(await bodyOf(answer), {
        status: answer.statusCode,
        headers: type ? { 'content-type': type } : {},
      });
    } catch (error) {
      near.destroy();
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
  // A number too large would be written as null, which removes a field. The API itself is stricter about depth.
  const fault = storageFault(body, 2 * jsonDepth);
  if (fault) return { code: 'bad_request', detail: `The body ${fault}.` };
  request.body = Buffer.from(JSON.stringify(body));
  return undefined;
}

/** The API for a program that hosts it, whose requests no listener of ours can stop or wait for. */
export function hosted(api: RequestListener, routes: Route[], url: string, jsonDepth: number) {
  const underWay = new Set<ServerResponse>();
  let isClosed = false;
  function serve(request: HostRequest, response: ServerResponse): void {
    if (isClosed) return refuse(response, { code: 'unavailable', detail: 'Buckslip has been closed.' });
    const problem = restoreBody(request, jsonDepth);
    if (problem) return refuse(response, problem);
    if (!response.destroyed) underWay.add(response.once('close', () => underWay.delete(response)));
    api(request, response);
  }
  return {
    fetch: inProcess(serve, url),
    /** Only our own routes reach the API, whose last word is "not found". */
    router(): Router {
      const router = Router().get(['/healthz', '/api/openapi.json'], serve);
      for (const { method, path } of routes) router[method](path, serve);
      return router;
    },
    async close(): Promise<void> {
      isClosed = true;
      const impatience = setTimeout(() => underWay.forEach((response) => response.destroy()), GRACE_MS);
      await Promise.allSettled(Array.from(underWay, (response) => once(response, 'close')));
      clearTimeout(impatience);
    },
  };
}
