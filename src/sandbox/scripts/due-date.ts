import { DateTime } from 'luxon';

// Narrower than ISO 8601, in which "2027" and "0930" are dates too, and "09:30" is a time today.
const ISO_DATE = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$/i;
const EARLIEST = Date.parse('0001-01-01T00:00:00Z');
const LATEST = Date.parse('9999-12-31T23:59:59.999Z');

const parseDate = (text: string): number =>
  ISO_DATE.test(text) ? DateTime.fromISO(text.replace(' ', 'T'), { zone: 'utc' }).toMillis() : NaN;

/** The milliseconds that the value of an `at` expression stands for, or undefined if it is no date. */
export function dueDateOf(value: unknown): number | undefined {
  const time = typeof value === 'string' ? parseDate(value) : value;
  return typeof time === 'number' && time >= EARLIEST && time <= LATEST ? Math.ceil(time) : undefined;
}
