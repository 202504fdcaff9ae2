import type { Clock } from '../runtime/clock.ts';
import { createLog } from '../runtime/log.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { openDatabase } from '../store/database/open.ts';
import type { Settings } from './settings.ts';

export interface ServerOptions {
  clock?: Clock;
  /** Which ports to open. Default: both. */
  listens?: { http: boolean; smtp: boolean };
  /** The node cannot go on, as when the embedded database has stopped. What was committed is safe. */
  onFatal(this: void, error: Error): void;
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/** Resolves once HTTP, SMTP and the database are ready. If it fails, it leaves nothing running. */
export async function startServer(settings: Settings, options: ServerOptions) {
  const { clock = Date.now, listens = { http: true, smtp: true }, onFatal } = options;
  const log = createLog(settings.logLevel);
  await using resources = new AsyncDisposableStack();

  // The threads start while this one loads the rest of the code.
  const opening = openDatabase({ url: settings.databaseUrl, dataDir: settings.dataDir, log, onFatal });
  const sandbox = new Sandbox(settings.limits);
  resources.defer(() => sandbox.close());
  const [database, { wire }] = await Promise.all([opening, import('./wiring.ts')]);
  resources.defer(database.close);
  const server = await wire(settings, { db: database.knex, sandbox, clock, log, listens, resources, onFatal });

  const running = resources.move();
  // A second caller waits for the first, where a second `disposeAsync` would resolve at once.
  let closing: Promise<void> | undefined;
  return { ...server, close: () => (closing ??= running.disposeAsync()) };
}
