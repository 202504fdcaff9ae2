// This uses a process and not a thread, because Node's permissions hold for a whole process, and because a thread's
// memory limit does not count buffers, which are what a decompression bomb fills.
import { fork, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { own } from '../model/json.ts';
import { Refusal } from '../model/problem.ts';
import type { Chunks } from './bytes.ts';
import { codePaths } from './package.ts';

export interface ProcessLimits {
  /** For one call. */
  seconds: number;
  /** More time for each megabyte of the call's file. */
  secondsPerMb?: number;
  megabytes: number;
}

/** Why the input could not be read, as a clause. */
export interface ReadFailure {
  fault: string;
}

export type ConfinedMessage<In> = { piece: Buffer } | { input: In } | { reply: unknown };

/** Functions that the process may call during one call, for what it is not allowed to do itself. */
export type Services = Record<string, (...args: never[]) => Promise<unknown>>;

export interface ServiceCall {
  service: string;
  args: never[];
}

/** The process ends after this long without work, to give its memory back. */
const IDLE_MS = 10_000;
/** An operator sends these signals, so the file is not to blame for them. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** What is not allowed here is denied: writing, the network, programs, addons, FFI and the inspector. */
const permissions = (): string[] => [
  '--permission',
  ...codePaths().map((path) => `--allow-fs-read=${path}`),
  // The watchdog is a thread. A thread can shed its permissions, so this one is dropped before any file is taken.
  '--allow-worker',
  // SQLite opens files by itself, where no permission is checked.
  '--no-experimental-sqlite',
  '--disable-sigusr1',
];

/** Reads strangers' files, one at a time, in a process that has no secret and can read nothing but code. */
export class ConfinedProcess<In, Out extends object> {
  readonly #program: string;
  readonly #limits: ProcessLimits;
  #child: ChildProcess | undefined;
  #idle: NodeJS.Timeout | undefined;
  #last: Promise<unknown> = Promise.resolve();

  /** `program` is a module that calls `serveConfined`. It is started when needed. */
  constructor(program: string, limits: ProcessLimits) {
    this.#program = program;
    this.#limits = limits;
  }

  /** A file goes over in pieces, so the server need not hold it whole. A stop meanwhile is refused as `overloaded`. */
  call(input: In, file: Chunks = [], services: Services = {}): Promise<Out | ReadFailure> {
    const answer = this.#last.then(() => this.#exchange(input, file, services));
    this.#last = answer.catch(() => {});
    return answer;
  }

  /** Ends the process, even in an endless loop, since it has no handler for SIGTERM. A later call starts another. */
  close(): void {
    this.#child?.kill();
    this.#child = undefined;
  }

  async #exchange(input: In, file: Chunks, services: Services): Promise<Out | ReadFailure> {
    const { seconds, secondsPerMb = 0, megabytes } = this.#limits;
    clearTimeout(this.#idle);
    const child = this.#child ?? (await this.#start());
    const over = new AbortController();
    const { signal } = over;
    const ending = exitOf(child, signal).then((killer) => ({
      fault: killer ? `reading it takes more than ${megabytes} MB of memory` : 'it is damaged: it broke its reader',
    }));
    // A process that ends before it has taken the file is dealt with when it exits.
    const send = (command: ConfinedMessage<In>) => new Promise((sent) => child.send(command, sent));
    const converse = async (): Promise<Out | ReadFailure> => {
      let bytes = 0;
      for await (const piece of file) {
        bytes += piece.length;
        await send({ piece });
      }
      const limit = Math.round(seconds + (bytes / 2 ** 20) * secondsPerMb);
      let [leftMs, command]: [number, ConfinedMessage<In>] = [limit * 1000, { input }];
      // Only the process's own time counts, and not that of the services which it waits for.
      for (;;) {
        const start = performance.now();
        const answered = once(child, 'message', { signal }) as Promise<[Out | ReadFailure | ServiceCall]>;
        void send(command);
        const [message] = await Promise.race([answered, sleep(Math.max(0, leftMs), [], { signal })]);
        if (!message) break;
        if (!('service' in message)) return message;
        leftMs -= performance.now() - start;
        command = { reply: await own(services, message.service)?.(...message.args) };
      }
      this.close();
      return { fault: `reading it takes more than ${limit} seconds` };
    };
    try {
      return await Promise.race([ending, converse()]);
    } catch (error) {
      // The process may hold part of this file, which must not reach the next call.
      this.close();
      throw error;
    } finally {
      over.abort();
      this.#idle = setTimeout(() => this.close(), IDLE_MS).unref();
    }
  }

  /** A process that cannot start is a fault of the server, which no file must be blamed for. */
  async #start(): Promise<ChildProcess> {
    const child = fork(this.#program, [String(this.#limits.megabytes)], {
      env: { TZ: 'UTC' },
      execArgv: permissions(),
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    const forget = () => {
      if (this.#child === child) this.#child = undefined;
    };
    this.#child = child.on('exit', forget).on('error', forget);
    const over = new AbortController();
    const { signal } = over;
    const [ready, ended] = [once(child, 'message', { signal }), exitOf(child, signal).then(() => false)];
    const isReady = await Promise.race([ready, ended]).finally(() => over.abort());
    if (!isReady) throw new Error(`the process ${this.#program} did not start`);
    return child;
  }
}

/** Waits for the process to end, and gives the signal that ended it, if one did. */
async function exitOf(child: ChildProcess, signal: AbortSignal): Promise<string | null> {
  const [, killer] = (await once(child, 'exit', { signal })) as [unknown, string | null];
  if (killer && STOP_SIGNALS.includes(killer)) throw new Refusal('overloaded', 'The server is stopping. Try again.');
  return killer;
}
