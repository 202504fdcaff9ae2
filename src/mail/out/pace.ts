/** How many sends a lane may have begun lately. More than `usual` only while they are quick. */
const WINDOW = { usual: 10, widest: 32, quickMs: 100 };
/** Those that take long included. */
const MOST_AT_ONCE = 64;
/** After a fault, the pause doubles from the first to the second. */
const PAUSE_MS = { first: 1000, longest: 8000 };

/**
 * How much one lane may claim. All that is claimed counts as tried, and is in doubt after a kill, so the window is no
 * wider than the transport has shown that it can use. It narrows when the transport is busy, as in a mail server.
 */
export class Pace {
  #window: number;
  #recent = 0;
  #unfinished = 0;
  #pause = { until: 0, ms: 0 };
  #busyUntil = 0;

  /** A lane of parked mail begins with a single probe. */
  constructor(isParked: boolean) {
    this.#window = isParked ? 1 : WINDOW.usual;
  }

  get isIdle(): boolean {
    return this.#unfinished === 0;
  }

  room(now: number): number {
    if (now < Math.max(this.#pause.until, this.#busyUntil)) return 0;
    return Math.max(0, Math.min(this.#window - this.#recent, MOST_AT_ONCE - this.#unfinished));
  }

  /** Takes a place in the window, until the send ends or `overdue` gives it to the next. */
  begin(): { overdue(): void; end(): void } {
    let isRecent = true;
    const overdue = () => {
      if (isRecent) this.#recent--;
      isRecent = false;
    };
    this.#recent++;
    this.#unfinished++;
    return { overdue, end: () => (overdue(), void this.#unfinished--) };
  }

  taken(tookMs: number): void {
    this.#pause = { until: 0, ms: 0 };
    const aim = tookMs < WINDOW.quickMs ? WINDOW.widest : WINDOW.usual;
    this.#window += Math.sign(aim - this.#window);
  }

  busy(until: number): void {
    this.#window = Math.ceil(this.#window / 2);
    this.#busyUntil = until;
  }

  /** Its transport has finished a send, and may have room before the time that it named. */
  relieved(): void {
    this.#busyUntil = 0;
  }

  /** Gives the time of the next probe. Faults that come together count as one. */
  fault(now: number): number {
    this.#window = 1;
    if (now >= this.#pause.until) {
      const ms = Math.min(this.#pause.ms * 2 || PAUSE_MS.first, PAUSE_MS.longest);
      this.#pause = { until: now + ms, ms };
    }
    return this.#pause.until;
  }
}
