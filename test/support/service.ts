import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export type Service = Awaited<ReturnType<typeof startService>>;

/** A stand-in for an outside service, on loopback. It answers 200 with `{}` until `answer` is replaced. */
export async function startService() {
  const server = createServer(async (request, response) => {
    const body = await text(request).catch(() => undefined);
    if (body === undefined) return;
    const call = { method: request.method, url: request.url, headers: request.headers, body };
    service.calls.push(call);
    const [status, json] = service.answer(call, response) ?? [];
    if (status) response.writeHead(status).end(JSON.stringify(json));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const service = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls: [] as any[],
    /** Gives a status and a body, or else writes the response itself. */
    answer: (_call: any, _response: ServerResponse): [number, unknown?] | undefined | void => [200, {}],
    stop: () => server.close().closeAllConnections(),
  };
  return service;
}
