import { DateTime } from 'luxon';
import { Refusal } from '../../../model/problem.ts';

export type DateOrder = 'dmy' | 'mdy';

const PLAIN_FORMATS = ['yyyy M d', 'd MMM yyyy', 'd MMMM yyyy', 'MMM d yyyy', 'MMMM d yyyy'];
const FORMAT_OF = { dmy: 'd M yyyy', mdy: 'M d yyyy' };

/** A spreadsheet may write a date with the time 00:00, which as the end of a period would leave out its day. */
const MIDNIGHT = /[ T]0?0:00(?::00)?$/;

/** Gives ISO 8601. The order of day and month is taken from `order`, and never guessed. */
export function isoDate(cell: string, order: DateOrder | undefined): string {
  const text = cell.replace(MIDNIGHT, '');
  const iso = text.replace(' ', 'T');
  if (/^\d{4}-\d\d-\d\d/.test(iso) && DateTime.fromISO(iso).isValid) return iso;

  const words = text.replace(/[\s,./-]+/g, ' ');
  const formats = [...PLAIN_FORMATS, ...(order ? [FORMAT_OF[order]] : Object.values(FORMAT_OF))];
  const read = (format: string) => DateTime.fromFormat(words, format, { locale: 'en-US', zone: 'utc' }).toISODate();
  const [date, other] = new Set(formats.flatMap((format) => read(format) ?? []));
  if (!date)
    throw new Refusal('bad_request', `is no date${order ? ` in ${order} order` : ''}; write it like 2027-03-31`);
  if (!other) return date;
  const fix = 'write it as one of those, or give the order with --dates dmy or --dates mdy';
  throw new Refusal('bad_request', `could be ${date} or ${other}; ${fix}`);
}
