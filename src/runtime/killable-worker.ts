import { parentPort, Worker, workerData, type ResourceLimits } from 'node:worker_threads';
import { messageOf } from '../model/problem.ts';

const WATCH_EVERY_MS = 25;
/** A deadline and a step share one 64-bit cell, so that the watchdog never reads half of an update. */
const STEP_BITS = 20n;

/** The worker was ended for passing a deadline, or ran out of memory. */
export class Overrun extends Error {
  /** What it had announced that it was working on. */
  readonly step: number;

  constructor(step: number) {
    super('it took too long, or too much memory');
    this.step = step;
  }
}

type Answer<Out> = { value: Out } | { error: string };

interface Thread {
  worker: Worker;
  cell: BigInt64Array;
}

/** A thread for work that may never end. It takes one call at a time, and is replaced whenever it has to be killed. */
export class KillableWorker<In, Out> {
  readonly #file: string;
  readonly #settings: unknown;
  readonly #limits: ResourceLimits;
  #thread: Thread | undefined;
  #last: Promise<unknown> = Promise.resolve();

  constructor(file: string, settings: unknown, limits: ResourceLimits) {
    this.#file = file;
    this.#settings = settings;
    this.#limits = limits;
  }

  /** Optional: the first call does this too. */
  start(): Thread {
    if (this.#thread) return this.#thread;
    const cell = new BigInt64Array(new SharedArrayBuffer(8));
    const worker = new Worker(this.#file, {
      workerData: { settings: this.#settings, cell },
      resourceLimits: this.#limits,
    });
    const forget = () => {
      if (this.#thread?.worker === worker) this.#thread = undefined;
    };
    worker.on('error', forget).on('exit', forget);
    return (this.#thread = { worker, cell });
  }

  call(input: In): Promise<Out> {
    const answer = this.#last.then(() => this.#exchange(input));
    this.#last = answer.catch(() => {});
    return answer;
  }

  async close(): Promise<void> {
    await this.#last;
    await this.#thread?.worker.terminate();
  }

  #exchange(input: In): Promise<Out> {
    const { worker, cell } = this.start();
    worker.postMessage(input);
    return new Promise((resolve, reject) => {
      const overrun = (mark: bigint) => new Overrun(Number(BigInt.asUintN(Number(STEP_BITS), mark)));
      const onMessage = (answer: Answer<Out>) => {
        stopWatching();
        if ('value' in answer) resolve(answer.value);
        else reject(new Error(answer.error));
      };
      const onError = (error: Error) => {
        const mark = Atomics.load(cell, 0);
        stopWatching();
        reject(mark ? overrun(mark) : error);
      };
      const onExit = () => onError(new Error('a worker thread ended'));
      const watchdog = setInterval(() => {
        const mark = Atomics.load(cell, 0);
        if (!mark || mark >> STEP_BITS > monotonicMs()) return;
        this.#thread = undefined;
        void worker.terminate();
        onError(overrun(mark));
      }, WATCH_EVERY_MS);
      function stopWatching() {
        clearInterval(watchdog);
        worker.off('message', onMessage).off('error', onError).off('exit', onExit);
      }
      worker.on('message', onMessage).on('error', onError).on('exit', onExit);
    });
  }
}

const monotonicMs = () => process.hrtime.bigint() / 1_000_000n;

/** Announces a step, and asks to be killed unless the next step or the end of the call comes within this time. */
export type Watch = (step: number, ms: number) => void;

/** The other end of a KillableWorker. Call it in the worker's own file. */
export async function serveCalls<Settings, In, Out>(
  prepare: (settings: Settings, watch: Watch) => Promise<(input: In) => Promise<Out>>,
): Promise<void> {
  const { settings, cell } = workerData as { settings: Settings; cell: BigInt64Array };
  const handle = await prepare(settings, (step, ms) => {
    Atomics.store(cell, 0, ((monotonicMs() + BigInt(Math.ceil(ms))) << STEP_BITS) | BigInt(step));
  });
  parentPort?.on('message', (input: In) => {
    void handle(input)
      .then(
        (value): Answer<Out> => ({ value }),
        (error: Error): Answer<Out> => ({ error: error.stack ?? messageOf(error) }),
      )
      .then((answer) => {
        Atomics.store(cell, 0, 0n);
        parentPort?.postMessage(answer);
      });
  });
}
