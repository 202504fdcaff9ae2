import { open } from 'node:fs/promises';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { accepted, addressParam } from '../api/params.ts';
import { backtestMbox as replayMbox } from '../authoring/backtest/backtest-mbox.ts';
import { createClient, type BacktestLine, type Client, type UserSettings } from '../client/index.ts';
import { newFolder } from '../model/folder.ts';
import { DEFAULT_LIMITS } from '../model/limits.ts';
import { StartError } from '../model/problem.ts';
import { checker } from '../model/schema.ts';
import { newUser, UserSchema } from '../model/user.ts';
import { environmentOf, inKeys, type Settings } from './library-settings.ts';
import { startServer } from './server.ts';
import { readSettings } from './settings.ts';

// What a program that imports Buckslip calls. `src/index.ts` lists all of the package's exports.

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
  const site = { users, folder: { ...newFolder('mbox', {}), workflow: null }, limits: DEFAULT_LIMITS };
  const tables = { draft: { source: draft, scripts: [] }, current: { source: current, scripts: [] } };
  const file = await open(path);
  try {
    yield* replayMbox({ file, verified, now: Date.now(), ...tables, ...site });
  } finally {
    await file.close();
  }
}
