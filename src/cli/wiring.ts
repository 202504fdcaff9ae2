import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from 'node:http';
import { join } from 'node:path';
import { Router } from 'express';
import { createApp } from '../api/app.ts';
import { problemReply } from '../api/errors.ts';
import { LinkMailer } from '../api/people/links.ts';
import { Provider } from '../api/people/provider.ts';
import { ROUTES } from '../api/routes/index.ts';
import { Sealer } from '../audit/sealer.ts';
import { Inbox } from '../mail/in/inbox.ts';
import { createListener } from '../mail/in/listener.ts';
import { createParser } from '../mail/in/parser.ts';
import { Outbox } from '../mail/out/outbox.ts';
import { maildirTransport } from '../mail/out/transports/maildir.ts';
import { smtpTransport } from '../mail/out/transports/smtp.ts';
import type { Transport } from '../mail/out/transports/transport.ts';
import { ReplyTokens } from '../mail/tokens.ts';
import { storageFault } from '../model/json.ts';
import { messageOf, StartError, type Problem } from '../model/problem.ts';
import type { Clock } from '../runtime/clock.ts';
import { Duty } from '../runtime/duty.ts';
import type { Log } from '../runtime/log.ts';
import { Processes } from '../sandbox/privileged/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { forgetOldSignIns } from '../sinks/administration/sessions.ts';
import { prepareSite } from '../sinks/administration/start.ts';
import { Registry } from '../sinks/registry.ts';
import { Sinks } from '../sinks/sinks.ts';
import type { Db } from '../store/sql.ts';
import { startDuties } from './duties.ts';
import { keptSecret } from './kept-secret.ts';
import { httpUrl, inProcess, listen, servedAt } from './listen.ts';
import { auditedSettings, type Settings } from './settings.ts';

/** How long requests under way get to finish when the server stops. */
const GRACE_MS = 5000;

export interface Foundations {
  db: Db;
  sandbox: Sandbox;
  clock: Clock;
  log: Log;
  listens: { http: boolean; smtp: boolean };
  /** Registers something to be closed when the server stops, or fails to start. The last is closed first. */
  onClose(this: void, close: () => Promise<unknown>): void;
}

function transportFor(smtpUrl: string | undefined, maildir: string): Transport {
  try {
    return smtpUrl ? smtpTransport(smtpUrl) : maildirTransport(maildir);
  } catch (error) {
    throw new StartError(`BUCKSLIP_SMTP_URL: ${messageOf(error)}`);
  }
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
function hosted(api: RequestListener, url: string, jsonDepth: number) {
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
      for (const { method, path } of ROUTES) router[method](path, serve);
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

/** The one place where the parts are put together. */
export async function wire(settings: Settings, { db, sandbox, clock, log, listens, onClose }: Foundations) {
  const { dataDir, domain, adminEmail, senderPolicy, limits, smtpUrl, privilegedAuthors, signIn } = settings;
  const secret = settings.secret ?? (await keptSecret(dataDir, 'secret'));
  const admin = { email: adminEmail, token: settings.adminToken ?? (await keptSecret(dataDir, 'admin-token')) };
  const registry = new Registry(db);
  const processes = new Processes();
  onClose(() => processes.close());
  const core = { db, clock, log, registry, sandbox, processes, domain, limits, privilegedAuthors };
  const parts = { ...core, sinks: new Sinks(core), tokens: new ReplyTokens(secret), sealer: new Sealer(secret) };
  const isFirstStart = await prepareSite(parts, { secret, adminEmail, domain, audited: auditedSettings(settings) });

  const maildir = join(dataDir, 'mail');
  const transport = transportFor(smtpUrl, maildir);
  onClose(() => transport.close());
  const parser = createParser({ secret, policy: senderPolicy });
  onClose(() => parser.close());

  const smtp = createListener(parts, limits.messageBytes);
  const smtpPort = listens.smtp ? await listen(smtp.server, settings.smtp, 'BUCKSLIP_SMTP_') : undefined;
  if (listens.smtp) onClose(() => new Promise<void>((resolve) => smtp.close(resolve)));

  const http = createServer();
  const port = listens.http ? await listen(http, settings.http, 'BUCKSLIP_') : undefined;
  const localUrl = httpUrl(settings.http.host, port ?? settings.http.port);
  const url = settings.url ?? localUrl;
  const linkMailer = new LinkMailer({ ...parts, url }, transport, !smtpUrl);
  onClose(() => linkMailer.idle());
  const provider = signIn.provider && new Provider(signIn.provider, url, log);
  const api = servedAt(url, createApp({ ...parts, url, admin, signIn, linkMailer, provider }));
  http.on('request', api);
  const guest = hosted(api, url, limits.jsonDepth);
  const tidying = new Duty('sign-ins', 60_000, log, () => forgetOldSignIns(parts).then(() => false));
  tidying.start();
  onClose(() => tidying.stop());

  const duties = startDuties(parts, {
    inbox: new Inbox(parts, parser),
    outbox: new Outbox(parts, transport, settings.retryMs),
    alerts: { to: adminEmail, sender: `postmaster@${domain}`, url },
  });
  onClose(() => duties.stop());
  onClose(async () => {
    const impatience = setTimeout(() => http.closeAllConnections(), GRACE_MS);
    await Promise.all([new Promise((resolve) => http.close(resolve)), guest.close()]);
    clearTimeout(impatience);
  });

  return {
    /** Where the API answers on this machine. */
    url: localUrl,
    publicUrl: url,
    port,
    smtpPort,
    fetch: guest.fetch,
    router: () => guest.router(),
    admin,
    isFirstStart,
    /** Where sent mail lands, in local mode. */
    maildir: smtpUrl ? undefined : maildir,
    settle: () => linkMailer.idle().then(() => duties.settle()),
  };
}
