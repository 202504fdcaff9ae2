import { OnDemandWorker } from '../runtime/concurrency.ts';
import { Refusal, type Problem } from '../model/problem.ts';
import { KillableWorker, WorkerKilled } from '../runtime/killable-worker.ts';
import { modulePath } from '../runtime/package.ts';
import type { Jobs } from './table-tools-worker.ts';

const MAX_WAITING = 8;
const HEAP_MB = 512;

export interface Order {
  job: keyof Jobs;
  given: unknown[];
}

export type Answer = { value: unknown } | { problem: Problem };

/** Draws, compares and converts tables on one thread of its own, which lives only while there is work. */
export class DrawingDesk {
  readonly #worker: OnDemandWorker<Order, Answer>;

  constructor(timeLimitMs = 10_000) {
    const file = () => modulePath(import.meta, './table-tools-worker');
    const start = () => new KillableWorker<Order, Answer>(file(), { timeLimitMs }, { maxOldGenerationSizeMb: HEAP_MB });
    this.#worker = new OnDemandWorker(start, { maxWaiting: MAX_WAITING, noun: 'tables' });
  }

  async run<Job extends keyof Jobs>(job: Job, ...given: Parameters<Jobs[Job]>): Promise<ReturnType<Jobs[Job]>> {
    try {
      const answer = await this.#worker.call(() => ({ job, given }));
      if ('value' in answer) return answer.value as ReturnType<Jobs[Job]>;
      const { code, detail, ...more } = answer.problem;
      throw new Refusal(code, detail, more);
    } catch (error) {
      if (!(error instanceof WorkerKilled)) throw error;
      throw new Refusal('too_large', 'That takes more time or memory than the server gives. Use the command line.');
    }
  }
}
