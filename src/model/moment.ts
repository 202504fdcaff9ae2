import { DateTime } from 'luxon';
import { Type } from 'typebox';
import { Refusal } from './problem.ts';

export const Moment = Type.String({
  description: 'An ISO 8601 date, or a date and time. UTC unless it says otherwise.',
});

/** A later one would need a fifth digit, and no longer sort as text. */
const LAST_MOMENT = Date.parse('9999-12-31T23:59:59.999Z');

/** Only ISO 8601, since 01/02/2027 could be either of two days. As the end of a period, a bare date includes its day. */
export function parseMoment(name: string, text: string, side: 'start' | 'end' = 'start'): Date {
  // RFC 3339 §5.6 allows a space for the T, as databases and spreadsheets write it.
  const moment = DateTime.fromISO(text.replace(/(?<=^.{10}) /, 'T'), { zone: 'utc' });
  if (!moment.isValid || !/^\d{4}-\d\d-\d\d/.test(text) || moment.year < 1) {
    throw new Refusal('bad_request', `${name} must be like 2027-03-31 or 2027-03-31T09:00:00Z, not "${text}".`);
  }
  return new Date(
    Math.min(moment.plus({ days: side === 'end' && text.length === 10 ? 1 : 0 }).toMillis(), LAST_MOMENT),
  );
}
