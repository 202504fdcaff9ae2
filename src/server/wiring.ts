import { lookup } from 'node:dns/promises';
import { join } from 'node:path';
import { createApp } from '../api/app.ts';
import { hosted } from '../api/hosted.ts';
import { createRoutes } from '../api/routes/index.ts';
import { Watcher } from '../archive/watcher.ts';
import { Sealer } from '../audit/sealer.ts';
import { Backups } from '../backup/write.ts';
import { Calls } from '../connections/calls.ts';
import { HttpClient } from '../connections/http-client.ts';
import { FileReader } from '../documents/reader.ts';
import { Webhooks } from '../connections/webhooks.ts';
import { Office } from '../documents/office.ts';
import { Tesseract } from '../documents/tesseract.ts';
import { Inbox } from '../mail/in/inbox.ts';
import { Parser } from '../mail/in/parser.ts';
import { Sources } from '../mail/mailboxes/sources.ts';
import { Outbox, Pruning } from '../mail/out/outbox.ts';
import { Transports } from '../mail/out/transports/transports.ts';
import { ReplyTokens } from '../mail/tokens.ts';
import { Observers } from '../observers/observers.ts';
import { Metrics } from '../operations/metrics.ts';
import { Presence } from '../operations/presence.ts';
import { LinkMailer } from '../people/links.ts';
import { OpenIdProvider } from '../people/openid.ts';
import type { Clock } from '../runtime/clock.ts';
import { Vault } from '../runtime/crypto.ts';
import { masking, type Log } from '../runtime/log.ts';
import { ScriptProcessPool } from '../sandbox/privileged/processes.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { Indexer } from '../search/indexer.ts';
import { Registry } from '../sinks/registry.ts';
import { Sinks } from '../sinks/sinks.ts';
import type { Db } from '../store/sql.ts';
import { reachable } from './addresses.ts';
import { startBackgroundJobs } from './background-jobs.ts';
import { examineSettings } from './examine-settings.ts';
import { startHttp, startSmtp } from './listeners.ts';
import { prepareSite, watchMode } from './prepare-site.ts';
import { ensureSecretFile } from './secret-files.ts';
import type { ServerSettings } from './settings.ts';

export interface WiringParts {
  db: Db;
  sandbox: Sandbox;
  clock: Clock;
  log: Log;
  listens: { http: boolean; smtp: boolean };
  /** Another node has changed the database in a way that this one does not fit. */
  onOutdated(this: void, error: Error): void;
  /** Disposed of when the server stops, or fails to start. What was added last is closed first. */
  resources: AsyncDisposableStack;
}

/** The one place where the parts are put together. */
export async function wire(settings: ServerSettings, given: WiringParts) {
  const { db, sandbox, clock, listens, resources, onOutdated } = given;
  const {
    data: dataDir,
    domain,
    adminEmail,
    limits,
    smtpUrl,
    privilegedAuthors,
    signIn,
    importRoot,
    duties,
  } = settings;
  const secret = settings.secret ?? (await ensureSecretFile(dataDir, 'secret'));
  const admin = { email: adminEmail, token: settings.adminToken ?? (await ensureSecretFile(dataDir, 'admin-token')) };
  const keys = { tokens: new ReplyTokens(secret), sealer: new Sealer(secret), vault: new Vault(secret) };
  const log = masking(given.log, (text) => keys.tokens.mask(text));
  const registry = new Registry(db);
  const owned = <Part extends { close(): Promise<void> }>(part: Part) => resources.adopt(part, () => part.close());
  const processes = owned(new ScriptProcessPool(settings.scriptVariables));
  const programs = {
    office: owned(new Office(settings.libreoffice)),
    tesseract: new Tesseract(settings.tesseract, settings.ocrLanguages),
  };
  const reader = owned(new FileReader({ ...programs, ...keys }));
  const core = { db, clock, log, registry, sandbox, processes, reader, domain, limits, privilegedAuthors, ...keys };
  const parts = { ...core, ...programs, sinks: new Sinks(core), importRoot };
  const isFirstStart = await prepareSite(parts, settings, secret);

  const maildir = join(dataDir, 'mail');
  const transports = owned(new Transports(parts, { smtpUrl, dataDir, maildir, sendmail: settings.sendmail }));
  const httpClient = owned(new HttpClient(settings.webhookNetworks, lookup));
  const [webhooks, calls] = [new Webhooks(parts, httpClient), new Calls({ ...parts, isLocal: !smtpUrl }, httpClient)];
  const parser = owned(new Parser({ secret, policy: settings.senderPolicy }));
  const { retry: retryMs, unknownFate } = settings;
  const workers = {
    inbox: new Inbox(parts, parser),
    sources: owned(new Sources(parts)),
    indexer: new Indexer(parts),
    watcher: owned(new Watcher(parts)),
    observers: new Observers(parts),
    presence: owned(new Presence(parts, duties, onOutdated)),
  };

  const smtp = listens.smtp && duties.includes('mail-in') ? owned(await startSmtp(parts, settings)) : undefined;
  const http = owned(await startHttp(settings, listens.http));
  const url = settings.url ?? http.url;
  const basePath = new URL(url).pathname.replace(/\/$/, '');
  const outbox = owned(new Outbox({ ...parts, url }, { transport: transports, webhooks, calls, retryMs, unknownFate }));
  const linkMailer = new LinkMailer({ ...parts, url }, transports, !smtpUrl);
  resources.defer(() => linkMailer.idle());
  const provider = signIn.provider && new OpenIdProvider(signIn.provider, url, log);
  const services = {
    ...parts,
    ...workers,
    parser,
    duties,
    backups: owned(new Backups(parts, { url: settings.databaseUrl, dataDir })),
    examineSettings: () => examineSettings(settings, clock()),
    isTrial: settings.isTrial,
    trial: smtpUrl ? undefined : { maildir, smtp: smtp && { host: reachable(settings.smtp.host), port: smtp.port } },
    metrics: new Metrics(parts),
    transports,
    outbox,
    httpClient,
    webhooks,
    calls,
    url,
    basePath,
    admin,
    signIn,
    linkMailer,
    provider,
  };
  const routes = createRoutes(services);
  const api = createApp(services, routes);
  http.serve(api);
  const hostedApi = hosted(api, routes, url, limits.jsonDepth);

  const alerts = { to: settings.alertEmail, sender: `postmaster@${domain}`, url };
  const renewals = [http.renew, smtp?.renew].filter((renew) => renew !== undefined);
  const pruning = new Pruning(parts, settings.outboxDays);
  const checkMode = watchMode(parts, settings, onOutdated);
  const jobOptions = { duties, alerts, checkMode, renewals, outboxDays: settings.outboxDays };
  const jobs = startBackgroundJobs(parts, { ...workers, outbox, linkMailer, pruning }, jobOptions);
  // Extracting text can take a minute, so the indexer is closed at once and not waited for.
  resources.defer(async () => {
    await Promise.all([jobs.stop(), workers.indexer.close()]);
  });
  // Requests end before anything else does. Event streams are closed too, or they would keep their connections open for
  // ever.
  resources.defer(async () => {
    await Promise.all([workers.observers.close(), http.close(), hostedApi.close()]);
  });

  return {
    /** Where the API answers on this machine. */
    url: http.url,
    publicUrl: url,
    port: http.port,
    smtpPort: smtp?.port,
    fetch: hostedApi.fetch,
    router: () => hostedApi.router(),
    admin,
    isFirstStart,
    /** Where sent mail lands, in local mode. */
    maildir: smtpUrl ? undefined : maildir,
    settle: () => linkMailer.idle().then(() => jobs.settle()),
  };
}
