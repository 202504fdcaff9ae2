import type { MailParts } from '../mail/parts.ts';

/** Tells those who listen of transitions, and of mail that was sent or failed. */
export class Observers {
  constructor(_parts: MailParts) {}

  /** It says whether there was anything to do. */
  async work(): Promise<boolean> {
    return false;
  }

  async close(): Promise<void> {}
}
