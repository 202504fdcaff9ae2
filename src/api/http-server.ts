import { createServer, IncomingMessage, ServerResponse, type Server } from 'node:http';
import type { Express } from 'express';

/** How long requests under way get to finish when the server stops. */
export const GRACE_MS = 5000;

/**
 * express gives each request and response a new prototype, which throws away what V8 has learnt of them and costs
 * a third of the time of a request. This server makes them with that prototype, so nothing needs changing.
 */
export function createHttpServer(): { server: Server; serve(this: void, app: Express): void } {
  class Request extends IncomingMessage {}
  class Response extends ServerResponse<Request> {}
  const server = createServer({ IncomingMessage: Request, ServerResponse: Response as typeof ServerResponse });
  function serve(app: Express): void {
    app.request = Object.setPrototypeOf(Request.prototype, app.request) as Express['request'];
    app.response = Object.setPrototypeOf(Response.prototype, app.response) as Express['response'];
    server.on('request', app);
  }
  return { server, serve };
}
