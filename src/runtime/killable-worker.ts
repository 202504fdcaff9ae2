import {
  MessageChannel,
  parentPort,
  receiveMessageOnPort,
  Worker,
  workerData,
  type MessagePort,
  type ResourceLimits,
} from 'node:worker_threads';
import { messageOf } from '../model/problem.ts';

const WATCH_EVERY_MS = 25;
/** The idle time after which a thread that is seldom needed is stopped. */
export const BRIEF_IDLE_MS = 30_000;
/** A deadline and a step share one 64-bit cell, so that the watchdog never reads half of an update. */
const STEP_BITS = 20n;

/** The worker was ended for passing a deadline, or ran out of memory. */
export class WorkerKilled extends Error {
  /** The step that it had last announced with `SetDeadline`. */
  readonly step: number;

  constructor(step: number) {
    super('it took too long, or too much memory');
    this.step = step;
  }
}

type Answer<Out> = { value: Out } | { error: string };

/** What the main thread and the worker share. Each has its own end of the port. */
interface Channel {
  /** The worker's deadline and step. */
  cell: BigInt64Array;
  /** Carries the worker's queries and their answers. `answerReady` wakes the worker, which blocks meanwhile. */
  port: MessagePort;
  answerReady: Int32Array;
}

type Thread = Channel & { worker: Worker };

/** Answers what a worker asks in the middle of a call. */
export type QueryHandler = (query: never) => Promise<unknown>;

/** A thread for work that may never end. It takes one call at a time, and is replaced whenever it has to be killed. */
export class KillableWorker<In, Out> {
  readonly #file: string;
  readonly #settings: unknown;
  readonly #limits: ResourceLimits;
  readonly #idleMs: number | undefined;
  #thread: Thread | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #last: Promise<unknown> = Promise.resolve();

  /** After `idleMs` without a call, the thread gives its memory back. */
  constructor(file: string, settings: unknown, limits: ResourceLimits, idleMs?: number) {
    this.#idleMs = idleMs;
    this.#file = file;
    this.#settings = settings;
    this.#limits = limits;
  }

  /** Starts the thread ahead of time. Otherwise the first call does. */
  start(): Thread {
    if (this.#isClosed) throw new Error('the worker has been closed');
    if (this.#thread) return this.#thread;
    const cell = new BigInt64Array(new SharedArrayBuffer(8));
    const answerReady = new Int32Array(new SharedArrayBuffer(4));
    const { port1: port, port2 } = new MessageChannel();
    const worker = new Worker(this.#file, {
      workerData: { settings: this.#settings, cell, answerReady, port: port2 },
      transferList: [port2],
      resourceLimits: this.#limits,
    });
    const forget = () => {
      if (this.#thread?.worker === worker) this.#thread = undefined;
    };
    worker.on('error', forget).on('exit', forget);
    return (this.#thread = { worker, cell, port, answerReady });
  }

  /** The memory in `moved` goes to the worker with no copy, and is lost to the caller. */
  call(input: In, onQuery?: QueryHandler, moved?: ArrayBuffer[]): Promise<Out> {
    const answer = this.#last.then(() => this.#exchange(input, onQuery, moved));
    this.#last = answer.catch(() => {}).then(() => this.#stopWhenIdle());
    return answer;
  }

  /** While it has no call, its thread no longer keeps the process alive. */
  unref(): void {
    this.#thread?.worker.unref();
  }

  async close(): Promise<void> {
    await this.#last;
    this.#isClosed = true;
    clearTimeout(this.#idleTimer);
    await this.#thread?.worker.terminate();
  }

  #stopWhenIdle(): void {
    if (this.#idleMs !== undefined) this.#idleTimer = setTimeout(() => this.#kill(), this.#idleMs).unref();
  }

  #kill(): void {
    void this.#thread?.worker.terminate();
    this.#thread = undefined;
  }

  #exchange(input: In, onQuery: QueryHandler | undefined, moved?: ArrayBuffer[]): Promise<Out> {
    clearTimeout(this.#idleTimer);
    const { worker, cell, port, answerReady } = this.start();
    worker.postMessage(input, moved);
    return new Promise((resolve, reject) => {
      const killed = (mark: bigint) => new WorkerKilled(Number(BigInt.asUintN(Number(STEP_BITS), mark)));
      let unanswered: unknown;
      const answerQuery = (query: unknown) => {
        void onQuery?.(query as never)
          .then(
            (value) => port.postMessage({ value }),
            (error: unknown) => port.postMessage({ error: messageOf((unanswered = error)) }),
          )
          .then(() => {
            Atomics.store(answerReady, 0, 1);
            Atomics.notify(answerReady, 0);
          });
      };
      const onMessage = (answer: Answer<Out>) => {
        stopWatching();
        if (unanswered) reject(unanswered);
        else if ('value' in answer) resolve(answer.value);
        else reject(new Error(answer.error));
      };
      const onError = (error: Error) => {
        const mark = Atomics.load(cell, 0);
        stopWatching();
        reject(mark ? killed(mark) : error);
      };
      const onExit = () => onError(new Error('a worker thread ended'));
      const watchdog = setInterval(() => {
        const mark = Atomics.load(cell, 0);
        if (!mark || mark >> STEP_BITS > monotonicMs()) return;
        this.#kill();
        onError(killed(mark));
      }, WATCH_EVERY_MS);
      function stopWatching() {
        clearInterval(watchdog);
        port.off('message', answerQuery);
        worker.off('message', onMessage).off('error', onError).off('exit', onExit);
      }
      if (onQuery) port.on('message', answerQuery);
      worker.on('message', onMessage).on('error', onError).on('exit', onExit);
    });
  }
}

const monotonicMs = () => process.hrtime.bigint() / 1_000_000n;

/** Announces a step, and asks to be killed unless the next step or the end of the call comes within this time. */
export type SetDeadline = (step: number, ms: number) => void;

/** The thread that called, as its worker sees it. */
export interface MainThread {
  /** Blocks until the call's `QueryHandler` has answered. If that fails, so does the call. */
  ask(this: void, query: unknown): unknown;
  /** A stopwatch that stands still during `ask`, as the deadline does. */
  ownMs(this: void): number;
}

function callerOn({ cell, port, answerReady }: Channel): MainThread {
  let waitedMs = 0;
  return {
    ownMs: () => performance.now() - waitedMs,
    ask(query) {
      const [start, mark] = [performance.now(), Atomics.exchange(cell, 0, 0n)];
      Atomics.store(answerReady, 0, 0);
      port.postMessage(query);
      while (Atomics.load(answerReady, 0) === 0) Atomics.wait(answerReady, 0, 0);
      const answer = receiveMessageOnPort(port)?.message as Answer<unknown>;
      const waited = performance.now() - start;
      waitedMs += waited;
      if (mark) Atomics.store(cell, 0, mark + (BigInt(Math.ceil(waited)) << STEP_BITS));
      if ('error' in answer) throw new Error(answer.error);
      return answer.value;
    },
  };
}

/** Answers the calls of a `KillableWorker`. The module that the thread runs must call this. */
export async function serveCalls<Settings, In, Out>(
  prepare: (settings: Settings, setDeadline: SetDeadline, caller: MainThread) => Promise<(input: In) => Promise<Out>>,
  movedWith?: (output: Out) => ArrayBuffer[],
): Promise<void> {
  const { settings, ...link } = workerData as Channel & { settings: Settings };
  const { cell } = link;
  const setDeadline: SetDeadline = (step, ms) => {
    Atomics.store(cell, 0, ((monotonicMs() + BigInt(Math.ceil(ms))) << STEP_BITS) | BigInt(step));
  };
  const handle = await prepare(settings, setDeadline, callerOn(link));
  parentPort?.on('message', (input: In) => {
    void handle(input)
      .then(
        (value): Answer<Out> => ({ value }),
        (error: Error): Answer<Out> => ({ error: error.stack ?? messageOf(error) }),
      )
      .then((answer) => {
        Atomics.store(cell, 0, 0n);
        parentPort?.postMessage(answer, { transfer: 'value' in answer ? movedWith?.(answer.value) : [] });
      });
  });
}
