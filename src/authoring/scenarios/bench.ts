import type { Limits } from '../../model/limits.ts';
import { Refusal } from '../../model/problem.ts';
import { ScenarioRunner } from './runner.ts';

const MAX_WAITING = 4;
const KEPT_MS = 60_000;

/**
 * A server's one runner, so that tests never take more than one core from live work. To start its thread takes far
 * longer than a step of the simulator, so it is kept for a while.
 */
export class Bench {
  readonly #limits: Limits;
  #runner: ScenarioRunner | undefined;
  #waiting = 0;
  #closing: NodeJS.Timeout | undefined;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  async use<T>(play: (runner: ScenarioRunner) => Promise<T>): Promise<T> {
    if (this.#waiting >= MAX_WAITING) throw new Refusal('overloaded', 'Too many tests are waiting. Try again.');
    clearTimeout(this.#closing);
    const runner = (this.#runner ??= new ScenarioRunner(this.#limits));
    this.#waiting++;
    try {
      return await play(runner);
    } finally {
      if (--this.#waiting === 0) {
        runner.unref();
        this.#closing = setTimeout(() => this.#close(), KEPT_MS).unref();
      }
    }
  }

  #close(): void {
    void this.#runner?.close();
    this.#runner = undefined;
  }
}
