import { open } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Type, type Static } from 'typebox';
import { accepted, addressParam } from './api/params.ts';
import { backtestMbox as replayMbox } from './authoring/backtest/backtest-mbox.ts';
import { startServer } from './cli/server.ts';
import { readSettings, type Environment } from './cli/settings.ts';
import { createClient, type BacktestLine, type Client, type UserSettings } from './client/index.ts';
import { newFolder } from './model/folder.ts';
import { DUTIES } from './model/node.ts';
import { StartError } from './model/problem.ts';
import { checker, describeFindings, Options } from './model/schema.ts';
import { newUser, SIGN_IN_METHODS, UserSchema } from './model/user.ts';

export { tableJsonSchema } from './authoring/check/table-schema.ts';
export { exportRows } from './authoring/csv/export-rows.ts';
export { importRows } from './authoring/csv/import-rows.ts';
export { drawMermaid } from './authoring/diagram/mermaid.ts';
export { drawSvg } from './authoring/diagram/svg.ts';
export type { TableDiff } from './authoring/diff/changes.ts';
export { diffLines } from './authoring/diff/diff-lines.ts';
export { diffTables } from './authoring/diff/diff-tables.ts';
export { starterFiles } from './authoring/init/starter.ts';
export type { ScenarioReport, Suite } from './authoring/scenarios/report.ts';
export { runScenarios } from './authoring/scenarios/runner.ts';
export * from './client/index.ts';
export { checkTable } from './engine/table/check.ts';
export { Refusal, StartError } from './model/problem.ts';

const Text = Type.String();
const Texts = Type.Array(Text);
const Whole = Type.Integer();
const Size = Type.Union([Whole, Text]);

const SettingsSchema = Options({
  data: Text,
  databaseUrl: Text,
  url: Text,
  host: Text,
  port: Whole,
  smtpHost: Text,
  smtpPort: Whole,
  smtpUrl: Text,
  domain: Text,
  adminEmail: Text,
  adminToken: Text,
  secret: Text,
  senderAuth: Type.Enum(['dmarc', 'relay', 'token']),
  authservId: Text,
  microsoftTenant: Text,
  trustedRelays: Texts,
  trustedProxies: Texts,
  signIn: Type.Array(Type.Enum(SIGN_IN_METHODS), { minItems: 1 }),
  sessionHours: Whole,
  oidcIssuer: Text,
  oidcClientId: Text,
  oidcClientSecret: Text,
  privilegedAuthors: Texts,
  retry: Texts,
  unknownFate: Type.Enum(['resend', 'hold']),
  outboxDays: Whole,
  alertEmail: Text,
  webhookNetworks: Texts,
  sendmail: Text,
  libreoffice: Text,
  importRoot: Text,
  duties: Type.Array(Type.Enum(DUTIES)),
  tlsCert: Text,
  tlsKey: Text,
  smtpTlsCert: Text,
  smtpTlsKey: Text,
  smtpProxies: Texts,
  maxMessage: Size,
  maxFields: Size,
  maxDepth: Whole,
  logLevel: Type.Enum(['debug', 'info', 'warn', 'error', 'silent']),
});
const checkSettings = checker(SettingsSchema);

/** The server's settings: `smtpUrl` is BUCKSLIP_SMTP_URL. A port is opened only if `port` or `smtpPort` is given. */
export type Settings = Static<typeof SettingsSchema>;

export interface StartOptions {
  /** Milliseconds since 1970. Default: `Date.now`. */
  clock?: () => number;
  /** The embedded database has stopped for good. By default the error is thrown, where nothing can catch it. */
  onFatal?: (error: Error) => void;
}

export type Middleware = (request: IncomingMessage, response: ServerResponse, next: (error?: unknown) => void) => void;

export interface Buckslip {
  /** The public address, which links begin with. */
  readonly url: string;
  /** Undefined where it does not listen. */
  readonly port: number | undefined;
  readonly smtpPort: number | undefined;
  /** Calls the API within this process: as the holder of the token, or else as the administrator. */
  client(...token: [] | [token: string]): Client;
  /** The API, to be mounted in an express app at the address that the setting `url` names. */
  middleware(): Middleware;
  /** Resolves once all mail and timers that are due have been dealt with. */
  settle(): Promise<void>;
  /** Lets work under way finish, then ends every thread, timer and connection. */
  close(): Promise<void>;
}

const variableOf = (key: string) =>
  `${key === 'databaseUrl' ? '' : 'BUCKSLIP_'}${key.replace(/[A-Z]/g, '_$&').toUpperCase()}`;

/** The same checks and defaults then hold as for `buckslip serve`. */
function environmentOf(given: Settings): Environment {
  const { value: settings, findings } = checkSettings(given);
  if (findings) throw new StartError(`The settings are not right: ${describeFindings(findings)}`);
  // An empty variable means the default, which for a list of the trusted is not "nobody".
  const empty = (['trustedRelays', 'trustedProxies', 'retry', 'duties'] as const).find(
    (key) => settings[key]?.length === 0,
  );
  if (empty) throw new StartError(`${empty} cannot be empty. Leave it out for the default.`);
  // A trial, which believes every sender, is known by its loopback listeners. They say nothing of a host's own.
  const senderAuth = settings.senderAuth ?? (settings.url ? 'dmarc' : undefined);
  const entries = Object.entries({ ...settings, senderAuth });
  return Object.fromEntries(entries.map(([key, value]) => [variableOf(key), value?.toString()]));
}

function inKeys(message: string): string {
  const keys = new Map(Object.keys(SettingsSchema.properties).map((key) => [variableOf(key), key]));
  return message.replace(/\b(?:BUCKSLIP|DATABASE)_\w+/g, (variable) => keys.get(variable) ?? variable);
}

function throwUncaught(error: Error): void {
  process.nextTick(() => {
    throw error;
  });
}

/** It reads neither the environment nor `.env`. If it rejects, nothing is left running. */
export async function startBuckslip(settings: Settings, options: StartOptions = {}): Promise<Buckslip> {
  const { clock, onFatal = throwUncaught } = options;
  try {
    const checked = readSettings(environmentOf(settings));
    const listens = { http: settings.port !== undefined, smtp: settings.smtpPort !== undefined };
    const server = await startServer(checked, { clock, listens, onFatal });
    const { publicUrl: url, port, smtpPort, fetch, admin, settle, close } = server;
    return {
      url,
      port,
      smtpPort,
      // A token that turns out to be undefined must not make somebody the administrator.
      client: (...given) => createClient({ url, fetch, token: given.length === 0 ? admin.token : given[0] }),
      middleware() {
        if (checked.url) return server.router() as unknown as Middleware;
        throw new StartError('To mount Buckslip, set url to its address there, such as https://example.com/flow.');
      },
      settle,
      close,
    };
  } catch (error) {
    throw error instanceof StartError ? new StartError(inKeys(error.message)) : error;
  }
}

const checkUser = checker(UserSchema);

export interface MboxBacktest {
  draft: unknown;
  /** The table to compare it with. */
  current: unknown;
  /** Whether senders count as verified. An archive cannot show it. */
  verified: boolean;
  /** The directory, by address. */
  people?: Record<string, UserSettings>;
}

/** Replays the mail in an mbox file through two tables, with no server. */
export async function* backtestMbox(path: string, backtest: MboxBacktest): AsyncGenerator<BacktestLine> {
  const { draft, current, verified, people = {} } = backtest;
  const users = Object.entries(people).map(([email, user]) =>
    newUser(addressParam(email), accepted(checkUser(user), `The user ${email}`)),
  );
  const site = { users, folder: { ...newFolder('mbox', {}), workflow: null }, limits: readSettings({}).limits };
  const tables = { draft: { source: draft, scripts: [] }, current: { source: current, scripts: [] } };
  const file = await open(path);
  try {
    yield* replayMbox({ file, verified, now: Date.now(), ...tables, ...site });
  } finally {
    await file.close();
  }
}
