import type { Clock } from '../runtime/clock.ts';
import { createLog } from '../runtime/log.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { openDatabase } from '../store/database/open.ts';
import type { ServerSettings } from './settings.ts';

export interface ServerOptions {
  clock?: Clock;
  /** Which ports to open. Default: both. */
  listens?: { http: boolean; smtp: boolean };
  /** The node cannot go on, as when the embedded database has stopped. What was committed is safe. */
  onFatal(this: void, error: Error): void;
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/** Resolves once HTTP, SMTP and the database are ready. If it fails, it leaves nothing running. */
export async function startServer(settings: ServerSettings, options: ServerOptions) {
  const { clock = Date.now, listens = { http: true, smtp: true }, onFatal } = options;
  const log = createLog(settings.logLevel);
  await using resources = new AsyncDisposableStack();

  // The database's and the sandbox's threads start while the main thread loads the rest of the code.
  const opening = openDatabase({ url: settings.databaseUrl, dataDir: settings.data, log, onFatal });
  const sandbox = new Sandbox(settings.limits);
  resources.defer(() => sandbox.close());
  const [database, { wire }] = await Promise.all([opening, import('./wiring.ts')]);
  resources.defer(database.close);
  const server = await wire(settings, { db: database.knex, sandbox, clock, log, listens, resources, onOutdated });

  const running = resources.move();
  // The promise is kept so that a second caller waits too. A second `disposeAsync` would resolve at once.
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= running.disposeAsync());

  /** A program that hosts the server may go on after `onFatal`, but this node must not. */
  function onOutdated(error: Error): void {
    close().catch((fault: unknown) => log.error({ err: fault }, 'the server could not be closed'));
    onFatal(error);
  }
  return { ...server, close };
}
