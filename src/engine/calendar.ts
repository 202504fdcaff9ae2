// A table's calendar: reading it as its author wrote it, and counting in its time zone and working hours.
import type { Finding } from '../model/problem.ts';
import { describeFindings, didYouMean, listOf, suggest } from '../model/schema.ts';
import type { CalendarSource } from '../model/table.ts';
import { DAY_MS, parseIsoTime } from '../model/time.ts';

/** From and until, in milliseconds after midnight. */
type HourSpan = [from: number, until: number];

interface WorkingWeek {
  /** Sorted, with 0 for Monday. Never empty. */
  weekdays: number[];
  /** Sorted and apart. Never empty. */
  spans: HourSpan[];
  /** Sorted days since 1970. */
  holidays: number[];
}

type Report = (path: string, message: string) => void;

const DAY_NAMES = ['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday', 'Sunday'];
const TIME = /^(?:([01]?\d|2[0-3]):([0-5]\d)|(24):(00))$/;

const sortedSet = (numbers: number[]) => [...new Set(numbers)].sort((a, b) => a - b);

function readZone(name: string, report: Report): string {
  try {
    // Intl knows a few older names, such as "PST", that Temporal does not.
    return name === 'UTC' ? name : new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    const fix = didYouMean(name, Intl.supportedValuesOf('timeZone')) ?? 'use an IANA name such as "Europe/Berlin"';
    report('/timeZone', `no time zone "${name}"; ${fix}`);
    return 'UTC';
  }
}

function readDays(days: (string | number)[], report: Report): number[] {
  if (days.length === 0) report('/days', 'has no working day; list at least one, or remove it for Monday to Friday');
  const weekdays = days.flatMap((day, i) => {
    const text = String(day).toLowerCase();
    const isMeant = (name: string, weekday: number) =>
      text === String(weekday + 1) || (text.length >= 2 && name.toLowerCase().startsWith(text));
    const weekday = DAY_NAMES.findIndex(isMeant);
    if (weekday >= 0) return weekday;
    const fix = typeof day === 'number' ? 'count from 1 for Monday to 7 for Sunday' : suggest(day, DAY_NAMES);
    report(`/days/${i}`, `no day ${JSON.stringify(day)}; ${fix}`);
    return [];
  });
  return sortedSet(weekdays);
}

function timeOf(text: string | undefined): number | null {
  const [hour, minute] =
    TIME.exec(text?.trim() ?? '')
      ?.slice(1)
      .filter(Boolean) ?? [];
  return hour ? (Number(hour) * 60 + Number(minute)) * 60_000 : null;
}

/** Each span as "from-until", with its pointer. */
function spansWritten(hours: NonNullable<CalendarSource['hours']>): [text: string, path: string][] {
  const written = listOf(hours);
  const isPair = written.length === 2 && written.every((one) => typeof one === 'string' && timeOf(one) !== null);
  const texts = written.map((one) =>
    typeof one === 'string' ? one : `${one.from ?? one.start ?? ''}-${one.to ?? one.end ?? ''}`,
  );
  if (isPair) return [[texts.join('-'), '/hours']];
  return texts.map((text, i) => [text, Array.isArray(hours) ? `/hours/${i}` : '/hours']);
}

function readHours(hours: NonNullable<CalendarSource['hours']>, report: Report): HourSpan[] {
  const written = spansWritten(hours);
  if (written.length === 0) report('/hours', 'has no working hours; write them as "09:00-17:00"');
  const spans: { span: HourSpan; path: string }[] = [];
  for (const [text, path] of written) {
    const [from = null, until = null, ...more] = text.split(/[-–]/).map(timeOf);
    if (from === null || until === null || more.length) {
      report(path, `"${text}" is no span of hours; write it as "09:00-17:00"`);
    } else if (from >= until) {
      report(path, `"${text}" does not end after it starts; write a night as "00:00-06:00" and "22:00-24:00"`);
    } else spans.push({ span: [from, until], path });
  }
  spans.sort((a, b) => a.span[0] - b.span[0]);
  spans.forEach(({ span, path }, i) => {
    if (span[0] < (spans[i - 1]?.span[1] ?? 0)) report(path, 'overlaps another span of hours; join the two');
  });
  return spans.map(({ span }) => span);
}

function readHolidays(holidays: string[], report: Report): number[] {
  const days = holidays.flatMap((text, i) => {
    const time = text.length === 10 ? parseIsoTime(text) : undefined;
    if (time !== undefined) return time / DAY_MS;
    report(`/holidays/${i}`, `"${text}" is no date; write it as "2027-12-25"`);
    return [];
  });
  return sortedSet(days);
}

/** Resolves the spellings and defaults of a calendar. The result is usable only if there are no findings. */
export function readCalendar(source: CalendarSource): { timeZone: string; week: WorkingWeek; findings: Finding[] } {
  const { timeZone = 'UTC', days = [1, 2, 3, 4, 5], hours = '09:00-17:00', holidays = [] } = source;
  const findings: Finding[] = [];
  const report: Report = (path, message) => findings.push({ path: `/calendar${path}`, message });
  return {
    timeZone: readZone(timeZone, report),
    week: {
      weekdays: readDays(days, report),
      spans: readHours(hours, report),
      holidays: readHolidays(holidays, report),
    },
    findings,
  };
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
