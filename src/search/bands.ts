// An index of words cannot find a range. So each number and date is also indexed as a word that names its band:
// a day, or the numbers that round to the same two digits. Bands are in order, and a range is a few prefixes of them.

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

/** No word of a text holds a "#". */
const wordOf = (field: string, kind: Kind, band: number) =>
  `#${field}#${kind[0]}${String(band).padStart(DIGITS[kind], '0')}`;

export const bandWord = (field: string, measure: Measure): string => wordOf(field, kindOf(measure), bandOf(measure));

/** A tsquery that the band of every value in the range meets. The bounds are of one kind, and one may be missing. */
export function bandsBetween(field: string, low: Measure | undefined, high: Measure | undefined): string | undefined {
  const kind = kindOf(low ?? high ?? 0);
  const last = high === undefined ? 10 ** DIGITS[kind] - 1 : bandOf(high);
  const prefixes: string[] = [];
  for (let band = low === undefined ? 0 : bandOf(low), free = 0; band <= last; band += 10 ** free) {
    const spans = (digits: number) => band % 10 ** digits === 0 && band + 10 ** digits - 1 <= last;
    for (free = 0; spans(free + 1);) free++;
    const word = wordOf(field, kind, band);
    prefixes.push(free ? `${word.slice(0, -free)}:*` : word);
  }
  return prefixes.join(' | ') || undefined;
}
