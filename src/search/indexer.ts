import type { MailParts } from '../mail/parts.ts';

/** Brings the search index up to date with what has committed. */
export class Indexer {
  constructor(_parts: MailParts, _secret?: string) {}

  /** It says whether there was anything to do. */
  async work(): Promise<boolean> {
    return false;
  }

  async extract(_lane: 'quick' | 'slow'): Promise<boolean> {
    return false;
  }

  async close(): Promise<void> {}
}
