// The other end of a ConfinedProcess. It runs twice: in the main thread, and as the watchdog.
import { isMainThread, Worker, workerData } from 'node:worker_threads';
import { messageOf } from '../model/problem.ts';
import type { ConfinedMessage, ReadFailure, ServiceCall, Services } from './confined-process.ts';

const WATCH_EVERY_MS = 20;

let onReply: (reply: unknown) => void = () => {};

/** The services that the server gave to the current call. They must be called one at a time. */
export const serverServices = <Given extends Services>(): Given =>
  new Proxy({} as Given, {
    get:
      (_, service: string) =>
      (...args: never[]) =>
        new Promise((resolve) => {
          onReply = resolve;
          process.send?.({ service, args } satisfies ServiceCall);
        }),
  });

/** Answers the calls of a `ConfinedProcess`. The module that the process runs must call this. */
export function serveConfined<In, Out>(handle: (input: In, file: Buffer) => Promise<Out>): void {
  const limits = { megabytes: Number(process.argv[2]), server: process.ppid };
  new Worker(import.meta.filename, { workerData: limits }).unref();
  process.permission.drop('worker');

  const pieces: Buffer[] = [];
  process.on('message', (command: ConfinedMessage<In>) => {
    if ('piece' in command) return void pieces.push(command.piece);
    if ('reply' in command) return onReply(command.reply);
    void handle(command.input, Buffer.concat(pieces.splice(0)))
      .catch((error: unknown): ReadFailure => ({ fault: messageOf(error) }))
      .then((answer) => process.send?.(answer));
  });
  process.send?.('ready');
}

/** The main thread may never finish its file, so a second one watches the memory, and that the server is still there. */
function watch({ megabytes, server }: { megabytes: number; server: number }): void {
  setInterval(() => {
    if (process.memoryUsage.rss() > megabytes * 2 ** 20 || process.ppid !== server)
      process.kill(process.pid, 'SIGKILL');
  }, WATCH_EVERY_MS);
}

if (!isMainThread) watch(workerData as Parameters<typeof watch>[0]);
