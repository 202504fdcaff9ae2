import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Limits } from '../model/limits.ts';
import { Refusal } from '../model/problem.ts';

/** A body of this size always has room, so ordinary work goes on beside a flood of large ones. */
const SMALL_BYTES = 64 * 1024;
/** How many messages of the largest size may be in memory at once. */
const MAX_MESSAGES_HELD = 5;
const LEAST_BYTES_HELD = 250 * 2 ** 20;
/** The most that a byte can become once it is unpacked. Other encodings have no such bound. */
const GROWTH = new Map([
  ['identity', 1],
  ['gzip', 1032],
  ['deflate', 1032],
]);

/** Bounds the memory of request bodies. Bytes count as they arrive, so a slow sender holds only what it has sent. */
export class Uploads {
  readonly #room: number;
  /** Strangers have room of their own, or they could fill that of everyone else. */
  readonly #held = { strangers: 0, users: 0 };

  constructor({ messageBytes, fieldsBytes }: Limits) {
    this.#room = Math.max(LEAST_BYTES_HELD, (messageBytes + fieldsBytes) * MAX_MESSAGES_HELD);
  }

  /** Counts a body of up to `most` bytes until it is answered. Call it just before the reading, which it may fail. */
  count(request: IncomingMessage, response: ServerResponse, most: number, whose: 'strangers' | 'users'): void {
    const { 'content-length': length = Infinity, 'content-encoding': encoding = 'identity' } = request.headers;
    const growth = GROWTH.get(encoding.toLowerCase()) ?? Infinity;
    const largest = Math.min(most, Number(length) * growth || 0);
    // The reader keeps nothing of a body that says that it is too large.
    if (largest <= SMALL_BYTES || Number(request.headers['content-length']) > most || response.destroyed) return;
    let own = 0;
    const hold = (bytes: number) => {
      this.#held[whose] += bytes - own;
      own = bytes;
      return own <= SMALL_BYTES || this.#held[whose] <= this.#room;
    };
    const letGo = () => {
      request.off('data', onData);
      hold(0);
    };
    const refusal = () => {
      letGo();
      return new Refusal('overloaded', 'Too much is being uploaded at once. Try again shortly.');
    };
    // On an error, express's reader drops what it has, and reads the rest only to be able to answer.
    const onData = ({ length: more }: Buffer) => hold(Math.min(most, own + more)) || request.emit('error', refusal());
    response.once('close', letGo);
    // What is unpacked cannot be counted as it comes, so a packed body counts for all that it might be.
    if (growth > 1 && !hold(largest)) throw refusal();
    if (growth === 1) request.on('data', onData).on('error', letGo);
  }
}
