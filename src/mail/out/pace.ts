import { partsOfLane } from '../../store/outbox/lanes.ts';

/** How many sends a lane may have begun lately. More than `usual` only while they are quick. */
const WINDOW = { usual: 10, widest: 32, refilledAt: 20 };
/** A busy server makes every send slower, and must not narrow the lane of requests for that. */
const QUICK_MS = { urgent: 400, other: 100 };
/** Those that take long included, and those whose fate is not yet stored. */
const MAX_AT_ONCE = 64;
/** After a fault, the pause doubles from the first to the second. */
const PAUSE_MS = { first: 1000, longest: 8000 };
/** A transport that names a longer wait may be changed or removed meanwhile, and no lane is told. */
const ASK_AGAIN_MS = 10_000;

/** What one message takes up. Each of these may be called twice. */
export interface Place {
  /** It has been handed over, or is taking long: the next may begin. */
  vacate(): void;
  end(): void;
}

/**
 * How much one lane may claim. All that is claimed counts as tried, and is in doubt after a kill, so the window is no
 * wider than the transport has shown that it can use. It narrows when the transport is busy, as in a mail server.
 */
export class Pace {
  readonly #quickMs: number;
  #window: number;
  #recent = 0;
  #unfinished = 0;
  #pause = { until: 0, ms: 0 };
  #busyUntil = 0;

  /** A lane of parked mail begins with a single probe. */
  constructor(lane: string) {
    const { home, transport } = partsOfLane(lane);
    this.#window = transport === undefined ? WINDOW.usual : 1;
    this.#quickMs = home === 'urgent' ? QUICK_MS.urgent : QUICK_MS.other;
  }

  room(now: number, most = MAX_AT_ONCE): number {
    if (now < Math.max(this.#pause.until, this.#busyUntil)) return 0;
    // While the transport has enough to go on with, places gather, since a claim costs much the same for one as for many.
    if (this.#recent > WINDOW.refilledAt) return 0;
    return Math.max(0, Math.min(this.#window - this.#recent, most - this.#unfinished));
  }

  begin(onRoom: () => void): Place {
    let [isRecent, isUnfinished] = [true, true];
    const leave = (hasEnded: boolean) => {
      if (isRecent) this.#recent--;
      if (isUnfinished && hasEnded) this.#unfinished--;
      [isRecent, isUnfinished] = [false, isUnfinished && !hasEnded];
      onRoom();
    };
    this.#recent++;
    this.#unfinished++;
    return { vacate: () => leave(false), end: () => leave(true) };
  }

  taken(tookMs: number): void {
    this.#pause = { until: 0, ms: 0 };
    const aim = tookMs < this.#quickMs ? WINDOW.widest : WINDOW.usual;
    this.#window += Math.sign(aim - this.#window);
  }

  busy(now: number, waitMs: number): void {
    this.#window = Math.ceil(this.#window / 2);
    this.#busyUntil = now + Math.min(waitMs, ASK_AGAIN_MS);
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
