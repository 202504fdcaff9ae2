import { Refusal } from '../model/problem.ts';
import type { KillableWorker } from './killable-worker.ts';

/** One thread, which lives only while there is work, with a short queue. */
export class OccasionalWorker<In, Out> {
  readonly #start: () => KillableWorker<In, Out>;
  readonly #queue: { most: number; of: string };
  #worker: KillableWorker<In, Out> | undefined;
  #waiting = 0;

  /** `queue.of` names what waits, for the refusal. */
  constructor(start: () => KillableWorker<In, Out>, queue: { most: number; of: string }) {
    this.#start = start;
    this.#queue = queue;
  }

  /** A call has its place in the queue before its input is read, so one that is refused has cost nothing. */
  async call(read: () => In | Promise<In>): Promise<Out> {
    const { most, of } = this.#queue;
    if (this.#waiting >= most) throw new Refusal('overloaded', `Too many ${of} are waiting. Try again.`);
    const worker = (this.#worker ??= this.#start());
    this.#waiting++;
    try {
      return await worker.call(await read());
    } finally {
      if (--this.#waiting === 0) {
        this.#worker = undefined;
        await worker.close();
      }
    }
  }
}
