import { DAY_MS } from '../../model/time.ts';

/** From and until, in milliseconds after midnight. */
export type Span = [from: number, until: number];

export interface WorkingWeek {
  /** Sorted, with 0 for Monday. Never empty. */
  weekdays: number[];
  /** Sorted and apart. Never empty. */
  spans: Span[];
  /** Sorted days since 1970. */
  holidays: number[];
}

// 1 January 1970 was a Thursday.
const DAYS_SINCE_MONDAY = 3;

const remainder = (value: number, divisor: number) => value - Math.floor(value / divisor) * divisor;

function countBelow(sorted: readonly number[], limit: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle]! < limit) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A clock that runs only in working hours. It converts to and from wall time without walking through the days. */
export class WorkingTime {
  /** The length of a working day. */
  readonly dayMs: number;
  readonly #weekdays: number[];
  readonly #spans: Span[];
  /** Those that fall on a working weekday. */
  readonly #holidays: number[];
  readonly #workdaysBeforeHoliday: number[];

  constructor({ weekdays, spans, holidays }: WorkingWeek) {
    this.dayMs = spans.reduce((sum, [from, until]) => sum + until - from, 0);
    this.#weekdays = weekdays;
    this.#spans = spans;
    this.#holidays = holidays.filter((day) => weekdays.includes(remainder(day + DAYS_SINCE_MONDAY, 7)));
    this.#workdaysBeforeHoliday = this.#holidays.map((day) => this.#workdaysBefore(day));
  }

  /** What this clock reads at a wall time. */
  readingAt(wallTime: number): number {
    const day = Math.floor(wallTime / DAY_MS);
    const workdays = this.#workdaysBefore(day);
    let reading = workdays * this.dayMs;
    if (this.#workdaysBefore(day + 1) === workdays) return reading;
    const time = wallTime - day * DAY_MS;
    for (const [from, until] of this.#spans) reading += Math.max(0, Math.min(time, until) - from);
    return reading;
  }

  /** The wall time, within working hours, at which this clock has a reading. */
  wallTimeAt(reading: number): number {
    let time = remainder(reading, this.dayMs);
    let opened = 0;
    for (const [from, until] of this.#spans) {
      opened = from;
      if (time < until - from) break;
      time -= until - from;
    }
    return this.#workday(Math.floor(reading / this.dayMs)) * DAY_MS + opened + time;
  }

  #workdaysBefore(day: number): number {
    const sinceMonday = day + DAYS_SINCE_MONDAY;
    const inFullWeeks = Math.floor(sinceMonday / 7) * this.#weekdays.length;
    return inFullWeeks + countBelow(this.#weekdays, remainder(sinceMonday, 7)) - countBelow(this.#holidays, day);
  }

  /** The working day that has this many before it. */
  #workday(count: number): number {
    const withHolidays = count + countBelow(this.#workdaysBeforeHoliday, count + 1);
    const perWeek = this.#weekdays.length;
    const weekday = this.#weekdays[remainder(withHolidays, perWeek)]!;
    return Math.floor(withHolidays / perWeek) * 7 + weekday - DAYS_SINCE_MONDAY;
  }
}
