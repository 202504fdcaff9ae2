import { describeFindings } from '../../model/schema.ts';
import type { CalendarSource } from '../../model/table.ts';
import { DAY_MS } from '../../model/time.ts';
import { readCalendar, type HourSpan, type WorkingWeek } from './calendar-source.ts';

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
class WorkingTime {
  /** The length of a working day. */
  readonly dayMs: number;
  readonly #weekdays: number[];
  readonly #spans: HourSpan[];
  /** Only the holidays that fall on a working weekday. */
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

const inZone = (instant: number, zone: string) => new Temporal.ZonedDateTime(BigInt(instant) * 1_000_000n, zone);
const offsetOf = (time: Temporal.ZonedDateTime) => time.offsetNanoseconds / 1_000_000;

/**
 * A time zone and its working hours. All instants are milliseconds since 1970, and a "wall time" is what the zone's
 * clocks show, counted as if it were UTC. A time that occurs twice means its first occurrence, and one that the clocks
 * skip moves on by the gap (RFC 5545 §3.3.5).
 */
export class Calendar {
  readonly #zone: string;
  readonly #working: WorkingTime;

  /** The default is UTC, Monday to Friday, 09:00 to 17:00. It throws on a source that the table check would refuse. */
  constructor(source: CalendarSource = {}) {
    const { timeZone, week, findings } = readCalendar(source);
    if (findings.length) throw new RangeError(describeFindings(findings));
    this.#zone = timeZone;
    this.#working = new WorkingTime(week);
  }

  /** Adds months and days, keeping the time of day. A day that the month lacks becomes its last. */
  addDates(from: number, months: number, days: number): number {
    return inZone(from, this.#zone).add({ months, days }).epochMilliseconds;
  }

  /** The next start of working hours, or `from` itself if it is within them. */
  nextOpening(from: number): number {
    return this.addWorkingTime(from, 1) - 1;
  }

  /** Adds working days, keeping the time of day. Outside working hours, it counts from the next opening. */
  addWorkingDays(from: number, days: number): number {
    const opening = this.nextOpening(from);
    const reading = this.#working.readingAt(opening + offsetOf(inZone(opening, this.#zone)));
    const wallTime = this.#working.wallTimeAt(reading + days * this.#working.dayMs);
    return inZone(wallTime, 'UTC').toPlainDateTime().toZonedDateTime(this.#zone).epochMilliseconds;
  }

  /** The first instant by which `ms` (above zero) of working time have passed. It may be a closing time. */
  addWorkingTime(from: number, ms: number): number {
    // Wall time and real time keep step only between two changes of the clocks.
    for (let start = from, left = ms; ;) {
      const local = inZone(start, this.#zone);
      const offset = offsetOf(local);
      const goal = this.#working.readingAt(start + offset) + left;
      const end = this.#working.wallTimeAt(goal - 1) + 1 - offset;
      const change = local.getTimeZoneTransition('next')?.epochMilliseconds ?? Infinity;
      if (change >= end) return end;
      [start, left] = [change, goal - this.#working.readingAt(change + offset)];
    }
  }
}
