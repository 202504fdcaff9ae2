import { once } from 'node:events';
import { createServer, request, type IncomingMessage, type OutgoingHttpHeaders, type RequestListener } from 'node:http';
import type { AddressInfo, Server } from 'node:net';
import { duplexPair } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type { Fetch } from '../client/connection.ts';
import { isObject, type Json } from '../model/json.ts';
import { messageOf, StartError } from '../model/problem.ts';

const REASONS: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'this user may not open that port',
  EADDRNOTAVAIL: 'that is no address of this machine',
};

/** Gives the port, which the system picks if it was 0. `prefix` begins the names of the settings to blame. */
export async function listen(server: Server, { host, port }: { host: string; port: number }, prefix: string) {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const reason = REASONS[(error as NodeJS.ErrnoException).code ?? ''] ?? messageOf(error);
    throw new StartError(`Cannot listen on ${host}:${port}: ${reason}. Set ${prefix}PORT or ${prefix}HOST.`);
  }
  return (server.address() as AddressInfo).port;
}

export const httpUrl = (host: string, port: number): string => {
  const reachable = { '0.0.0.0': '127.0.0.1', '::': '::1' }[host] ?? host;
  return `http://${reachable.includes(':') ? `[${reachable}]` : reachable}:${port}`;
};

/** A fetch for addresses below `url`. It speaks HTTP through memory, so it needs no port and skips no check. */
export function inProcess(api: RequestListener, url: string): Fetch {
  const server = createServer(api);
  return async (address, init) => {
    const { method, headers, body } = init as { method: string; headers: Record<string, string>; body?: string };
    const [near, far] = duplexPair();
    near.on('close', () => far.destroy());
    far.on('close', () => near.destroy());
    server.emit('connection', far);
    try {
      const sent = request({ method, headers, path: address.slice(url.length), createConnection: () => near });
      // A refusal may come before the body has been read, and hanging up then is no fault.
      sent.on('error', () => {});
      const [answer] = (await once(sent.end(body), 'response')) as [IncomingMessage];
      const bytes = await buffer(answer);
      return new Response(bytes.length > 0 ? bytes : null, { status: answer.statusCode });
    } finally {
      near.destroy();
    }
  };
}

/** Only through the keys that hold views, so that nothing in people's own fields is touched. */
function prefixAttachments(view: Json | undefined, prefix: string): void {
  if (!isObject(view)) return;
  for (const file of [view.attachments].flat()) {
    if (isObject(file) && typeof file.url === 'string') file.url = prefix + file.url;
  }
  for (const inner of [view.item, view.items, view.results, view.messages].flat()) prefixAttachments(inner, prefix);
}

/** The API gives paths from its own root. Where its public address has a path, that goes in front of them. */
export function servedAt(url: string, api: RequestListener): RequestListener {
  const prefix = new URL(url).pathname.replace(/\/$/, '');
  if (!prefix) return api;
  return (incoming, response) => {
    const [writeHead, end] = [response.writeHead.bind(response), response.end.bind(response)];
    const writePrefixed = (status: number, headers?: OutgoingHttpHeaders) => {
      const location = headers?.location?.startsWith('/') && { location: prefix + headers.location };
      if (!String(headers?.['content-type']).startsWith('application/json')) return writeHead(status, headers);
      const endPrefixed = (json: string) => {
        const view = JSON.parse(json) as Json;
        prefixAttachments(view, prefix);
        const text = JSON.stringify(view);
        Object.assign(response, { writeHead, end });
        return writeHead(status, { ...headers, ...location, 'content-length': Buffer.byteLength(text) }).end(text);
      };
      return Object.assign(response, { end: endPrefixed });
    };
    api(incoming, Object.assign(response, { writeHead: writePrefixed }));
  };
}
