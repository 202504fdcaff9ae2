import { resolve } from 'node:path';
import { Duplex } from 'node:stream';
import { MessageChannel, Worker, type MessagePort } from 'node:worker_threads';
import { messageOf, StartError } from '../../model/problem.ts';
import type { Log } from '../../runtime/log.ts';
import { modulePath } from '../../runtime/package.ts';

/** A message to the database's thread: a port that will carry a session in PostgreSQL's wire protocol, or 'stop'. */
export type WorkerCommand = MessagePort | 'stop';

export type WorkerReport = { kind: 'ready' } | { kind: 'warning' | 'fatal'; message: string };

/** Joins the chunks in memory of their own, which then changes threads without a second copy. */
export function sendBytes(port: MessagePort, chunks: Uint8Array[]): void {
  const bytes = Buffer.allocUnsafeSlow(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  port.postMessage(bytes.buffer, [bytes.buffer]);
}

/** As much of a socket as pg needs, over a message port. */
class PortSocket extends Duplex {
  readonly #port: MessagePort;

  constructor(port: MessagePort) {
    super();
    this.#port = port;
    port.on('message', (bytes: ArrayBuffer) => this.push(Buffer.from(bytes)));
    port.on('close', () => this.destroy());
  }

  connect(): void {
    process.nextTick(() => this.emit('connect'));
  }

  setNoDelay(): void {}

  override _read(): void {}

  /** pg corks the stream around a statement, so all its messages, from Parse to Sync, cross together. */
  override _writev(writes: { chunk: Buffer }[], done: () => void): void {
    const chunks = writes.map(({ chunk }) => chunk);
    sendBytes(this.#port, chunks);
    done();
  }

  override _final(done: () => void): void {
    this.#port.close();
    done();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#port.close();
    done(error);
  }
}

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
      if (state === 'running') worker.postMessage(port2 satisfies WorkerCommand, [port2]);
      else port2.close();
      return new PortSocket(port1);
    },
    async stop() {
      if (state === 'running') state = 'stopping';
      worker.postMessage('stop' satisfies WorkerCommand);
      await exited;
    },
  };

  return new Promise((started, failed) => {
    let cause: string | undefined;
    worker.on('message', (report: WorkerReport) => {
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
