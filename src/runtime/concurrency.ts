import { Refusal } from '../model/problem.ts';

/** Runs the work that shares a key one piece at a time, in order of arrival. */
export class KeyedMutex {
  readonly #last = new Map<string, Promise<unknown>>();

  run<T>(name: string, work: () => Promise<T>): Promise<T> {
    const done = this.#last.get(name)?.then(work) ?? work();
    const forget = () => this.#last.get(name) === over && this.#last.delete(name);
    const over: Promise<unknown> = done.then(forget, forget);
    this.#last.set(name, over);
    return done;
  }
}

/** Limits work by a weight, such as bytes of memory, in order of arrival. Work that is over the limit runs alone. */
export class WeightedSemaphore {
  readonly #whole: number;
  readonly #waiting: { amount: number; start(): void }[] = [];
  #used = 0;

  constructor(whole: number) {
    this.#whole = whole;
  }

  async run<T>(amount: number, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ amount, start });
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#used -= amount;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next; (next = this.#waiting[0]) && (this.#used === 0 || this.#used + next.amount <= this.#whole);) {
      this.#used += next.amount;
      this.#waiting.shift();
      next.start();
    }
  }
}

/** A thread or a process. */
interface Worker<In, Out> {
  call(input: In): Promise<Out>;
  close(): Promise<void> | void;
}

/** A worker that is started for a call, and closed once its short queue is empty. */
export class OnDemandWorker<In, Out> {
  readonly #start: () => Worker<In, Out>;
  readonly #queue: { maxWaiting: number; noun: string };
  #worker: Worker<In, Out> | undefined;
  #waiting = 0;

  /** `queue.noun` names what waits, for the refusal. */
  constructor(start: () => Worker<In, Out>, queue: { maxWaiting: number; noun: string }) {
    this.#start = start;
    this.#queue = queue;
  }

  /** A call has its place in the queue before its input is read, so one that is refused has cost nothing. */
  async call(read: () => In | Promise<In>): Promise<Out> {
    const { maxWaiting, noun } = this.#queue;
    if (this.#waiting >= maxWaiting) throw new Refusal('overloaded', `Too many ${noun} are waiting. Try again.`);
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
