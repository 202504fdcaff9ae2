import { IANAZone } from 'luxon';

export const DAY_MS = 86_400_000;

// No zone changes its clocks twice within this time.
const STRETCH_MS = 6 * DAY_MS;

interface Stretch {
  before: number;
  after: number;
  /** The first instant with the offset `after`, or Infinity if the offset does not change. */
  changesAt: number;
}

/**
 * A time zone that remembers its offsets, because asking Intl for one takes several microseconds.
 * A "wall time" is what the zone's clocks show, counted in milliseconds as if it were UTC.
 */
export class Zone {
  readonly #zone: IANAZone | null;
  readonly #stretches = new Map<number, Stretch>();

  constructor(name: string) {
    this.#zone = name === 'UTC' ? null : IANAZone.create(name);
  }

  offsetAt(instant: number): number {
    if (!this.#zone) return 0;
    const { before, after, changesAt } = this.#stretch(this.#zone, Math.floor(instant / STRETCH_MS));
    return instant < changesAt ? before : after;
  }

  wallTime(instant: number): number {
    return instant + this.offsetAt(instant);
  }

  /** A time that occurs twice is its first occurrence; one that is skipped moves on by the gap (RFC 5545 §3.3.5). */
  instant(wallTime: number): number {
    const early = wallTime - this.offsetAt(wallTime - DAY_MS);
    const late = wallTime - this.offsetAt(wallTime + DAY_MS);
    return this.wallTime(early) !== wallTime && this.wallTime(late) === wallTime ? late : early;
  }

  /** The first change of the clocks strictly between two instants. */
  changeBetween(from: number, until: number): number | null {
    if (!this.#zone) return null;
    for (let index = Math.floor(from / STRETCH_MS); index * STRETCH_MS < until; index++) {
      const { changesAt } = this.#stretch(this.#zone, index);
      if (changesAt > from && changesAt < until) return changesAt;
    }
    return null;
  }

  #stretch(zone: IANAZone, index: number): Stretch {
    let stretch = this.#stretches.get(index);
    if (!stretch) this.#stretches.set(index, (stretch = measure(zone, index * STRETCH_MS)));
    return stretch;
  }
}

function measure(zone: IANAZone, start: number): Stretch {
  const offsetAt = (instant: number) => Math.round(zone.offset(instant) * 60_000);
  let [low, high] = [start, start + STRETCH_MS];
  const [before, after] = [offsetAt(low), offsetAt(high)];
  if (before === after) return { before, after, changesAt: Infinity };
  while (high - low > 1000) {
    const middle = low + Math.floor((high - low) / 2000) * 1000;
    if (offsetAt(middle) === before) low = middle;
    else high = middle;
  }
  return { before, after, changesAt: high };
}
