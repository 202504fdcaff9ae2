import { APPROVE, NO, REJECT, YES } from './lexicon.ts';
import type { Phrases } from './phrases.ts';
import { foldedOf, isBreak, type Token, tokenize } from './tokens.ts';

type Sense = 'approve' | 'reject';

/** One of a request's choices. */
export interface Option {
  choice: string;
  /** Its words run together, so that "need more info", "need-more-info" and "needMoreInfo" are alike. */
  spelling: string;
  /** The same with its punctuation, as in "Dr. Lee". */
  verbatim: string;
  /** What it means, if it is or opens with a word for approving or rejecting. */
  sense: Sense | null;
  /** The spelling of what follows that word, as in "approve with changes". */
  qualifier: string;
}

/** A choice that is named in a text. */
export interface Mention {
  option: Option;
  /** The index of the token after it. */
  end: number;
  /** It was named by a yes or a no, which people also say of other things. */
  weak: boolean;
}

const SYNONYMS: { phrases: Phrases; sense: Sense; weak: boolean }[] = [
  { phrases: APPROVE, sense: 'approve', weak: false },
  { phrases: REJECT, sense: 'reject', weak: false },
  { phrases: YES, sense: 'approve', weak: true },
  { phrases: NO, sense: 'reject', weak: true },
];

const spell = (tokens: readonly Token[]) => foldedOf(tokens).join('');

export function optionOf(choice: string): Option {
  const all = tokenize(choice);
  const tokens = all.every(isBreak) ? all : all.filter((token) => !isBreak(token));
  const synonym = synonymAt(foldedOf(tokens), 0);
  const qualifier = spell(tokens.slice(synonym?.length));
  // "No preference" is no kind of rejection.
  const sense = synonym && !(synonym.sense === 'reject' && synonym.weak && qualifier) ? synonym.sense : null;
  return { choice, spelling: spell(tokens), verbatim: spell(all), sense, qualifier };
}

function synonymAt(words: readonly string[], start: number) {
  const found = SYNONYMS.map((synonym) => ({ ...synonym, length: synonym.phrases.lengthAt(words, start) }));
  return found.filter(({ length }) => length > 0).sort((one, other) => other.length - one.length)[0];
}

/** The choice that is named at `start`: the longest, and its own name before a synonym. Null if none is, or two are. */
export function mentionAt(
  tokens: readonly Token[],
  words: readonly string[],
  start: number,
  options: readonly Option[],
): Mention | null {
  const synonym = synonymAt(words, start);
  const named = options.map((option) => ({
    option,
    end: Math.max(endOf(option.spelling, tokens, start), endOf(option.verbatim, tokens, start)),
  }));
  const meant = options
    .filter((option) => synonym && option.sense === synonym.sense)
    .map((option) => ({ option, end: endOf(option.qualifier, tokens, start + (synonym?.length ?? 0)) }));

  const end = Math.max(...[...named, ...meant].map((one) => one.end));
  const longest = (named.some((one) => one.end === end) ? named : meant).filter((one) => one.end === end);
  const [only] = longest;
  if (!only || end <= start || longest.length > 1) return null;
  return { ...only, weak: synonym?.weak === true && end === start + synonym.length };
}

/** Where a spelling ends if it starts at `start`, or -1. Commas, dashes and line breaks may part its words. */
function endOf(spelling: string, tokens: readonly Token[], start: number): number {
  let [index, matched] = [start, 0];
  while (matched < spelling.length) {
    const token = tokens[index++];
    if (token && spelling.startsWith(token.folded, matched)) matched += token.folded.length;
    else if (!isJoint(token, tokens[index])) return -1;
  }
  return index;
}

const isJoint = (token: Token | undefined, next: Token | undefined) =>
  (token?.kind === 'pause' || token?.raw === '\n') && next?.kind === 'word';
