// Numbers and dates, as fields hold them and as a search asks for them.
import { parseIsoTime } from '../model/time.ts';
import { Refusal } from '../model/problem.ts';
import type { Term } from '../store/search/terms.ts';
import { bandsBetween, type Measure } from './bands.ts';

const NUMBER = /^[-+]?\d{1,30}(?:\.\d{1,30})?(?:e[-+]?\d{1,2})?$/;
const RANGE = /^(?:(?<sign>[<>]=?)(?<bound>.*)|(?<low>.*?)\.\.(?<high>.*))$/s;

const numberIn = (text: string): number | undefined => (NUMBER.test(text) ? Number(text) : undefined);

/** A number, or a moment in UTC as ISO 8601, which sorts as text. */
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

/** By its words alone, `amount:100` would find 100.5. */
export function equalIfNumeric(field: string, text: string): string | undefined {
  const number = numberIn(text);
  if (number === undefined) return undefined;
  return `${inField(field, [`@ == ${number}`])} || !${inField(field, ['@.type() == "number"'])}`;
}

/** Undefined unless the text is meant as a range. */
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
  // "from:<ann@example.com>" and "subject:well..." are words.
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
