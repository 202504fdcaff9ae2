import { join } from 'node:path';
import { createApp } from '../api/app.ts';
import { hosted } from '../api/hosted.ts';
import { createHttpServer, GRACE_MS } from '../api/http-server.ts';
import { LinkMailer } from '../api/people/links.ts';
import { Provider } from '../api/people/provider.ts';
import { Watcher } from '../archive/watcher.ts';
import { Sealer } from '../audit/sealer.ts';
import { Office } from '../documents/office.ts';
import { Inbox } from '../mail/in/inbox.ts';
import { createListener } from '../mail/in/listener.ts';
import { createParser } from '../mail/in/parser.ts';
import { Outbox } from '../mail/out/outbox.ts';
import { Transports } from '../mail/out/transports/transports.ts';
import { Sources } from '../mail/sources/sources.ts';
import { ReplyTokens } from '../mail/tokens.ts';
import { Observers } from '../observers/observers.ts';
import { Webhooks } from '../observers/webhooks.ts';
import type { Clock } from '../runtime/clock.ts';
import type { Log } from '../runtime/log.ts';
import { Vault } from '../runtime/vault.ts';
import { Processes } from '../sandbox/privileged/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { Indexer } from '../search/indexer.ts';
import { prepareSite } from '../sinks/administration/start.ts';
import { Registry } from '../sinks/registry.ts';
import { Sinks } from '../sinks/sinks.ts';
import type { Db } from '../store/sql.ts';
import { startDuties } from './duties.ts';
import { keptSecret } from './kept-secret.ts';
import { httpUrl, listen } from './listen.ts';
import { auditedSettings, type Settings } from './settings.ts';

export interface Foundations {
  db: Db;
  sandbox: Sandbox;
  clock: Clock;
  log: Log;
  listens: { http: boolean; smtp: boolean };
  /** Registers something to be closed when the server stops, or fails to start. The last is closed first. */
  onClose(this: void, close: () => Promise<unknown>): void;
}

/** The one place where the parts are put together. */
export async function wire(settings: Settings, { db, sandbox, clock, log, listens, onClose }: Foundations) {
  const { dataDir, domain, adminEmail, senderPolicy, limits, smtpUrl, privilegedAuthors, signIn, importRoot } =
    settings;
  const secret = settings.secret ?? (await keptSecret(dataDir, 'secret'));
  const admin = { email: adminEmail, token: settings.adminToken ?? (await keptSecret(dataDir, 'admin-token')) };
  const registry = new Registry(db);
  function owned<Part extends { close(): Promise<unknown> }>(part: Part): Part {
    onClose(() => part.close());
    return part;
  }
  const processes = owned(new Processes());
  const core = { db, clock, log, registry, sandbox, processes, domain, limits, privilegedAuthors };
  const keys = { tokens: new ReplyTokens(secret), sealer: new Sealer(secret), vault: new Vault(secret) };
  const parts = { ...core, ...keys, sinks: new Sinks(core), office: owned(new Office(settings.office)), importRoot };
  const isFirstStart = await prepareSite(parts, { secret, adminEmail, domain, audited: auditedSettings(settings) });

  const maildir = join(dataDir, 'mail');
  const transports = owned(new Transports(parts, { smtpUrl, dataDir, maildir, sendmail: settings.sendmail }));
  const webhooks = owned(new Webhooks(parts, settings.webhookNetworks));
  const parser = owned(createParser({ secret, policy: senderPolicy }));
  const { retryMs, whenUnknown } = settings;
  const workers = {
    inbox: new Inbox(parts, parser),
    outbox: owned(new Outbox(parts, { transport: transports, webhooks, retryMs, whenUnknown })),
    sources: owned(new Sources(parts)),
    indexer: owned(new Indexer(parts)),
    watcher: owned(new Watcher(parts)),
    observers: new Observers(parts),
  };

  const smtp = createListener(parts, limits.messageBytes);
  const smtpPort = listens.smtp ? await listen(smtp.server, settings.smtp, 'BUCKSLIP_SMTP_') : undefined;
  if (listens.smtp) onClose(() => new Promise<void>((resolve) => smtp.close(resolve)));

  const { server: http, serve } = createHttpServer();
  const port = listens.http ? await listen(http, settings.http, 'BUCKSLIP_') : undefined;
  const localUrl = httpUrl(settings.http.host, port ?? settings.http.port);
  const url = settings.url ?? localUrl;
  const basePath = new URL(url).pathname.replace(/\/$/, '');
  const linkMailer = new LinkMailer({ ...parts, url }, transports, !smtpUrl);
  onClose(() => linkMailer.idle());
  const provider = signIn.provider && new Provider(signIn.provider, url, log);
  const api = createApp({
    ...parts,
    ...workers,
    parser,
    transports,
    webhooks,
    url,
    basePath,
    admin,
    signIn,
    linkMailer,
    provider,
  });
  serve(api);
  const guest = hosted(api, url, limits.jsonDepth);

  const duties = startDuties(parts, workers, { to: settings.alertEmail, sender: `postmaster@${domain}`, url });
  onClose(() => duties.stop());
  onClose(async () => {
    const impatience = setTimeout(() => http.closeAllConnections(), GRACE_MS);
    // An event stream would keep its connection open for ever.
    await workers.observers.close();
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
