import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { modulePath } from '../../runtime/package.ts';
import type { Lane } from '../../store/search-files.ts';
import type { Extracted } from './passages.ts';
import type { Command } from './worker.ts';

/** A file that needs more than the quick lane gives it starts again in the slow one, where it delays only its like. */
const LIMITS: Record<Lane, { seconds: number; megabytes: number }> = {
  quick: { seconds: 3, megabytes: 384 },
  slow: { seconds: 60, megabytes: 1024 },
};

/** Its memory is given back after this long without work. */
const IDLE_MS = 10_000;

/** An operator's, and so no fault of the file. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** `fatal`: why the file ended the process that was reading it. */
export type Outcome = Extracted | { fatal: string } | undefined;

/** Reads one file at a time in a process that is started when needed, and killed when it passes a limit. */
export class ReaderProcess {
  readonly #limits: (typeof LIMITS)[Lane];
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(lane: Lane) {
    this.#limits = LIMITS[lane];
  }

  /** Undefined if it was stopped meanwhile. The file goes over in pieces, so that the server never holds it whole. */
  async read(pieces: AsyncIterable<Buffer> | Buffer[], secret: string): Promise<Outcome> {
    const { seconds, megabytes } = this.#limits;
    clearTimeout(this.#idle);
    const child = (this.#child ??= this.#start());
    const over = new AbortController();
    const { signal } = over;
    const ending = Promise.race([
      once(child, 'message', { signal }).then(([extracted]) => extracted as Extracted),
      once(child, 'exit', { signal }).then(([, killer]): Outcome => {
        if (!killer) return { fatal: 'It is damaged: it broke its reader.' };
        if (STOP_SIGNALS.includes(killer as string)) return undefined;
        return { fatal: `Reading it takes more than ${megabytes} MB of memory.` };
      }),
    ]);
    // A process that ends before it has taken the file is dealt with when it exits.
    const send = (command: Command) => new Promise((sent) => child.send(command, sent));
    const handOver = async (): Promise<Outcome> => {
      for await (const piece of pieces) await send({ piece });
      await send({ secret });
      return sleep(seconds * 1000, { fatal: `Reading it takes more than ${seconds} seconds.` }, { signal });
    };
    let outcome: Outcome;
    try {
      return (outcome = await Promise.race([ending, handOver()]));
    } finally {
      over.abort();
      if (outcome && 'status' in outcome) this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref();
      else this.stop();
    }
  }

  /** It has no handler for SIGTERM, which therefore ends it even in an endless loop. */
  stop(): void {
    this.#child?.kill();
    this.#child = undefined;
  }

  #start(): ChildProcess {
    const megabytes = String(this.#limits.megabytes);
    const child = fork(modulePath(import.meta, './worker'), [megabytes], {
      env: { TZ: 'UTC' },
      execArgv: [],
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const forget = () => {
      if (this.#child === child) this.#child = undefined;
    };
    return child.on('exit', forget).on('error', forget);
  }
}
