import type { WarningKind } from './languages/language.ts';
import { AND, GOODWILL, HARMLESS, NEXT_TIME, type Role, VOCABULARIES, type Vocabulary } from './lexicon.ts';
import { foldedOf, isCapitalised, type Token } from './tokens.ts';

/** What the words between two marks of punctuation do to an approval. */
export interface Clause {
  warnings: WarningKind[];
  /** Every word is an ordinary one, or stands where only a name or a noun can, and together they have a point. */
  placed: boolean;
  /** It names a thing and says nothing of it, as in "Approved: the train ticket". */
  bare: boolean;
}

/** A clause this long may hold one unknown word, where that is unlikely to carry its meaning. */
const LONG_CLAUSE = 6;
const SHORT_CLAUSE = 4;
const AMOUNT = /[\p{Sc}%<>≤≥]|^[\d.,]+(?:k|eur|usd|gbp|chf)$|^(?:eur|usd|gbp|chf)\d/u;

export function readClause(tokens: readonly Token[]): Clause {
  const words = foldedOf(tokens);
  const excused = excusedWords(words);
  const hits = VOCABULARIES.flatMap((vocabulary) => warningsIn(words, excused, vocabulary));
  const languages = likeliestLanguages(words, hits);

  // "Se" is a condition in Italian and nothing in Spanish, so the clause's own language has the last word.
  const isFalseFriend = ({ vocabulary, index }: Hit) =>
    !languages.includes(vocabulary) && languages.every((language) => language.roleOf(words[index] ?? ''));
  const kinds = new Set(hits.filter((hit) => !isFalseFriend(hit)).map((hit) => hit.kind));
  if (words.some((word) => AMOUNT.test(word))) kinds.add('limit');
  if (tokens.some((token) => token.kind === 'question')) kinds.add('question');
  if (NEXT_TIME.occursIn(words) && !AND.occursIn(words) && kinds.delete('reservation')) {
    for (const hit of hits) excused[hit.index] = true;
  }

  return {
    warnings: [...kinds],
    placed: languages.some((language) => hasPoint(tokens, excused, language) && isPlaced(tokens, excused, language)),
    bare: !excused.includes(true) && languages.every((language) => isBare(tokens, language)),
  };
}

interface Hit {
  vocabulary: Vocabulary;
  kind: WarningKind;
  index: number;
}

function excusedWords(words: readonly string[]): boolean[] {
  const excused = words.map(() => false);
  for (const index of words.keys()) {
    excused.fill(true, index, index + Math.max(HARMLESS.lengthAt(words, index), NEXT_TIME.lengthAt(words, index)));
  }
  return excused;
}

function warningsIn(words: readonly string[], excused: readonly boolean[], vocabulary: Vocabulary): Hit[] {
  const hits: Hit[] = [];
  for (const { kind, phrases } of vocabulary.warnings) {
    for (const index of words.keys()) {
      const length = phrases.lengthAt(words, index);
      if (excused.slice(index, index + length).includes(false)) hits.push({ vocabulary, kind, index });
    }
  }
  return hits;
}

function likeliestLanguages(words: readonly string[], hits: readonly Hit[]): Vocabulary[] {
  const scores = VOCABULARIES.map((vocabulary) => {
    const warned = new Set(hits.filter((hit) => hit.vocabulary === vocabulary).map((hit) => hit.index));
    return words.filter((word, index) => warned.has(index) || vocabulary.roleOf(word)).length;
  });
  const best = Math.max(...scores);
  return VOCABULARIES.filter((_, index) => scores[index] === best);
}

/** Hedges are made of ordinary words too: "I hope", "I will go over it again". They praise nothing and name nothing. */
function hasPoint(tokens: readonly Token[], excused: readonly boolean[], language: Vocabulary): boolean {
  if (excused.includes(true) || GOODWILL.occursIn(foldedOf(tokens))) return true;
  const isLong = tokens.length > SHORT_CLAUSE;
  return tokens.some(({ kind, folded }) => kind === 'number' || (isLong && language.roleOf(folded) === 'thing'));
}

/** Conditions and retractions are carried by verbs, adverbs and conjunctions, so those have to be known. */
function isPlaced(tokens: readonly Token[], excused: readonly boolean[], language: Vocabulary): boolean {
  const roles = tokens.map((token) => language.roleOf(token.folded));
  const capitalsMarkNames = !tokens.every((token) => token.kind !== 'word' || isCapitalised(token));
  const strays = [...tokens.entries()].filter(([index, token]) => {
    if (excused[index] || roles[index] || token.kind === 'number') return false;
    if (isForeign(token) || index === 0) return !isNameBeforeVerb(token, roles[1]);
    return !isNoun(roles, index) && !(capitalsMarkNames && isCapitalised(token));
  });
  const mayBeTheVerb = ([index, token]: [number, Token]) =>
    index === 0 || isForeign(token) || roles[index - 1] === 'auxiliary' || token.folded.endsWith('ed');
  return !strays.some(mayBeTheVerb) && strays.length <= (tokens.length >= LONG_CLAUSE ? 1 : 0);
}

/** "The gizmo", "the new gizmo" or "gizmo budget". */
const isNoun = (roles: readonly (Role | undefined)[], index: number) =>
  roles[index - 1] === 'determiner' ||
  (roles[index - 2] === 'determiner' && roles[index - 1] === 'ordinary') ||
  roles[index + 1] === 'thing';

const isForeign = (token: Token) => !/^\p{Script=Latin}+$/u.test(token.folded);

/** "Tomas can book it" opens with a name, where "Shelve the order" and "Bin it" do not. */
const isNameBeforeVerb = (token: Token, next: Role | undefined) =>
  !isForeign(token) && isCapitalised(token) && next === 'auxiliary';

function isBare(tokens: readonly Token[], language: Vocabulary): boolean {
  if (tokens.every((token) => token.kind === 'number')) return true;
  return tokens.every((token) => token.kind === 'word' && language.roleOf(token.folded) !== 'ordinary');
}
