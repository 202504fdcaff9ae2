import type { MailParts } from '../parts.ts';

/** Serves the mailboxes that are polled. */
export class Sources {
  constructor(_parts: MailParts) {}

  /** It says whether there was anything to do. */
  async work(): Promise<boolean> {
    return false;
  }

  async close(): Promise<void> {}
}
