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

export const createParser = (settings: ParserSettings): Parser =>
  new KillableWorker(createRequire(import.meta.url).resolve('#workers/parser'), settings, {
    maxOldGenerationSizeMb: 2048,
  });
