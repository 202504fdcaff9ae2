import type { MailParts } from '../mail/parts.ts';

/** Imports from watched folders. */
export class Watcher {
  constructor(_parts: MailParts & { importRoot: string | undefined }) {}

  /** It says whether there was anything to do. */
  async work(): Promise<boolean> {
    return false;
  }

  async close(): Promise<void> {}
}
