import { Refusal } from '../model/problem.ts';
import { parseIsoTime } from '../model/time.ts';
import type { Term } from '../store/search/terms.ts';

// A measure is a number or a date in a field, which a search can ask for by range. An index of words cannot find a
// range, so each measure is also indexed as a word that names its band: a day, or all the numbers that round to the
// same two digits. Bands sort in order, so any range is covered by a few prefixes of these words.

export type Measure = number | string;

const DIGITS = { number: 5, date: 8 };
type Kind = keyof typeof DIGITS;

const kindOf = (measure: Measure): Kind => (typeof measure === 'number' ? 'number' : 'date');

function bandOf(measure: Measure): number {
  if (typeof measure === 'string') return Number(measure.slice(0, 10).replaceAll('-', ''));
  if (measure <= 0) return 0;
  const [leading, exponent] = measure.toExponential(1).replace('.', '').split('e');
  return (Number(exponent) + 400) * 100 + Number(leading);
}

/** The "#" keeps these apart from the words of a text, which never contain one. */
const wordOf = (field: string, kind: Kind, band: number) =>
  `#${field}#${kind[0]}${String(band).padStart(DIGITS[kind], '0')}`;

export const bandWord = (field: string, measure: Measure): string => wordOf(field, kindOf(measure), bandOf(measure));

/**
 * A tsquery that matches the band of every value in the range. Both bounds are of one kind, and either may be missing.
 */
export function bandsBetween(field: string, low: Measure | undefined, high: Measure | undefined): string | undefined {
  const kind = kindOf(low ?? high ?? 0);
  const last = high === undefined ? 10 ** DIGITS[kind] - 1 : bandOf(high);
  const prefixes: string[] = [];
  for (let band = low === undefined ? 0 : bandOf(low), wildDigits = 0; band <= last; band += 10 ** wildDigits) {
    const spans = (digits: number) => band % 10 ** digits === 0 && band + 10 ** digits - 1 <= last;
    for (wildDigits = 0; spans(wildDigits + 1);) wildDigits++;
    const word = wordOf(field, kind, band);
    prefixes.push(wildDigits ? `${word.slice(0, -wildDigits)}:*` : word);
  }
  return prefixes.join(' | ') || undefined;
}

const NUMBER = /^[-+]?\d{1,30}(?:\.\d{1,30})?(?:e[-+]?\d{1,2})?$/;
const RANGE = /^(?:(?<sign>[<>]=?)(?<bound>.*)|(?<low>.*?)\.\.(?<high>.*))$/s;

const numberIn = (text: string): number | undefined => (NUMBER.test(text) ? Number(text) : undefined);

/** Reads a number, or a date. A date is returned in UTC as ISO 8601, which sorts correctly as text. */
export function measureIn(text: string): Measure | undefined {
  const time = parseIsoTime(text);
  return time === undefined ? numberIn(text) : new Date(time).toISOString();
}

/** The least and the greatest value that a bound stands for: a month, say, lasts from its first moment to its last. */
function spanOf(text: string, isDate: boolean): [number, number] | [string, string] | undefined {
  const number = isDate ? undefined : numberIn(text);
  if (number !== undefined) return [number, number];
  const start = parseIsoTime(/^\d{4}(?:-\d\d)?$/.test(text) ? `${text}-01-01`.slice(0, 10) : text);
  if (start === undefined) return undefined;
  const length = { 4: { years: 1 }, 7: { months: 1 }, 10: { days: 1 } }[text.length] ?? { milliseconds: 1 };
  const end = Temporal.Instant.fromEpochMilliseconds(start).toZonedDateTimeISO('UTC').add(length).epochMilliseconds;
  return [new Date(start).toISOString(), new Date(end - 1).toISOString()];
}

const inField = (field: string, conditions: string[]) => `exists($."${field}"[*] ? (${conditions.join(' && ')}))`;

/** A condition that compares a number exactly. Matching by words alone, `amount:100` would also find 100.5. */
export function equalIfNumeric(field: string, text: string): string | undefined {
  const number = numberIn(text);
  if (number === undefined) return undefined;
  return `${inField(field, [`@ == ${number}`])} || !${inField(field, ['@.type() == "number"'])}`;
}

/** Parses a range such as `100..250` or `>=2027-01`. Returns undefined if the text is not meant as one. */
export function rangeIn(field: string, text: string): Pick<Term, 'measure' | 'bands'> | undefined {
  const isDate = field === 'date';
  const asRange = isDate && spanOf(text, true) ? `${text}..${text}` : text;
  const { sign, bound = '', low = '', high = '' } = RANGE.exec(asRange)?.groups ?? {};
  const bounds = sign
    ? [[sign, bound]]
    : [
        ['>=', low],
        ['<=', high],
      ].filter(([, given]) => given);
  // A bound must start with a digit, or "from:<ann@example.com>" and "subject:well..." would be taken for ranges.
  if (!bounds.some(([, given = '']) => /^[-+]?\d[^@]*$/.test(given))) return undefined;

  const kinds = new Set<string>();
  const limits: Partial<Record<string, Measure>> = {};
  const conditions = bounds.map(([comparison = '', given = '']) => {
    const limit = spanOf(given, isDate)?.[comparison === '>=' || comparison === '<' ? 0 : 1];
    if (limit === undefined || kinds.add(typeof limit).size > 1) {
      const advice = 'Give numbers such as 100..250.50, or dates such as 2027-01-01..2027-03-31.';
      throw new Refusal('bad_request', `"${text.slice(0, 80)}" is no range. ${advice}`);
    }
    limits[comparison.charAt(0)] = limit;
    return `@ ${comparison} ${JSON.stringify(limit)}`;
  });
  return { measure: inField(field, conditions), bands: bandsBetween(field, limits['>'], limits['<']) };
}
