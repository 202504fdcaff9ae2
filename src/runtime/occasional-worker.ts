import { Refusal } from '../model/problem.ts';

/** A thread or a process. */
interface Worker<In, Out> {
  call(input: In): Promise<Out>;
  close(): Promise<void> | void;
}

/** One worker, which lives only while there is work, with a short queue. */
export class OccasionalWorker<In, Out> {
  readonly #start: () => Worker<In, Out>;
  readonly #queue: { most: number; of: string };
  #worker: Worker<In, Out> | undefined;
  #waiting = 0;

  /** `queue.of` names what waits, for the refusal. */
  constructor(start: () => Worker<In, Out>, queue: { most: number; of: string }) {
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
