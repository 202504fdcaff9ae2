import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Received {
  path: string;
  headers: IncomingHttpHeaders;
  body: string;
  json: any;
}

/** An endpoint on loopback. A path answers 204 unless `answers` has something for it. */
export async function startReceiver() {
  const calls: Received[] = [];
  const answers = new Map<string, (response: ServerResponse) => unknown>();
  const server = createServer(async (request, response) => {
    const [path, body] = [request.url!.slice(1), await text(request)];
    calls.push({ path, headers: request.headers, body, json: JSON.parse(body) });
    (answers.get(path) ?? (() => response.writeHead(204).end()))(response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    answers,
    url: (path: string) => `http://127.0.0.1:${(server.address() as AddressInfo).port}/${path}`,
    at: (path: string) => calls.filter((call) => call.path === path),
    close() {
      server.closeAllConnections();
      return once(server.close(), 'close');
    },
  };
}
