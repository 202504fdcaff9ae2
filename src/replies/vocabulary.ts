import { dutch } from './languages/dutch.ts';
import { english } from './languages/english.ts';
import { french } from './languages/french.ts';
import { german } from './languages/german.ts';
import { GIVEN_NAMES } from './languages/given-names.ts';
import { italian } from './languages/italian.ts';
import type { Language, ListName, QuoteWords } from './languages/language.ts';
import { others } from './languages/others.ts';
import { portuguese } from './languages/portuguese.ts';
import { spanish } from './languages/spanish.ts';
import { compile, either, fold, Gap, single, type Pattern, type Token } from './phrases.ts';

export const LANGUAGES: Language[] = [english, german, french, spanish, dutch, italian, portuguese, others];

const givenNames = new Set(fold(GIVEN_NAMES).split(/\s+/));
const WARNINGS = ['condition', 'retraction', 'reservation'] as const;
const NO_NAMES: ListName[] = ['approve', 'reject', 'no', 'commonWords'];
/** The endings of adverbs and participles, which few names have. */
const INFLECTED = /^.{3,}(?:[^lr]ly|ally|[^re]ed|ing|mente?|ment)$|ired$/;

export const isGivenName = ({ word }: Token): boolean => givenNames.has(word);

const properNouns = new WeakMap<Token, boolean>();

/** A capitalised word that could be a name, where only a name makes sense. */
export const isProperNoun = (token: Token): boolean =>
  /^\p{Lu}/u.test(token.raw) &&
  properNouns.getOrInsertComputed(
    token,
    () => isGivenName(token) || (!INFLECTED.test(token.word) && !warningIn([token]) && !consistsOf(NO_NAMES, [token])),
  );

/** The sender's name, a short form of it or their initials, or else a common given name. */
export const isName = (token: Token, names: readonly string[]): boolean =>
  names.includes(token.word) || isGivenName(token);

const SLOTS: Record<string, Pattern> = {
  name: single((token, { names }) => isName(token, names)),
  // A line break is no sign that the next line holds a name.
  Proper: single(
    (token, { tokens, start }) => (token === tokens[start] || token.gap === Gap.space) && isProperNoun(token),
  ),
  number: single(({ word }) => /\d/.test(word)),
};

const compiled = new Map<Language, Map<string, Pattern>>();

/** Lists are compiled when they are first needed, since most threads of the server read few replies or none. */
function listIn(language: Language, name: string): Pattern {
  return compiled.getOrInsert(language, new Map()).getOrInsertComputed(name, () => {
    const list = language.parts?.[name] ?? language[name as ListName];
    if (list === undefined) throw new Error(`there is no list {${name}}`);
    return compile(list, (part) => SLOTS[part] ?? listIn(language, part));
  });
}

/** Matches the word lists of some languages against tokens. */
function matcherOf(languages: Language[]) {
  const patterns = new Map<ListName, Pattern>();

  /** How many tokens the longest phrase of a list has that starts at `start`. */
  function longest(list: ListName, tokens: readonly Token[], start: number, names: readonly string[] = []): number {
    const pattern = patterns.getOrInsertComputed(list, () =>
      either(languages.flatMap((language) => (language[list] ? listIn(language, list) : []))),
    );
    return Math.max(start, ...pattern.ends({ tokens, start, names }, start)) - start;
  }

  const occurs = (list: ListName, tokens: readonly Token[]) => tokens.some((_, at) => longest(list, tokens, at) > 0);

  /** Whether the tokens are phrases of these lists from start to end. `skip` may allow a token that is in none. */
  function consistsOf(lists: ListName[], tokens: readonly Token[], skip?: (token: Token) => boolean): boolean {
    for (let at = 0; at < tokens.length;) {
      const length = Math.max(...lists.map((list) => longest(list, tokens, at))) || (skip?.(tokens[at]!) ? 1 : 0);
      if (length === 0) return false;
      at += length;
    }
    return tokens.length > 0;
  }

  return { longest, occurs, consistsOf };
}

/** These take the words of all languages together, since people mix them: "Passt, thanks". */
export const { longest, occurs, consistsOf } = matcherOf(LANGUAGES);

/** For a sentence that has to keep to one language. */
export const BY_LANGUAGE = LANGUAGES.map((language) => matcherOf([language]));

export type Warning = (typeof WARNINGS)[number] | 'question';

/** Finds a word that may qualify an answer. It gives the reason for asking again; a text without one is not thereby safe. */
export function warningIn(tokens: readonly Token[]): Warning | undefined {
  if (tokens.some(({ word }) => /^[?¿؟]/.test(word))) return 'question';
  return WARNINGS.find((list) => occurs(list, tokens));
}

/** The source of a regular expression for a list of `quotes`, in any language, with the longest entries first. */
export function anyOf(list: keyof QuoteWords): string {
  const entries = LANGUAGES.flatMap(({ quotes }) => quotes[list].split(/,\s+/));
  const sources = [...new Set(entries)].sort((one, other) => other.length - one.length);
  const signs: Record<string, string> = { '(': '(?:', '*': String.raw`\S*`, "'": "['’]" };
  return `(?:${sources.join('|').replace(/[(*']/g, (sign) => signs[sign]!)})`;
}
