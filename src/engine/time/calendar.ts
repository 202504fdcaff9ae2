import { describeFindings } from '../../model/schema.ts';
import type { CalendarSource } from '../../model/table.ts';
import { readCalendar } from './calendar-source.ts';
import { WorkingTime } from './working-time.ts';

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

  /** Keeps the time of day. A day that the month lacks becomes its last. */
  addDates(from: number, months: number, days: number): number {
    return inZone(from, this.#zone).add({ months, days }).epochMilliseconds;
  }

  /** `from` itself, if it is within working hours. */
  nextOpening(from: number): number {
    return this.addWorkingTime(from, 1) - 1;
  }

  /** Keeps the time of day, which outside working hours is that of the next opening. */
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
