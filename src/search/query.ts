// Parses what a user types into the search box.
import { Refusal } from '../model/problem.ts';
import type { Search, Term } from '../store/search/terms.ts';
import { equalIfNumeric, rangeIn } from './measures.ts';
import { fieldName, fold, IN_WORD, truncateWord, WORD } from './words.ts';

/** PostgreSQL keeps 32 regular expressions compiled, and a term needs two. */
const MAX_TERMS = 16;
const MAX_PHRASE_WORDS = 64;
const MAX_WILDCARDS = 8;

const QUOTE = '["“”„«»]';
const TERM = new RegExp(
  `(?<minus>-)?(?:(?<name>\\p{L}[\\p{L}\\p{M}\\p{N}_.-]*)(?::(?!//)(?=\\S)|(?=[<>]=?-?\\d)))?` +
    `(?:${QUOTE}(?<phrase>.*?)(?:${QUOTE}(?<star>\\*)?|$)|(?<bare>\\S+))`,
  'gsu',
);
/** Matches words and wildcards. A question mark at the end of a word is punctuation, not a wildcard. */
const PIECES = new RegExp(`${WORD}|\\*+|\\?(?=\\?*[\\p{L}\\p{N}*])`, 'gv');

const isWildcard = (piece = '') => /^[*?]/.test(piece);
const refuse = (detail: string) => new Refusal('bad_request', detail);

/** Turns a word or phrase into a tsquery and a pattern. `wordingOf` describes the text that the pattern must match. */
function phraseOf(text: string): Pick<Term, 'words' | 'pattern'> | undefined {
  const pieces = [...fold(text).matchAll(PIECES)];
  if (pieces.length === 0) return undefined;
  if (pieces.length > MAX_PHRASE_WORDS) throw refuse(`A phrase may have ${MAX_PHRASE_WORDS} words at most.`);
  if (pieces.filter(([piece]) => isWildcard(piece)).length > MAX_WILDCARDS) {
    throw refuse(`A word or phrase may have ${MAX_WILDCARDS} wildcards at most.`);
  }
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
    pattern += piece === '?' ? '[^ _|\n]' : isWildcard(piece) ? `${IN_WORD}*` : piece;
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

/** Returns undefined for an empty search. Punctuation is ignored, and a search of only punctuation finds nothing. */
export function parseSearch(q: string): Search | undefined {
  if (/^[\s*]*$/.test(q)) return undefined;
  const search: Search = [];
  const parts = [...q.matchAll(TERM)];
  let operators: string[] = [];
  for (const [place, { 0: whole, groups = {} }] of parts.entries()) {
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
    else search.push([term]);
    operators = [];
  }
  if (search.flat().length > MAX_TERMS) {
    throw refuse(`A search may have ${MAX_TERMS} terms at most. Put words that follow each other in quotes.`);
  }
  return search.length ? search : [[]];
}
