// A process and not a thread: a thread's limits leave out buffers, which are what a file that unpacks endlessly fills.
import { isMainThread, Worker, workerData } from 'node:worker_threads';

const WATCH_EVERY_MS = 20;

/** The pieces of a file, and then the secret, for masking reply tokens. */
export type Command = { piece: Buffer } | { secret: string };

/** The main thread may never come up for air, so a second one watches the memory, and that the server is still there. */
function watch({ megabytes, server }: { megabytes: number; server: number }): void {
  setInterval(() => {
    if (process.memoryUsage.rss() > megabytes * 2 ** 20 || process.ppid !== server)
      process.kill(process.pid, 'SIGKILL');
  }, WATCH_EVERY_MS);
}

async function extract(bytes: Buffer, secret: string): Promise<void> {
  const { ReplyTokens } = await import('../../mail/tokens.ts');
  const { extractedFrom } = await import('./passages.ts');
  const { readFile } = await import('./read.ts');
  const tokens = new ReplyTokens(secret);
  process.send?.(extractedFrom(await readFile(bytes), (text) => tokens.mask(text)));
}

if (isMainThread) {
  const limits = { megabytes: Number(process.argv[2]), server: process.ppid };
  new Worker(new URL(import.meta.url), { workerData: limits }).unref();
  const pieces: Buffer[] = [];
  process.on('message', (command: Command) => {
    if ('piece' in command) pieces.push(command.piece);
    else void extract(Buffer.concat(pieces.splice(0)), command.secret);
  });
} else {
  watch(workerData as Parameters<typeof watch>[0]);
}
