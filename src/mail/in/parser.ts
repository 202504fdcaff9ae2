import { createRequire } from 'node:module';
import type { Arrival } from '../../model/message.ts';
import { KillableWorker } from '../../runtime/killable-worker.ts';
import type { ReadMail } from './read.ts';
import type { SenderPolicy } from './senders/policy.ts';

export interface ParserSettings {
  secret: string;
  policy: SenderPolicy;
}

export interface Unread {
  raw: Uint8Array;
  arrival: Arrival;
}

/** Reads strangers' mail in a thread that can be killed. */
export type Parser = KillableWorker<Unread[], ReadMail[]>;

/** Without a policy, the thread reads no mail, and only masks the tokens in files. */
export type ThreadSettings = ParserSettings | Pick<ParserSettings, 'secret'>;

const createThread = <In, Out>(settings: ThreadSettings) =>
  new KillableWorker<In, Out>(createRequire(import.meta.url).resolve('#workers/parser'), settings, {
    maxOldGenerationSizeMb: 2048,
  });

export const createParser = (settings: ParserSettings): Parser => createThread(settings);

/** What crosses between threads arrives as a plain Uint8Array. */
export const asBuffer = (bytes: Uint8Array): Buffer => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

/** This is rare, so its thread lasts for one call. */
export async function maskInThread(secret: string, files: Buffer[]): Promise<Buffer[]> {
  const thread = createThread<Uint8Array[], Uint8Array[]>({ secret });
  try {
    return (await thread.call(files)).map(asBuffer);
  } finally {
    await thread.close();
  }
}
