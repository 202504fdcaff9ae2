import { DateTime } from 'luxon';
import { describeFindings } from '../../model/schema.ts';
import type { CalendarSource } from '../../model/table.ts';
import { readCalendar } from './calendar-source.ts';
import { WorkingTime } from './working-time.ts';
import { DAY_MS, Zone } from './zone.ts';

/** A time zone and its working hours. All instants are milliseconds since 1970. */
export class Calendar {
  readonly timeZone: string;
  readonly #zone: Zone;
  readonly #working: WorkingTime;

  /** The default is UTC, Monday to Friday, 09:00 to 17:00. It throws on a source that the table check would refuse. */
  constructor(source: CalendarSource = {}) {
    const { timeZone, week, findings } = readCalendar(source);
    if (findings.length) throw new RangeError(describeFindings(findings));
    this.timeZone = timeZone;
    this.#zone = new Zone(timeZone);
    this.#working = new WorkingTime(week);
  }

  /** Keeps the time of day. A day that the month lacks becomes its last. */
  addDates(from: number, months: number, days: number): number {
    const start = this.#zone.wallTime(from);
    const moved = months ? DateTime.fromMillis(start, { zone: 'utc' }).plus({ months }).toMillis() : start;
    return this.#zone.instant(moved + days * DAY_MS);
  }

  /** `from` itself, if it is within working hours. */
  nextOpening(from: number): number {
    return this.addWorkingTime(from, 1) - 1;
  }

  /** Keeps the time of day, which outside working hours is that of the next opening. */
  addWorkingDays(from: number, days: number): number {
    const reading = this.#working.readingAt(this.#zone.wallTime(this.nextOpening(from)));
    return this.#zone.instant(this.#working.wallTimeAt(reading + days * this.#working.dayMs));
  }

  /** The first instant by which `ms` (above zero) of working time have passed. It may be a closing time. */
  addWorkingTime(from: number, ms: number): number {
    // Wall time and real time keep step only between two changes of the clocks.
    for (let start = from, left = ms; ;) {
      const offset = this.#zone.offsetAt(start);
      const goal = this.#working.readingAt(start + offset) + left;
      const end = this.#working.wallTimeAt(goal - 1) + 1 - offset;
      const change = this.#zone.changeBetween(start, end);
      if (change === null) return end;
      [start, left] = [change, goal - this.#working.readingAt(change + offset)];
    }
  }
}
