import { resolve } from 'node:path';
import type { Duplex } from 'node:stream';
import { MessageChannel, Worker } from 'node:worker_threads';
import { messageOf, StartError } from '../../model/problem.ts';
import type { Log } from '../../runtime/log.ts';
import { modulePath } from '../../runtime/package.ts';
import { PortSocket } from './port-socket.ts';
import type { Command, Report } from './wire.ts';

export interface Embedded {
  connect(): Duplex;
  stop(): Promise<void>;
}

/** Starts the database's thread, and resolves once it has locked the folder and recovered from any crash. */
export function startEmbedded(dataDir: string, log: Log, onFatal: (error: Error) => void): Promise<Embedded> {
  const folder = resolve(dataDir);
  const worker = new Worker(modulePath(import.meta, './embedded-worker'), {
    workerData: folder,
    // PostgreSQL measures only the stack in its own memory. It must reach its limit before the thread reaches this one.
    resourceLimits: { stackSizeMb: 64 },
  });
  const exited = new Promise((done) => worker.once('exit', done));
  let state: 'starting' | 'running' | 'stopping' | 'failed' = 'starting';

  const embedded: Embedded = {
    connect() {
      const { port1, port2 } = new MessageChannel();
      if (state === 'running') worker.postMessage(port2 satisfies Command, [port2]);
      else port2.close();
      return new PortSocket(port1);
    },
    async stop() {
      if (state === 'running') state = 'stopping';
      worker.postMessage('stop' satisfies Command);
      await exited;
    },
  };

  return new Promise((started, failed) => {
    let cause: string | undefined;
    worker.on('message', (report: Report) => {
      if (report.kind === 'ready') {
        state = 'running';
        started(embedded);
      } else if (report.kind === 'warning') log.warn(report.message);
      else cause ??= report.message;
    });
    worker.on('error', (error) => (cause ??= messageOf(error)));
    worker.on('exit', () => {
      const was = state;
      state = 'failed';
      if (was === 'stopping' && cause === undefined) return;
      const reason = (cause ?? 'its thread ended').replaceAll(/\s+/g, ' ');
      if (was === 'starting') failed(new StartError(`Cannot use the data folder ${folder}: ${reason}.`));
      else onFatal(new Error(`The embedded database stopped: ${reason}.`));
    });
  });
}
