import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Socket } from 'node:net';
import type { Express } from 'express';
import type { Pems } from '../operations/certificate.ts';

/** How long requests under way get to finish when the server stops. */
export const GRACE_MS = 5000;

/** Each may hold a small body. */
const MAX_CONNECTIONS = 10_000;

/** Longer than the minute for which proxies keep a connection, or they would now and then write to a closed one. */
const KEEP_ALIVE_MS = 75_000;

/**
 * express gives each request and response a new prototype, which throws away what V8 has learnt of them and costs
 * a third of the time of a request. This server makes them with that prototype, so nothing needs changing.
 */
export function createHttpServer(pems?: Pems) {
  class Request extends IncomingMessage {}
  class Response extends ServerResponse<Request> {}
  const classes = { IncomingMessage: Request, ServerResponse: Response as typeof ServerResponse };
  const secure = pems && createSecureServer({ ...classes, ...pems });
  const server: Server = secure ?? createServer(classes);
  server.keepAliveTimeout = KEEP_ALIVE_MS;
  server.maxConnections = MAX_CONNECTIONS;
  const sockets = new Set<Socket>();
  server.on(secure ? 'secureConnection' : 'connection', (socket: Socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
  });
  function closeIdle(): void {
    server.closeIdleConnections();
    // Browsers and fetch open connections ahead of need, which Node.js does not count as idle.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }
  return {
    server,
    serve(app: Express): void {
      app.request = Object.setPrototypeOf(Request.prototype, app.request) as Express['request'];
      app.response = Object.setPrototypeOf(Response.prototype, app.response) as Express['response'];
      server.on('request', app);
    },
    useCertificate: (renewed: Pems) => secure?.setSecureContext(renewed),
    /** Takes no more requests, and resolves once those under way are answered or have had their time. */
    async close(): Promise<void> {
      const impatience = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      // A connection that is kept alive becomes idle only when its answer has gone.
      const tidying = setInterval(closeIdle, 20);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(impatience);
      clearInterval(tidying);
    },
  };
}
