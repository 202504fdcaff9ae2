// Texts are split into words here and not by PostgreSQL, whose parser depends on the server's locale and extensions.

/** Accents, Hebrew and Arabic vowel points, and what cannot be seen. The marks of other scripts tell words apart. */
const IGNORED = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f]|[\p{Default_Ignorable_Code_Point}\u0640]/gu;
const PLAIN = new Map(
  Object.entries({ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ı: 'i', ς: 'σ' }),
);
const NOT_PLAIN = new RegExp(`[${[...PLAIN.keys()].join('')}]`, 'g');

/** Scripts that do not set words apart. Each character counts as a word, and so a word is found as a phrase. */
const UNSPACED_SCRIPTS = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar'];
const UNSPACED = `[${UNSPACED_SCRIPTS.map((name) => `\\p{sc=${name}}`).join('')}ー]`;
/** Digits are parted from letters, so that INV2291 and INV-2291 are the same. */
export const WORD = `\\p{N}+|[${UNSPACED}&&[\\p{L}\\p{M}]]|[[\\p{L}\\p{M}]--${UNSPACED}]+`;
const WORDS = new RegExp(WORD, 'gv');

/** Any character of a wording that does not part two words. */
export const IN_WORD = '[^ |\n]';

/** The index holds no more of a word. The wording holds it whole. */
const LONGEST_INDEXED = 32;

/** Numbers in groups, such as INV-2027/0042 or an IBAN, and a word that is broken at the end of a line. */
const GROUPED =
  /(?<![a-z\d])(?:[a-z]{1,8}[-/ ]?)?\d{1,20}(?:[-/ ]\d{1,20}){1,8}|(?<!\p{L})\p{L}{2,30}-\r?\n\p{L}{2,30}/gu;
const THOUSANDS = /(?<![\d.,])\d{1,3}([.,'’])\d{3}(?:\1\d{3}){0,5}(?:[.,]\d\d)?(?!\d)/g;
const MAY_BE_GROUPED = /\d\D\d|-\r?\n/;
const SHORTEST_GROUPED = 7;

const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text);

/** Blind to case, accents, ligatures and width. */
export function fold(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  const bare = text.normalize('NFKD').toLowerCase().replace(IGNORED, '');
  return bare.replace(NOT_PLAIN, (letter) => PLAIN.get(letter) ?? letter).normalize('NFC');
}

export const indexed = (word: string): string =>
  word.length > LONGEST_INDEXED ? word.slice(0, LONGEST_INDEXED).toWellFormed() : word;

/** `Invoice No.`, `invoice_no` and `invoiceNo` are one name. */
export const fieldName = (name: string): string =>
  fold(name)
    .replace(/[^\p{L}\p{M}\p{N}.]+|\.$/gu, '')
    .slice(0, 100)
    .toWellFormed();

/** What people also type without the separators. */
function closedUp(folded: string): string[] {
  if (!MAY_BE_GROUPED.test(folded)) return [];
  const grouped = (folded.match(GROUPED) ?? []).filter(({ length }) => length >= SHORTEST_GROUPED);
  return [
    ...grouped.map((group) => group.replace(/[-/\s]/g, '')),
    ...Array.from(folded.matchAll(THOUSANDS), ([number, separator = '']) => number.replaceAll(separator, '')),
  ];
}

/** Each word of a folded text after a space, or after "_" if it touches the one before. A space ends it. */
export function spell(folded: string, take: (word: string, start: number) => void): string {
  // Text that is built with += stays a tree of its pieces, many times the size, for as long as its batch waits.
  const pieces: string[] = [];
  for (let match, end = -1; (match = WORDS.exec(folded)); end = WORDS.lastIndex) {
    pieces.push(match.index === end ? '_' : ' ', match[0]);
    take(match[0], match.index);
  }
  return `${pieces.join('')} `;
}

/** Collects the distinct words of some texts, for the index. */
export class Vocabulary {
  readonly #words = new Set<string>();
  readonly #take = (word: string) => void this.#words.add(indexed(word));

  /** It gives the text's wording, in which phrases and wildcards are looked for. No phrase crosses a "|". */
  add(text: string): string {
    const folded = fold(text);
    let wording = spell(folded, this.#take);
    for (const variant of closedUp(folded)) wording += `|${spell(variant, this.#take)}`;
    return wording;
  }

  addWhole(word: string): void {
    this.#words.add(word);
  }

  /** As a tsvector is written. Words hold nothing that would need quoting. */
  toString(): string {
    return [...this.#words].join(' ');
  }
}
