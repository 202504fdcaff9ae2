import { createRequire } from 'node:module';
import { Refusal, type Problem } from '../../model/problem.ts';
import { KillableWorker, Overrun } from '../../runtime/killable-worker.ts';
import type { Jobs } from './jobs.ts';

const MOST_WAITING = 8;
const HEAP_MB = 512;

export interface Order {
  job: keyof Jobs;
  given: unknown[];
}

export type Answer = { value: unknown } | { problem: Problem };

/** Draws, compares and converts tables on one thread of its own, which lives only while there is work. */
export class DrawingDesk {
  readonly #timeLimitMs: number;
  #worker: KillableWorker<Order, Answer> | undefined;
  #waiting = 0;

  constructor(timeLimitMs = 10_000) {
    this.#timeLimitMs = timeLimitMs;
  }

  async run<Job extends keyof Jobs>(job: Job, ...given: Parameters<Jobs[Job]>): Promise<ReturnType<Jobs[Job]>> {
    if (this.#waiting >= MOST_WAITING) throw new Refusal('overloaded', 'Too many tables are waiting. Try again.');
    const worker = (this.#worker ??= new KillableWorker(
      createRequire(import.meta.url).resolve('#workers/drawing'),
      { timeLimitMs: this.#timeLimitMs },
      { maxOldGenerationSizeMb: HEAP_MB },
    ));
    this.#waiting++;
    try {
      const answer = await worker.call({ job, given });
      if ('value' in answer) return answer.value as ReturnType<Jobs[Job]>;
      const { code, detail, ...more } = answer.problem;
      throw new Refusal(code, detail, more);
    } catch (error) {
      if (!(error instanceof Overrun)) throw error;
      throw new Refusal('too_large', 'That takes more time or memory than the server gives. Use the command line.');
    } finally {
      if (--this.#waiting === 0) {
        this.#worker = undefined;
        await worker.close();
      }
    }
  }
}
