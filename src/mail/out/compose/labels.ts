import { capitalised, oneLine } from '../../../runtime/characters.ts';

const ACRONYM = /^(id|url|iban|bic|vat|po|sku|pdf|eur|usd|gbp|chf)$/;
const MONEY = /^(amount|total|subtotal|price|cost|fee|budget|salary|balance|net|gross|eur|usd|gbp|chf)$/;
const QUANTITY = /^(quantity|qty|count|sum|limit|distance|mileage|weight|hours|km)$/;
/** Only this much of a name is searched for its last word, since that is done for each number in a list. */
const NAME_ENDING = 24;

/** `costCentre`, `cost_centre` and `cost-centre` give the same words. */
const wordsOf = (name: string): string[] =>
  oneLine(name)
    .split(/[_ ]|(?<=\p{L})-(?=\p{L})|(?<=[\p{Ll}\d])(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})/u)
    .filter(Boolean);

function readable(name: string): string {
  // A name with spaces in it was written for people already.
  if (name.includes(' ')) return capitalised(oneLine(name));
  const words = wordsOf(name).map((word) => {
    const lower = word.toLowerCase();
    return ACRONYM.test(lower) ? word.toUpperCase() : /^\p{Lu}\p{Ll}/u.test(word) ? lower : word;
  });
  return capitalised(words.join(' '));
}

/**
 * Gives each of a set of fields its label: a schema's title as it is, a bare name made readable. Where two would look
 * alike, the exact names are added, so that `Amount` cannot stand in for `amount`.
 */
export function labelled<T extends { name: string; label: string }>(fields: T[]): T[] {
  const drafts = fields.map((field) => {
    const label = field.label === field.name ? readable(field.name) : oneLine(field.label);
    const look = label
      .normalize('NFKC')
      .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
      .toLowerCase();
    return { field, label, look };
  });
  const uses = new Map<string, number>();
  for (const { look } of drafts) uses.set(look, (uses.get(look) ?? 0) + 1);
  return drafts.map(({ field, label, look }) => ({
    ...field,
    label: look && uses.get(look) === 1 ? label : `${label} (${spelledOut(field.name)})`.trim(),
  }));
}

const spelledOut = (name: string): string =>
  JSON.stringify(name).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * Shows a number without rounding. A whole number may be an id, a year or a postcode, so digits are grouped only where
 * the last word of the field's name says that it is an amount.
 */
export function numberText(value: number, name: string): string {
  const noun = wordsOf(name.slice(-NAME_ENDING)).at(-1)?.toLowerCase() ?? '';
  const exact = String(value);
  const isMoney = MONEY.test(noun);
  if (exact.includes('e') || !(isMoney || QUANTITY.test(noun))) return exact;
  const [whole = '', fraction] = exact.split('.');
  const grouped = whole.replace(/\B(?=(\d{3})+$)/g, ',');
  return fraction ? `${grouped}.${fraction.padEnd(isMoney ? 2 : 0, '0')}` : grouped;
}

export function sizeText(bytes: number): string {
  if (bytes < 1000) return bytes === 1 ? '1 byte' : `${bytes} bytes`;
  return bytes < 999_500 ? `${Math.round(bytes / 1000)} KB` : `${(bytes / 1_000_000).toFixed(1)} MB`;
}
