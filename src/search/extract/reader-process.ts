import { fork, type ChildProcess } from 'node:child_process';
import { createRequire } from 'node:module';
import type { Lane } from '../../store/search-files.ts';
import type { Extracted } from './passages.ts';
import type { Job } from './worker.ts';

/** A file that needs more than the quick lane gives it starts again in the slow one, where it delays only its like. */
const LIMITS: Record<Lane, { seconds: number; megabytes: number }> = {
  quick: { seconds: 3, megabytes: 384 },
  slow: { seconds: 60, megabytes: 1024 },
};

/** Its memory is given back after this long without work. */
const IDLE_MS = 10_000;

/** An operator's, and so no fault of the file. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** Why a file ended the process that was reading it. */
export type Fatal = { fatal: string };

/** Reads one file at a time in a process that is started when needed, and killed when it passes a limit. */
export class ReaderProcess {
  readonly #limits: (typeof LIMITS)[Lane];
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(lane: Lane) {
    this.#limits = LIMITS[lane];
  }

  /** Undefined if it was stopped meanwhile. */
  read(job: Job): Promise<Extracted | Fatal | undefined> {
    const { seconds, megabytes } = this.#limits;
    clearTimeout(this.#idle);
    const child = (this.#child ??= this.#start());
    return new Promise((resolve, reject) => {
      const finish = (result: Extracted | Fatal | undefined) => {
        clearTimeout(deadline);
        child.off('message', finish).off('exit', onExit).off('error', reject);
        this.#idle = setTimeout(() => this.stop(), IDLE_MS).unref();
        resolve(result);
      };
      const onExit = (_code: number | null, signal: string | null) => {
        if (!signal) finish({ fatal: 'It is damaged: it broke its reader.' });
        else if (STOP_SIGNALS.includes(signal)) finish(undefined);
        else finish({ fatal: `Reading it takes more than ${megabytes} MB of memory.` });
      };
      const deadline = setTimeout(() => {
        finish({ fatal: `Reading it takes more than ${seconds} seconds.` });
        this.stop();
      }, seconds * 1000).unref();
      child.on('message', finish).on('exit', onExit).on('error', reject);
      // A process that ends before it has taken the file is dealt with when it exits.
      if (child.connected) child.send(job, () => {});
    });
  }

  /** It has no handler for SIGTERM, which therefore ends it even in an endless loop. */
  stop(): void {
    this.#child?.kill();
    this.#child = undefined;
  }

  #start(): ChildProcess {
    const megabytes = String(this.#limits.megabytes);
    const child = fork(createRequire(import.meta.url).resolve('#workers/extractor'), [megabytes], {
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
