// Splits text into words for the index. PostgreSQL's parser is not used, because it depends on the server's locale and
// extensions. Each text is indexed in two forms: its set of distinct words, which finds candidates quickly, and its
// "wording", the folded words in order, in which phrases and wildcards are then matched.

/** Accents, Hebrew and Arabic vowel points, and invisible characters. The marks of other scripts change the word. */
const IGNORED = /[\u0300-\u036f\u0591-\u05bd\u05bf-\u05c7\u064b-\u065f]|[\p{Default_Ignorable_Code_Point}\u0640]/gu;
const PLAIN = new Map(
  Object.entries({ ß: 'ss', æ: 'ae', œ: 'oe', ø: 'o', ł: 'l', đ: 'd', ð: 'd', þ: 'th', ħ: 'h', ı: 'i', ς: 'σ' }),
);
const NOT_PLAIN = new RegExp(`[${[...PLAIN.keys()].join('')}]`, 'g');

/** These scripts put no spaces between words. Each character is indexed as a word, and words are found as phrases. */
const UNSPACED_SCRIPTS = ['Han', 'Hiragana', 'Katakana', 'Hangul', 'Thai', 'Lao', 'Khmer', 'Myanmar'];
const UNSPACED = `[${UNSPACED_SCRIPTS.map((name) => `\\p{sc=${name}}`).join('')}ー]`;
/** Digits and letters make separate words, so that INV2291 and INV-2291 match each other. */
export const WORD = `\\p{N}+|[${UNSPACED}&&[\\p{L}\\p{M}]]|[[\\p{L}\\p{M}]--${UNSPACED}]+`;
const WORDS = new RegExp(WORD, 'gv');

/** Matches any character of a wording that does not separate two words. */
export const IN_WORD = '[^ |\n]';

/** A longer word is cut to this length in the set of words. The wording keeps all of it. */
const MAX_INDEXED_LENGTH = 32;

/** Numbers in groups, such as INV-2027/0042 or an IBAN, and a word that is broken at the end of a line. */
const GROUPED =
  /(?<![a-z\d])(?:[a-z]{1,8}[-/ ]?)?\d{1,20}(?:[-/ ]\d{1,20}){1,8}|(?<!\p{L})\p{L}{2,30}-\r?\n\p{L}{2,30}/gu;
const THOUSANDS = /(?<![\d.,])\d{1,3}([.,'’])\d{3}(?:\1\d{3}){0,5}(?:[.,]\d\d)?(?!\d)/g;
const MAY_BE_GROUPED = /\d\D\d|-\r?\n/;
const MIN_GROUPED_LENGTH = 7;

const isAscii = (text: string): boolean => /^\p{ASCII}*$/u.test(text);

/** Removes differences of case, accents, ligatures and character width. */
export function fold(text: string): string {
  if (isAscii(text)) return text.toLowerCase();
  const bare = text.normalize('NFKD').toLowerCase().replace(IGNORED, '');
  return bare.replace(NOT_PLAIN, (letter) => PLAIN.get(letter) ?? letter).normalize('NFC');
}

export const truncateWord = (word: string): string =>
  word.length > MAX_INDEXED_LENGTH ? word.slice(0, MAX_INDEXED_LENGTH).toWellFormed() : word;

/** `Invoice No.`, `invoice_no` and `invoiceNo` are one name. */
export const fieldName = (name: string): string =>
  fold(name)
    .replace(/[^\p{L}\p{M}\p{N}.]+|\.$/gu, '')
    .slice(0, 100)
    .toWellFormed();

/** The grouped numbers and broken words of a text without their separators, since people also search for them so. */
function withoutSeparators(folded: string): string[] {
  if (!MAY_BE_GROUPED.test(folded)) return [];
  const grouped = (folded.match(GROUPED) ?? []).filter(({ length }) => length >= MIN_GROUPED_LENGTH);
  return [
    ...grouped.map((group) => group.replace(/[-/\s]/g, '')),
    ...Array.from(folded.matchAll(THOUSANDS), ([number, separator = '']) => number.replaceAll(separator, '')),
  ];
}

/**
 * Builds the wording of a folded text. Each word follows a space, or "_" if it touches the word before, and the last is
 * followed by a space. `onWord` is called for each word.
 */
export function wordingOf(folded: string, onWord: (word: string, start: number) => void): string {
  // An array is joined because V8 keeps a string built with += as a tree of its pieces, which is many times larger.
  const pieces: string[] = [];
  for (let match, end = -1; (match = WORDS.exec(folded)); end = WORDS.lastIndex) {
    pieces.push(match.index === end ? '_' : ' ', match[0]);
    onWord(match[0], match.index);
  }
  return `${pieces.join('')} `;
}

/** Collects the distinct words of some texts, for the index. */
export class Vocabulary {
  readonly #words = new Set<string>();
  readonly #addWord = (word: string) => void this.#words.add(truncateWord(word));

  /** Adds the words of a text and returns its wording. A "|" separates variants, and no phrase can match across it. */
  add(text: string): string {
    const folded = fold(text);
    let wording = wordingOf(folded, this.#addWord);
    for (const variant of withoutSeparators(folded)) wording += `|${wordingOf(variant, this.#addWord)}`;
    return wording;
  }

  addVerbatim(word: string): void {
    this.#words.add(word);
  }

  /** The words in the text form of a tsvector. They contain nothing that would need quoting. */
  toString(): string {
    return [...this.#words].join(' ');
  }
}
