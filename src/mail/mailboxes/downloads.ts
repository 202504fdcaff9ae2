import { isRefusedCommand, isThrottled } from './connect.ts';
import type { Mailbox } from './mailbox.ts';

/**
 * Keeps one damaged message from blocking a mailbox. A server refuses the whole command for it, or hangs up, as
 * Dovecot does. So messages that failed together are asked for singly, and one that then ends a connection is skipped.
 * A bad connection looks the same, so a skipped message is tried again once the rest of the mail has been taken.
 */
export class Downloads {
  readonly #suspects = new Set<number>();
  readonly #skipped = new Set<number>();

  /** The one that failed longest ago comes first, so a damaged message cannot keep the others from their turn. */
  get skipped(): number[] {
    return [...this.#skipped];
  }

  /** Those that can be had. */
  async get(mailbox: Mailbox, uids: number[]): Promise<Map<number, Buffer>> {
    const wanted = uids.filter((uid) => !this.#skipped.has(uid));
    if (wanted.length === 0) return new Map();
    if (!wanted.some((uid) => this.#suspects.has(uid))) {
      try {
        return await mailbox.download(wanted);
      } catch (error) {
        if (isThrottled(error)) throw error;
        for (const uid of wanted) this.#suspects.add(uid);
        if (!isRefusedCommand(error)) throw error;
      }
    }
    return this.#singly(mailbox, wanted);
  }

  /** Lets the next `get` ask for a skipped message, by itself. */
  unskip(uid: number): void {
    this.#skipped.delete(uid);
    this.#suspects.add(uid);
  }

  forgive(): void {
    this.#suspects.clear();
    this.#skipped.clear();
  }

  async #singly(mailbox: Mailbox, uids: number[]): Promise<Map<number, Buffer>> {
    const found = new Map<number, Buffer>();
    for (const uid of uids) {
      this.#suspects.delete(uid);
      try {
        for (const one of await mailbox.download([uid])) found.set(...one);
      } catch (error) {
        if (isThrottled(error)) throw error;
        if (isRefusedCommand(error)) continue;
        this.#skipped.add(uid);
        throw error;
      }
    }
    return found;
  }
}
