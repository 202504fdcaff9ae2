import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { Socket } from 'node:net';
import type { Express } from 'express';
import type { Pems } from '../operations/certificate.ts';

/** How long requests under way get to finish when the server stops. */
export const GRACE_MS = 5000;

/** Small bodies do not count against the upload budget, so this limit is what bounds their memory. */
const MAX_CONNECTIONS = 10_000;

/**
 * Proxies keep an idle connection for a minute. If we closed it first, they would now and then write to a closed one.
 */
const KEEP_ALIVE_MS = 75_000;

export function createHttpServer(pems?: Pems) {
  // express sets the prototype of each request and response, which is slow unless they were made with it.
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
      const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
      // A connection that is kept alive becomes idle only when its answer has gone.
      const idleCloser = setInterval(closeIdle, 20);
      await new Promise((resolve) => server.close(resolve));
      clearTimeout(deadline);
      clearInterval(idleCloser);
    },
  };
}
