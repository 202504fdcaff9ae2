import type { Finding } from '../../model/problem.ts';
import { didYouMean, listOf, suggest } from '../../model/schema.ts';
import type { CalendarSource } from '../../model/table.ts';
import { DAY_MS, parseIsoTime } from '../../model/time.ts';

/** From and until, in milliseconds after midnight. */
export type HourSpan = [from: number, until: number];

export interface WorkingWeek {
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
