import type { IncomingMessage, ServerResponse } from 'node:http';
import { startServer } from '../cli/server.ts';
import { readSettings } from '../cli/settings.ts';
import { createClient, type Client } from '../client/index.ts';
import { StartError } from '../model/problem.ts';
import { environmentOf, inKeys, type Settings } from './settings.ts';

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
