import { open } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { addressParam, requireValid } from '../api/params.ts';
import { backtestMbox as replayMbox } from '../authoring/backtest/mbox.ts';
import { createClient, type BacktestLine, type Client, type UserSettings } from '../client/index.ts';
import { newFolder } from '../model/folder.ts';
import { isObject } from '../model/json.ts';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { StartError } from '../model/problem.ts';
import { checker, suggest } from '../model/schema.ts';
import { newUser, UserSchema } from '../model/user.ts';
import { startServer } from './server.ts';
import {
  SETTING_KEYS,
  SETTINGS,
  variableOf,
  type Declaration,
  type Environment,
  type SettingKey,
} from './setting-list.ts';
import type { SettingType } from './setting-types.ts';
import { readSettings } from './settings.ts';

// What a program that imports Buckslip calls. `src/index.ts` lists all of the package's exports.

/** The server's settings: `smtpUrl` is BUCKSLIP_SMTP_URL. A port is opened only if `port` or `smtpPort` is given. */
export type Settings = {
  [Key in SettingKey]?: (typeof SETTINGS)[Key]['type'] extends SettingType<unknown, infer Option> ? Option : never;
};

export interface StartOptions {
  /** Milliseconds since 1970. Default: `Date.now`. */
  clock?: () => number;
  /**
   * Called when the server cannot go on, as when its database has stopped. By default the error is thrown as an
   * uncaught exception.
   */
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

function textOf(key: SettingKey, option: unknown): string {
  const { type, default: fallback, otherwise }: Declaration = SETTINGS[key];
  if (!type.isOption(option)) throw new StartError(`${key} must be ${type.optionType}.`);
  // An empty list would become an empty variable, which means the default. For a list of trusted addresses, that is not
  // "nobody".
  if (Array.isArray(option) && option.length === 0 && (fallback ?? otherwise)) {
    throw new StartError(`${key} cannot be empty. Leave it out for the default.`);
  }
  return String(option);
}

/** As variables, the options get the same checks and defaults as for `buckslip serve`. */
function environmentOf(settings: Settings): Environment {
  if (!isObject(settings as unknown)) throw new StartError('The settings must be an object.');
  const unknown = Object.keys(settings).find((key) => !Object.hasOwn(SETTINGS, key));
  if (unknown) throw new StartError(`"${unknown}" is no setting; ${suggest(unknown, SETTING_KEYS)}`);
  // A server counts as a trial, and believes every sender, if it listens only on loopback. A mounted one is reached
  // through its host, so it must not.
  const options = { ...settings, senderAuth: settings.senderAuth ?? (settings.url ? 'dmarc' : undefined) };
  const given = SETTING_KEYS.filter((key) => options[key] !== undefined);
  return Object.fromEntries(given.map((key) => [variableOf(key), textOf(key, options[key])]));
}

/** Rewords a message about variables to name the options that stand for them. */
const withOptionNames = (message: string): string =>
  message.replace(
    /\b(?:BUCKSLIP|DATABASE)_\w+/g,
    (name) => SETTING_KEYS.find((key) => variableOf(key) === name) ?? name,
  );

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
    throw error instanceof StartError ? new StartError(withOptionNames(error.message)) : error;
  }
}

const checkUser = checker(UserSchema);

export interface MboxBacktest {
  draft: unknown;
  /** The table to compare it with. */
  current: unknown;
  /** Whether senders count as verified. An archive cannot show it. */
  verified: boolean;
  /** The users, by address. */
  people?: Record<string, UserSettings>;
}

/** Replays the mail in an mbox file through two tables, with no server. */
export async function* backtestMbox(path: string, backtest: MboxBacktest): AsyncGenerator<BacktestLine> {
  const { draft, current, verified, people = {} } = backtest;
  const users = Object.entries(people).map(([email, user]) =>
    newUser(addressParam(email), requireValid(checkUser(user), `The user ${email}`)),
  );
  const site = { users, folder: { ...newFolder('mbox', {}), workflow: null }, limits: DEFAULT_LIMITS };
  const tables = { draft: { source: draft, scripts: [] }, current: { source: current, scripts: [] } };
  await using file = await open(path);
  yield* replayMbox({ file, verified, now: Date.now(), ...tables, ...site });
}
