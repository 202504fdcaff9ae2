import type { Grammar } from './lexicon.ts';
import { isMadeOf } from './phrases.ts';
import { foldedOf, type Token } from './tokens.ts';
import { warnedWordsOf } from './warnings.ts';

/** A noun and the words that describe it. More would leave room for a verb. */
const MAX_NOUN_WORDS = 3;
const ADVERB = /...(?<!supp|fami|assemb|ear|week|month|year|quarter|dai|love|friend)ly$|...mente$/;
/** In "we need the costs itemised", it asks for something to be done. */
const PARTICIPLE = /..[^e]ed$|^(?:redone|rewritten|split|sent|done)$/;
/** No name, and spelt with a letter that none of the seven languages has. */
const FOREIGN = /^(?=\p{Ll}).*(?:[^\0-ÿœ]|[åæø])/u;

/**
 * Whether a statement is a reason, a note or a wish of a known build: "we need ~ for ~". The build names the verb,
 * which is where a condition or a retraction would be. Its nouns are known by their place, so they may be any.
 */
export function isRemark(tokens: readonly Token[], language: Grammar): boolean {
  const words = foldedOf(tokens);
  let nounPhrases: number[][] | undefined;
  const nounPhraseEnds = (start: number) => (nounPhrases ??= nounPhrasesOf(tokens, language))[start] ?? [];
  const isName = (index: number) => looksLikeName(tokens[index]) && nounPhraseEnds(index).includes(index + 1);
  return isMadeOf(words, language.remarks, [language.asides], { nounPhraseEnds, isName });
}

const looksLikeName = (token: Token | undefined) => /^\p{Lu}\p{Ll}/u.test(token?.raw ?? '');

/** For each word, where the noun phrases end that start with it. "The stand at the fair" has two ends. */
function nounPhrasesOf(tokens: readonly Token[], language: Grammar): number[][] {
  const words = foldedOf(tokens);
  const warned = warnedWordsOf(tokens);
  const isFree = words.map((_, index) => !warned.has(index) && language.delicate.lengthAt(words, index) === 0);
  const isIn = (list: 'links' | 'pronouns' | 'neverNouns', index: number) =>
    language[list].endsAt(words, index, { isName: (at) => looksLikeName(tokens[at]) }).length > 0;
  const isDeterminer = (index: number) => language.roleOf(words[index] ?? '') === 'determiner' && !isIn('links', index);
  const isNoun = words.map(
    (word, index) =>
      isFree[index] &&
      !/^\d/.test(word) &&
      !ADVERB.test(word) &&
      !FOREIGN.test(tokens[index]?.raw ?? '') &&
      !isDeterminer(index) &&
      language.roleOf(word) !== 'auxiliary' &&
      !(['links', 'pronouns', 'neverNouns'] as const).some((list) => isIn(list, index)),
  );

  const ends: number[][] = words.map(() => []);
  for (let start = words.length - 1; start >= 0; start--) {
    if (!isFree[start]) continue;
    const own = isIn('pronouns', start) ? [start + 1] : [];
    const first = isDeterminer(start) ? start + 1 : start;
    for (let end = first; end < first + MAX_NOUN_WORDS && isNoun[end]; end++) {
      if (!PARTICIPLE.test(words[end] ?? '')) own.push(end + 1);
    }
    const linked = own.flatMap((end) => (isFree[end] && isIn('links', end) ? (ends[end + 1] ?? []) : []));
    ends[start] = [...new Set([...own, ...linked])];
  }
  return ends;
}
