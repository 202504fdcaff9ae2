// Parses what a user types into the search box.
import { Refusal } from '../model/problem.ts';
import type { Search, Term } from '../store/search/terms.ts';
import { equalIfNumeric, rangeIn } from './measures.ts';
import { fieldName, fold, IN_WORD, MIN_NUMBER_DIGITS, NUMBER_KEY_DIGITS, truncateWord, WORD } from './words.ts';

/** PostgreSQL keeps 32 regular expressions compiled, and a term needs two. */
const MAX_TERMS = 16;
const MAX_PHRASE_WORDS = 64;
const MAX_WILDCARDS = 8;
/** The longest IBAN has 34 characters. */
const MAX_IDENTIFIER_LENGTH = 40;

const QUOTE = '["“”„«»]';
const TERM = new RegExp(
  `(?<minus>-)?(?:(?<name>\\p{L}[\\p{L}\\p{M}\\p{N}_.-]*)(?::(?!//)(?=\\S)|(?=[<>]=?-?\\d)))?` +
    `(?:${QUOTE}(?<phrase>.*?)(?:${QUOTE}(?<star>\\*)?|$)|(?<bare>\\S+))`,
  'gsu',
);
/** Matches words and wildcards. A question mark at the end of a word is punctuation, not a wildcard. */
const PIECES = new RegExp(`${WORD}|\\*+|\\?(?=\\?*[\\p{L}\\p{N}*])`, 'gv');

const isWildcard = (piece = '') => /^[*?]/.test(piece);
const wildcardPattern = (piece: string) => (piece === '?' ? '[^ _|\n]' : `${IN_WORD}*`);
const refuse = (detail: string) => new Refusal('bad_request', detail);

/** The longest run of digits in a word or phrase, whatever separates them. One that follows a wildcard is left out. */
function longestNumber(pieces: string[]): string {
  const numbers = pieces.join('').match(/(?<![\d*?])\d+/g) ?? [];
  return numbers.reduce((longest, number) => (number.length > longest.length ? number : longest), '');
}

/**
 * An IBAN or an invoice number is written with many different spacings, so any two of its characters may be apart. The
 * index has its digits from the start of each group on.
 */
function identifierOf(pieces: string[], number: string): Pick<Term, 'words' | 'pattern'> {
  const characters = pieces.flatMap((piece) => (isWildcard(piece) ? wildcardPattern(piece) : Array.from(piece)));
  return { pattern: `[ _]${characters.join('[ _]?')}[ _]`, words: `${number.slice(0, NUMBER_KEY_DIGITS)}:*` };
}

/** Turns a word or phrase into a tsquery and a pattern. `wordingOf` describes the text that the pattern must match. */
function phraseOf(text: string): Pick<Term, 'words' | 'pattern'> | undefined {
  const pieces = [...fold(text).matchAll(PIECES)];
  if (pieces.length === 0) return undefined;
  if (pieces.length > MAX_PHRASE_WORDS) throw refuse(`A phrase may have ${MAX_PHRASE_WORDS} words at most.`);
  if (pieces.filter(([piece]) => isWildcard(piece)).length > MAX_WILDCARDS) {
    throw refuse(`A word or phrase may have ${MAX_WILDCARDS} wildcards at most.`);
  }
  const texts = pieces.map(([piece]) => piece);
  const number = longestNumber(texts);
  if (number.length >= MIN_NUMBER_DIGITS && texts.join('').length <= MAX_IDENTIFIER_LENGTH)
    return identifierOf(texts, number);
  /** Whether this piece and the one before it are parts of one word, which they are if a wildcard joins them. */
  const isJoined = (place: number) => {
    const [before, piece] = [pieces[place - 1], pieces[place]];
    if (!before || !piece || before.index + before[0].length < piece.index) return false;
    return isWildcard(before[0]) || isWildcard(piece[0]);
  };
  const words = new Set<string>();
  let pattern = '';
  for (const [place, [piece]] of pieces.entries()) {
    pattern += isJoined(place) ? '_?' : '[ _]';
    pattern += isWildcard(piece) ? wildcardPattern(piece) : piece;
    // Before digits, a star may also stand for earlier groups of the number, as in inv*42 for INV-2027/0042.
    if (piece.startsWith('*') && /^\d/.test(texts[place + 1] ?? '')) pattern += '(?: [0-9]+){0,8}';
    if (!isWildcard(piece) && !isJoined(place)) words.add(truncateWord(piece) + (isJoined(place + 1) ? ':*' : ''));
  }
  return { pattern: `${pattern}[ _]`, words: [...words].join(' & ') || undefined };
}

function termOf({
  name,
  phrase,
  star = '',
  bare = '',
}: Partial<Record<string, string>>): Omit<Term, 'negated'> | undefined {
  const field = name && fieldName(name);
  const range = field && rangeIn(field, bare);
  if (range) return { field, ...range };
  const words = phraseOf(phrase === undefined ? bare : phrase + star);
  return words && { field, ...words, measure: field && equalIfNumeric(field, phrase ?? bare) };
}

/** Groups of letters and digits with spaces between, in which the first and the last have a digit. */
const SPACED_NUMBER =
  /(?<!\S)(?=[a-z]*\d)[a-z\d]+(?: +(?:(?!AND |OR |NOT )[a-z]{1,4} +)?(?=[a-z]*\d)[a-z\d]+){1,8}(?!\S)/gi;

/** A number that is pasted with its spaces and no quotes is several terms. Each is also met by the number as a whole. */
function wholeNumberAt(q: string, index: number): Term[] {
  const found = q
    .matchAll(SPACED_NUMBER)
    .find((match) => match.index <= index && index < match.index + match[0].length);
  const isNumber = found && longestNumber(found[0].split(' ')).length >= MIN_NUMBER_DIGITS;
  return isNumber && found[0].length <= 2 * MAX_IDENTIFIER_LENGTH ? [{ ...phraseOf(found[0]), negated: false }] : [];
}

/** Returns undefined for an empty search. Punctuation is ignored, and a search of only punctuation finds nothing. */
export function parseSearch(q: string): Search | undefined {
  if (/^[\s*]*$/.test(q)) return undefined;
  const search: Search = [];
  const parts = [...q.matchAll(TERM)];
  let operators: string[] = [];
  let count = 0;
  for (const [place, { 0: whole, index, groups = {} }] of parts.entries()) {
    const hasOperands = place < parts.length - 1 && (place > 0 || whole === 'NOT');
    if (hasOperands && ['AND', 'OR', 'NOT'].includes(whole)) {
      operators.push(whole);
      continue;
    }
    const parsed = termOf(groups);
    if (!parsed) continue;
    const term = { ...parsed, negated: Boolean(groups.minus) !== operators.includes('NOT') };
    const clause = operators.includes('OR') ? search.at(-1) : undefined;
    if (clause) clause.push(term);
    else search.push([term, ...(term.negated ? [] : wholeNumberAt(q, index))]);
    count++;
    operators = [];
  }
  if (count > MAX_TERMS) {
    throw refuse(`A search may have ${MAX_TERMS} terms at most. Put words that follow each other in quotes.`);
  }
  return search.length ? search : [[]];
}
