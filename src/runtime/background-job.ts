import { messageOf } from '../model/problem.ts';
import type { Log } from './log.ts';

/** Background work that runs at intervals and when woken, never twice at once. */
export class BackgroundJob {
  readonly #name: string;
  readonly #everyMs: number;
  /** Does one round, and says whether it found anything to do. */
  readonly #round: () => Promise<boolean>;
  readonly #log: Log;
  #timer: NodeJS.Timeout | undefined;
  #running: Promise<boolean> | undefined;
  #wanted = false;
  #lastFault: string | undefined;

  constructor(name: string, everyMs: number, log: Log, round: () => Promise<boolean>) {
    this.#name = name;
    this.#everyMs = everyMs;
    this.#log = log;
    this.#round = round;
  }

  start(): void {
    this.#timer = setInterval(() => {
      if (!this.#running) void this.wake();
    }, this.#everyMs);
    void this.wake();
  }

  /** Resolves once a round that began after this call has found nothing to do, and says whether any round did. */
  wake(): Promise<boolean> {
    this.#wanted = true;
    return (this.#running ??= this.#run());
  }

  async stop(): Promise<void> {
    clearInterval(this.#timer);
    this.#timer = undefined;
    await this.#running;
  }

  async #run(): Promise<boolean> {
    let worked = false;
    await Promise.resolve();
    while (this.#wanted && this.#timer) {
      this.#wanted = false;
      if (await this.#tryRound()) worked = this.#wanted = true;
    }
    this.#running = undefined;
    return worked;
  }

  /** An outage is logged once, and not at every round. */
  async #tryRound(): Promise<boolean> {
    try {
      const worked = await this.#round();
      if (this.#lastFault) this.#log.info({ job: this.#name }, 'working again');
      this.#lastFault = undefined;
      return worked;
    } catch (error) {
      if (messageOf(error) !== this.#lastFault) this.#log.error({ job: this.#name, err: error }, 'a round failed');
      this.#lastFault = messageOf(error);
      return false;
    }
  }
}

const BRIEF_WAIT_MS = 200;
const MAX_ROUNDS = 5;

/** Waits until the work ends, or for `BRIEF_WAIT_MS` at most. */
export function waitBriefly(work: Promise<unknown>): Promise<unknown> {
  let timer: NodeJS.Timeout;
  const timeout = new Promise((resolve) => (timer = setTimeout(resolve, BRIEF_WAIT_MS)));
  return Promise.race([work, timeout]).finally(() => clearTimeout(timer));
}

/**
 * Wraps slow work for a `BackgroundJob`, so that one slow round does not hold up the next. Once a round has called
 * `allowNext` and a moment has passed, another starts beside it. The job counts as busy until all rounds have ended.
 */
export function overlapping(work: (allowNext: () => void) => Promise<boolean>): () => Promise<boolean> {
  const underWay = new Set<Promise<unknown>>();
  const faults: unknown[] = [];
  return async () => {
    let found = false;
    if (underWay.size < MAX_ROUNDS) {
      await new Promise<void>((allowNext) => {
        const round = work(allowNext)
          .then(
            (any) => (found = any),
            (error: unknown) => faults.push(error),
          )
          .finally(() => {
            underWay.delete(round);
            allowNext();
          });
        underWay.add(round);
      });
    }
    const wasBusy = underWay.size > 0;
    if (wasBusy) await waitBriefly(Promise.race(underWay));
    if (faults.length) throw faults.splice(0)[0];
    return found || wasBusy;
  };
}
