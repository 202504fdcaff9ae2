import { setTimeout as sleep } from 'node:timers/promises';
import type { Sinks } from '../../sinks/sinks.ts';
import type { Writes } from '../../store/commit/writes.ts';

/** From the start of one commit to the next, so that the next is worth its flush of the disk. */
const GATHER_MS = 10;

/**
 * Lets the outbox have one commit under way at a time. Fates trickle in one by one, and would otherwise fill every
 * place on the commit path with tiny groups, ahead of the events that people wait for.
 */
export class Together {
  readonly #sinks: Sinks;
  readonly #waiting: (() => Promise<void>)[] = [];
  #isWriting = false;

  constructor(sinks: Sinks) {
    this.#sinks = sinks;
  }

  /** Each still fails alone. */
  write(add: (writes: Writes) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push(() => this.#sinks.write(add).then(resolve, reject));
      if (!this.#isWriting) void this.#drain();
    });
  }

  async #drain(): Promise<void> {
    this.#isWriting = true;
    while (this.#waiting.length > 0) {
      await Promise.all([sleep(GATHER_MS), ...this.#waiting.splice(0).map((write) => write())]);
    }
    this.#isWriting = false;
  }
}
