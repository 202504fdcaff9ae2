import type { Clock } from '../runtime/clock.ts';
import { createLog } from '../runtime/log.ts';
import { Sandbox } from '../sandbox/sandbox.ts';
import { openDatabase } from '../store/database/open.ts';
import type { Settings } from './settings.ts';

export interface ServerOptions {
  clock?: Clock;
  /** The embedded database has stopped for good. What was committed is safe, and a restart recovers it. */
  onFatal(this: void, error: Error): void;
}

export type Server = Awaited<ReturnType<typeof startServer>>;

/** Resolves once HTTP, SMTP and the database are ready. If it fails, it leaves nothing running. */
export async function startServer(settings: Settings, { clock = Date.now, onFatal }: ServerOptions) {
  const log = createLog(settings.logLevel);
  const closers: (() => Promise<unknown>)[] = [];
  const onClose = (close: () => Promise<unknown>) => void closers.unshift(close);
  async function close(): Promise<void> {
    for (const closeOne of closers.splice(0)) await closeOne();
  }

  try {
    // The threads start while this one loads the rest of the code.
    const opening = openDatabase({ url: settings.databaseUrl, dataDir: settings.dataDir, log, onFatal });
    const sandbox = new Sandbox(settings.limits);
    onClose(() => sandbox.close());
    const [database, { wire }] = await Promise.all([opening, import('./wiring.ts')]);
    onClose(database.close);
    return { ...(await wire(settings, { db: database.knex, sandbox, clock, log, onClose })), close };
  } catch (error) {
    await close();
    throw error;
  }
}
