import { Type } from 'typebox';
import { Refusal } from './problem.ts';

export const Moment = Type.String({
  description: 'An ISO 8601 date, or a date and time. UTC unless it says otherwise.',
});

export const DAY_MS = 86_400_000;

/** A later year would need a fifth digit, and its dates would no longer sort as text. */
export const LAST_MOMENT = Date.parse('9999-12-31T23:59:59.999Z');
export const FIRST_MOMENT = Date.parse('0001-01-01T00:00:00Z');

// RFC 3339 §5.6 allows a space for the T, as databases and spreadsheets write it.
const ISO_TIME = /^(\d{4}-\d\d-\d\d)(?:[T ](\d[\d:.,]*)(Z|[+-][\d:]+)?)?$/i;
/** ISO 8601 has this for the end of a day, and Temporal does not. */
const END_OF_DAY = /^24:00(?::00(?:\.0+)?)?$/;

/** Milliseconds since 1970 for an ISO 8601 date, or date and time, which is in UTC unless it says otherwise. */
export function parseIsoTime(text: string): number | undefined {
  const [, date, time = '00:00', offset = 'Z'] = ISO_TIME.exec(text) ?? [];
  if (!date) return undefined;
  const [clock, later] = END_OF_DAY.test(time) ? ['00:00', DAY_MS] : [time, 0];
  try {
    return Temporal.Instant.from(`${date}T${clock}${offset}`).epochMilliseconds + later;
  } catch {
    return undefined;
  }
}

/** Only ISO 8601, since 01/02/2027 could be either of two days. As the end of a period, a bare date includes its day. */
export function parseMoment(name: string, text: string, side: 'start' | 'end' = 'start'): Date {
  const time = parseIsoTime(text);
  if (time === undefined || time < FIRST_MOMENT) {
    throw new Refusal('bad_request', `${name} must be like 2027-03-31 or 2027-03-31T09:00:00Z, not "${text}".`);
  }
  return new Date(Math.min(time + (side === 'end' && text.length === 10 ? DAY_MS : 0), LAST_MOMENT));
}

const recent = new Map<number, string>();

/**
 * Formats a time, with a cache: each event formats several, and the events of a group share them. On Node.js 26,
 * `toISOString` takes 0.6 µs of CPU time and the cache 0.04 µs.
 */
export function isoTime(ms: number): string {
  let text = recent.get(ms);
  if (text !== undefined) return text;
  if (recent.size >= 64) recent.clear();
  recent.set(ms, (text = new Date(ms).toISOString()));
  return text;
}
