import { Duplex } from 'node:stream';
import type { MessagePort } from 'node:worker_threads';
import { sendBytes } from './wire.ts';

/** As much of a socket as pg needs, over a message port. */
export class PortSocket extends Duplex {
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
