// Splits text into words for the index. PostgreSQL's parser is not used, because it depends on the server's locale and
// extensions. Each text is indexed in two forms: its set of distinct words, which finds candidates quickly, and its
// "wording", the folded words in order, in which phrases and wildcards are then matched.
import { domainToUnicode } from 'node:url';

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

/** A word that is broken at the end of a line, by a hyphen of any kind. */
const BROKEN = /(?<!\p{L})(\p{L}{2,30})[-\u00ad\u2010\u2011][ \t]*\r?\n[ \t]*(\p{L}{2,30})/gu;
const MAY_BE_BROKEN = /[-\u00ad\u2010\u2011][ \t]*\r?\n/;
const THOUSANDS = /(?<![\d.,])\d{1,3}([.,'’])\d{3}(?:\1\d{3}){0,5}(?:[.,]\d\d)?(?!\d)/g;
const WITH_PUNYCODE = /(?<![\w.+@-])(?=[\w.+@-]{0,250}xn--)[\w.+@-]+/g;

/** Digits in groups, as in INV-2027/0042 or an IBAN. A point before two last digits is a decimal point, and ends them. */
const GROUPED_DIGITS = /(?<!\d)\d+(?:(?:[ _]| ?[/\p{Pd}] ?|\.(?!\d\d(?![\d.])))\d+)+/gu;
/** A number of this many digits is found however they are grouped. A shorter one would match by chance. */
export const MIN_NUMBER_DIGITS = 5;
/** So many digits of a number are enough to find its candidates. */
export const NUMBER_KEY_DIGITS = 12;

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

/** Other spellings by which people search for parts of a text: of broken words, amounts and international domains. */
function variantsIn(text: string, folded: string): string[] {
  const variants = Array.from(folded.matchAll(THOUSANDS), ([number, mark = '']) => number.replaceAll(mark, ''));
  if (MAY_BE_BROKEN.test(text)) for (const [, start, end] of text.matchAll(BROKEN)) variants.push(fold(start! + end!));
  if (folded.includes('xn--')) {
    for (const [name] of folded.matchAll(WITH_PUNYCODE))
      variants.push(fold(name.replace(/xn--[\w-]+/g, domainToUnicode)));
  }
  return variants;
}

/** For each group of a number, the digits from there on, since it is not known at which group the number starts. */
function* numberKeysIn(folded: string): Generator<string> {
  for (const [number] of folded.matchAll(GROUPED_DIGITS)) {
    let key = '';
    for (const group of number.split(/\D+/).reverse()) {
      key = (group + key).slice(0, NUMBER_KEY_DIGITS);
      if (key.length >= MIN_NUMBER_DIGITS) yield key;
    }
  }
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
    for (const variant of variantsIn(text, folded)) wording += `|${wordingOf(variant, this.#addWord)}`;
    for (const key of numberKeysIn(folded)) this.#words.add(key);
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
