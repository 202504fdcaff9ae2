import type { Calendar } from './calendar.ts';

// Not imported from the model, whose schemas are slow to load: the settings make every command load this file.
const DAY_MS = 86_400_000;

/** Months and days follow the wall clock, and `ms` is time that passes. In business time, only working time counts. */
export interface Duration {
  business: boolean;
  months: number;
  days: number;
  ms: number;
}

export const DURATION_EXAMPLES = '"90s", "15m", "4h", "2d", "1w", "1h30m", "P1M", or in business time "8bh" or "2bd"';

interface Unit {
  rank: number;
  business: boolean;
  part: 'months' | 'days' | 'ms';
  size: number;
}

// Largest first. A lone "M" could be a minute or a month, so it is neither.
const SPELLINGS: [names: string, part: Unit['part'], size: number][] = [
  ['y yr yrs year years', 'months', 12],
  ['mo month months', 'months', 1],
  ['w wk wks week weeks', 'days', 7],
  ['d day days', 'days', 1],
  ['h hr hrs hour hours', 'ms', 3_600_000],
  ['m min mins minute minutes', 'ms', 60_000],
  ['s sec secs second seconds', 'ms', 1000],
  ['ms', 'ms', 1],
];
const BUSINESS_UNITS = /^(d|h|m$|min)/;
const UNITS = new Map<string, Unit>(
  SPELLINGS.flatMap(([names, part, size], rank) =>
    names.split(' ').flatMap((name) => {
      const prefixes = BUSINESS_UNITS.test(name) ? ['', 'b', 'business ', 'working '] : [''];
      return prefixes.map((prefix) => [prefix + name, { rank, business: prefix !== '', part, size }] as const);
    }),
  ),
);

const TERM = /(\d+(?:\.\d+)?) ?((?:business |working )?[a-z]+) */iy;
const isoPart = (letter: string) => `(?:(\\d+(?:[.,]\\d+)?)${letter})?`;
const ISO = new RegExp(
  `^P(?!$)${['Y', 'M', 'W', 'D'].map(isoPart).join('')}(?:T(?!$)${['H', 'M', 'S'].map(isoPart).join('')})?$`,
  'i',
);
const ISO_UNITS = ['y', 'mo', 'w', 'd', 'h', 'm', 's'];

const MAX_LENGTH = 100;
const MAX_MS = 100 * 366 * DAY_MS;
const MAX_BUSINESS_MS = 3000 * DAY_MS;

/** The usual length of a duration, for comparing durations of one kind. */
export const roughMs = ({ months, days, ms }: Duration): number => (months * 30.4375 + days) * DAY_MS + ms;

/** Whether `a` is shorter than `b` on every date and calendar. Business time passes no faster than plain time. */
export function isAlwaysShorter(a: Duration, b: Duration): boolean {
  if (a.business) return b.business && a.days <= b.days && a.ms <= b.ms && roughMs(a) < roughMs(b);
  if (b.business) return roughMs(a) < b.ms;
  const months = b.months - a.months;
  return (months * (months > 0 ? 28 : 31) + b.days - a.days) * DAY_MS + b.ms - a.ms > 0;
}

function fromIso(text: string): string {
  const amounts: (string | undefined)[] = ISO.exec(text)?.slice(1) ?? [];
  return amounts.map((amount, i) => (amount ? amount.replace(',', '.') + ISO_UNITS[i] : '')).join('');
}

/**
 * Null for what is no duration, is ambiguous ("5", "1M", half a month or business day, business time mixed with
 * plain time), or is absurd (over a century, or 3,000 days of business time).
 */
export function parseDuration(text: string): Duration | null {
  if (text.length > MAX_LENGTH) return null;
  const trimmed = text.trim();
  const terms = trimmed[0] === 'P' || trimmed[0] === 'p' ? fromIso(trimmed) : trimmed;
  const duration: Duration = { business: false, months: 0, days: 0, ms: 0 };
  let last: Unit | undefined;
  for (let position = 0; position < terms.length; position = TERM.lastIndex) {
    TERM.lastIndex = position;
    const [, amount, name] = TERM.exec(terms) ?? [];
    const unit = name && name !== 'M' ? UNITS.get(name.toLowerCase()) : undefined;
    if (!unit || (last && (unit.rank <= last.rank || unit.business !== last.business))) return null;
    const count = Number(amount) * unit.size;
    if (unit.part === 'ms' || Number.isInteger(count)) duration[unit.part] += Math.round(count);
    else if (unit.part === 'days' && !unit.business) duration.ms += Math.round(count * DAY_MS);
    else return null;
    duration.business = unit.business;
    last = unit;
  }
  return last && roughMs(duration) <= (duration.business ? MAX_BUSINESS_MS : MAX_MS) ? duration : null;
}

/** How long after entry a timer first fires. Null for one that has no duration. */
export const firstDelay = ({ after, every }: { after?: string; every?: string }): Duration | null =>
  parseDuration(after ?? every ?? '');

/**
 * Days, weeks and months keep the time of day in the calendar's zone, so "1d" can be 23 or 25 hours.
 * Business time starts to count at the next opening. From there, "2bd" is the same time of day two working days
 * later (from a Saturday: Wednesday at opening), and "8bh" is the moment at which eight working hours have passed.
 */
export function addDuration(from: number, { business, months, days, ms }: Duration, calendar: Calendar): number {
  if (!business) return (months || days ? calendar.addDates(from, months, days) : from) + ms;
  const start = days ? calendar.addWorkingDays(from, days) : calendar.nextOpening(from);
  return ms ? calendar.addWorkingTime(start, ms) : start;
}

/** A timer that first fires `after` a moment, or else one interval after it, and then at each interval. */
export interface Schedule {
  since: number;
  after?: Duration;
  every: Duration;
}

const NO_TIME: Duration = { business: false, months: 0, days: 0, ms: 0 };

const plusTimes = (start: Duration, n: number, { business, months, days, ms }: Duration): Duration => ({
  business,
  months: start.months + n * months,
  days: start.days + n * days,
  ms: start.ms + n * ms,
});

/**
 * The first occurrence after `now`. Each is counted from the start and not from the one before it, so a 31st or a 02:30
 * comes back after a month or a day that has none.
 */
export function nextOccurrence({ since, every, after = every }: Schedule, now: number, calendar: Calendar): number {
  if (roughMs(every) === 0) throw new RangeError('A schedule needs an interval above zero.');
  const first = addDuration(since, after, calendar);
  if (first > now) return first;
  if (!every.business && !every.months && !every.days) {
    return first + (Math.floor((now - first) / every.ms) + 1) * every.ms;
  }

  // A sum is applied largest unit first, so it keeps the order of the two only if `after` has no smaller unit.
  const addsUp = after === every || (after.business === every.business && !after.ms && !(after.days && every.months));
  const [start, wait] = addsUp ? [since, after] : [first, NO_TIME];
  const occurrence = (n: number) => addDuration(start, plusTimes(wait, n, every), calendar);
  let [past, future] = [0, 1];
  while (occurrence(future) <= now) [past, future] = [future, future * 2];
  while (future - past > 1) {
    const middle = Math.floor((past + future) / 2);
    if (occurrence(middle) <= now) past = middle;
    else future = middle;
  }
  return occurrence(future);
}
