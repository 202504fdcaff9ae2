import { pipeline } from 'node:stream/promises';
import express, {
  type ErrorRequestHandler,
  type Express,
  type Request,
  type RequestHandler,
  type Response,
} from 'express';
import type { Limits } from '../model/limits.ts';
import type { DutyName } from '../model/node.ts';
import { Refusal } from '../model/problem.ts';
import { checker, Options } from '../model/schema.ts';
import type { Metrics } from '../operations/metrics.ts';
import { Throttled } from '../people/throttle.ts';
import type { Log } from '../runtime/log.ts';
import {
  createIdentify,
  requireOwnOrigin,
  requireRole,
  type AuthenticationParts,
  type Identify,
} from './authentication.ts';
import { consoleRouter } from './console.ts';
import { problemOf, problemReply } from './errors.ts';
import { openApiDocument } from './openapi.ts';
import { requireValid } from './params.ts';
import { bodyReader, UploadBudget } from './request-body.ts';
import type { HttpReply, Route } from './route.ts';
import { sendLines } from './streams.ts';

export interface AppParts extends AuthenticationParts {
  log: Log;
  limits: Limits;
  metrics: Metrics;
  duties: DutyName[];
  basePath: string;
}

const JSON_HEADERS = { 'content-type': 'application/json; charset=utf-8', 'cache-control': 'no-store' };
const PAGE_HEADERS = { ...JSON_HEADERS, 'content-type': 'text/html; charset=utf-8' };

/** Files come from untrusted senders, so a browser must download them, and never run them as one of our pages. */
const FILE_HEADERS = {
  'cache-control': 'no-store',
  'x-content-type-options': 'nosniff',
  'content-security-policy': "sandbox; default-src 'none'",
};

function send(response: Response, { status = 200, headers, body, file, html }: HttpReply, log: Log): void {
  if (file) {
    response.status(status).attachment(file.filename).set(FILE_HEADERS);
    if (/^[\w.+-]+\/[\w.+-]+$/.test(file.contentType ?? '')) response.setHeader('content-type', file.contentType ?? '');
    if (Buffer.isBuffer(file.bytes)) response.end(file.bytes);
    // A failure breaks the connection, which tells the client that the file is not whole.
    else pipeline(file.bytes, response).catch((error: unknown) => log.debug({ err: error }, 'a download was cut'));
  } else if (html !== undefined) {
    response.writeHead(status, { ...PAGE_HEADERS, ...headers }).end(html);
  } else if (body === undefined) {
    response.writeHead(status, headers).end();
  } else {
    const text = JSON.stringify(body);
    response.writeHead(status, { 'content-length': Buffer.byteLength(text), ...JSON_HEADERS, ...headers }).end(text);
  }
}

function sendProblem(response: Response, error: unknown, log: Log): void {
  const problem = problemOf(error, log);
  if (response.headersSent) response.destroy();
  else send(response, problemReply(problem, error instanceof Throttled ? error.seconds : undefined), log);
}

/** The caller is authenticated, and their role is checked, before any of the body is read. */
function handlerFor(route: Route, parts: AppParts, identify: Identify, uploads: UploadBudget): RequestHandler {
  const readBody = route.body && bodyReader(route, parts.limits, uploads);
  const checkBody = route.body && route.takes !== 'table' && checker(route.body);
  const checkQuery = checker(route.query ?? Options({}));
  const isWrite = route.method !== 'get';
  const name = `${route.method.toUpperCase()} ${route.path}`;

  async function serve(request: Request, response: Response): Promise<void> {
    const { method, url: path, headers, params } = request;
    if (route.public && isWrite) requireOwnOrigin(parts.url, headers);
    const actor = route.public ? undefined : await identify(headers, isWrite);
    if (actor && route.roles) requireRole(actor, route.roles);
    if (path.includes('%00')) throw new Refusal('bad_request', 'The URL holds a NUL.');
    const query = route.query || path.includes('?') ? requireValid(checkQuery(request.query), 'The query') : undefined;
    const given = await readBody?.(request, response);
    const body = checkBody && !Buffer.isBuffer(given) ? requireValid(checkBody(given), 'The body') : given;
    const ip = () => request.ip ?? '';
    const call = { actor, ip, method, path, headers, params, query: query as never, body };
    const reply = await route.handle(call);
    if (reply.lines) await sendLines(response, reply.lines, parts.log);
    else if (reply.write) await reply.write(response);
    else send(response, { status: route.status, ...reply }, parts.log);
  }

  return async (request, response) => {
    const began = performance.now();
    await serve(request, response).catch((error: unknown) => sendProblem(response, error, parts.log));
    parts.metrics.countRequest(name, response.statusCode, performance.now() - began);
  };
}

export function createApp(parts: AppParts, routes: Route[]): Express {
  const app = express().disable('x-powered-by').disable('etag').set('trust proxy', parts.signIn.trustedProxies);
  const identify = createIdentify(parts);
  const uploads = new UploadBudget(parts.limits);
  const hasApi = parts.duties.includes('api');
  const served = routes.filter((route) => hasApi || route.everyNode);
  for (const route of served) app[route.method](route.path, handlerFor(route, parts, identify, uploads));

  app.get('/healthz', async (_request, response) => {
    await parts.registry.refresh();
    send(response, { body: { ok: true } }, parts.log);
  });
  if (!hasApi) {
    app.use(() => {
      throw new Refusal('not_found', 'This node does not serve the API: its BUCKSLIP_DUTIES leave out "api".');
    });
  }
  app.get('/api/openapi.json', (_request, response) =>
    send(response, { body: openApiDocument(routes, parts.url) }, parts.log),
  );
  app.use(consoleRouter(parts));
  app.use(({ method }) => {
    throw new Refusal('not_found', `There is no such ${method} route. /api/openapi.json lists them all.`);
  });
  const onError: ErrorRequestHandler = (error, _request, response, _next) => sendProblem(response, error, parts.log);
  return app.use(onError);
}
