import type { WarningKind } from './languages/language.ts';
import { AND, HARMLESS, NEXT_TIME, VOCABULARIES, type Vocabulary } from './lexicon.ts';
import { foldedOf, type Token } from './tokens.ts';

const AMOUNT = /[\p{Sc}%<>≤≥]|^[\d.,]+(?:k|eur|usd|gbp|chf)$|^(?:eur|usd|gbp|chf)\d/u;

interface Hit {
  vocabulary: Vocabulary;
  kind: WarningKind;
  index: number;
  length: number;
}

/**
 * The ways in which a clause is known to take away from an approval. Finding none proves nothing: see `isHarmless`.
 * `excusedAt` gives the length of a phrase that the caller has accounted for.
 */
export function warningsIn(tokens: readonly Token[], excusedAt = (_index: number) => 0): WarningKind[] {
  const words = foldedOf(tokens);
  const kinds = new Set(warningHits(words, excusedAt).map((hit) => hit.kind));
  if (words.some((word) => AMOUNT.test(word))) kinds.add('limit');
  if (tokens.some((token) => token.kind === 'question')) kinds.add('question');
  if (isAdvice(words)) kinds.delete('reservation');
  return [...kinds];
}

/** "Next time, book earlier" is about another request. */
export const isAdvice = (words: readonly string[]) => NEXT_TIME.occursIn(words) && !AND.occursIn(words);

/** The indices of the words that are part of a warning. */
export function warnedWordsOf(tokens: readonly Token[]): Set<number> {
  const words = foldedOf(tokens);
  const hits = warningHits(words, () => 0);
  const isWarned = (word: string, at: number) =>
    AMOUNT.test(word) || hits.some(({ index, length }) => at >= index && at < index + length);
  return new Set(words.flatMap((word, at) => (isWarned(word, at) ? [at] : [])));
}

function warningHits(words: readonly string[], excusedAt: (index: number) => number): Hit[] {
  const excused = words.map(() => false);
  for (const index of words.keys()) {
    excused.fill(true, index, index + Math.max(HARMLESS.lengthAt(words, index), excusedAt(index)));
  }
  const hits = VOCABULARIES.flatMap((vocabulary) => hitsIn(words, excused, vocabulary));
  const languages = hits.length > 0 ? likeliestLanguages(words, hits) : [];

  // "Se" is a condition in Italian and nothing in Spanish, so the clause's own language has the last word.
  const isFalseFriend = ({ vocabulary, index }: Hit) =>
    !languages.includes(vocabulary) && languages.every((language) => language.roleOf(words[index] ?? ''));
  return hits.filter((hit) => !isFalseFriend(hit));
}

function hitsIn(words: readonly string[], excused: readonly boolean[], vocabulary: Vocabulary): Hit[] {
  const hits: Hit[] = [];
  for (const { kind, phrases } of vocabulary.warnings) {
    for (let index = 0; index < words.length; index++) {
      const length = phrases.lengthAt(words, index);
      if (length > 0 && excused.slice(index, index + length).includes(false))
        hits.push({ vocabulary, kind, index, length });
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
