import { COURTESY, GO_AHEAD, PLEASE, REGRET, YES } from './lexicon.ts';
import { type Mention, mentionAt, type Option } from './mention.ts';
import type { Phrases } from './phrases.ts';
import { foldedOf, isBreak, isCapitalised, isLatin, skipBreaks, type Token } from './tokens.ts';
import { warningsIn } from './warnings.ts';

const MAX_LEAD_INS = 4;
const MAX_NAME_WORDS = 3;

/** The choice that the words open with. A form of address or a courtesy may come first: "Thanks Tomas, approved". */
export function openingOf(tokens: readonly Token[], options: readonly Option[]): Mention | null {
  const words = foldedOf(tokens);
  let yes: Mention | null = null;
  let mood: 'neutral' | 'agreeing' | 'regretful' = 'neutral';
  let index = 0;
  // In our own mail, other people's text stands behind a bar.
  if (words[0] === '|') return mentionAt(tokens, words, 0, options);

  for (let leadIns = 0; leadIns <= MAX_LEAD_INS; leadIns++) {
    const start = skipBreaks(tokens, index);
    if (isIf(tokens, words, start)) return null;
    const mention = mentionAt(tokens, words, index, options) ?? mentionAt(tokens, words, start, options);
    const approves = mention?.option.sense === 'approve';
    if (mention && mood === (approves ? 'regretful' : 'agreeing')) break;
    if (mention && !(approves && mention.weak)) return mention;
    yes ??= mention;

    const agreement = Math.max(YES.lengthAt(words, start), GO_AHEAD.lengthAt(words, start));
    const courtesy = COURTESY.lengthAt(words, start);
    const regret = REGRET.lengthAt(words, start);
    if (courtesy > 0) index = afterName(tokens, start + courtesy);
    else if (agreement > 0) [index, mood] = [start + agreement, 'agreeing'];
    else if (regret > 0) [index, mood] = [afterName(tokens, start + regret), 'regretful'];
    else if (leadIns === 0 && isAddress(tokens, afterName(tokens, start))) index = afterName(tokens, start);
    else break;
  }
  return yes;
}

/** Without its accent, the Spanish and Italian "yes" is also the Spanish and French "if": "si aprobado". */
function isIf(tokens: readonly Token[], words: readonly string[], index: number): boolean {
  const isCourtesy = COURTESY.lengthAt(words, index + 1) > 0 || PLEASE.lengthAt(words, index + 1) > 0;
  return tokens[index]?.raw.toLowerCase() === 'si' && !isBreak(tokens[index + 1]) && !isCourtesy;
}

/** A name on a line of its own, with a comma. "Dana: approved" may as well report her answer. */
const isAddress = (tokens: readonly Token[], end: number) => tokens[end]?.raw === ',' && tokens[end + 1]?.raw === '\n';

/** The index after a name that starts at `start` and ends at punctuation, or else `start`. */
function afterName(tokens: readonly Token[], start: number): number {
  let end = start;
  while (!isBreak(tokens[end]) && end - start <= MAX_NAME_WORDS) end++;
  return isName(tokens.slice(start, end)) ? end : start;
}

/** A few capitalised words, none of them a warning or shaped like an adverb or a participle. */
export function isName(tokens: readonly Token[]): boolean {
  const isNameWord = (token: Token) =>
    token.kind === 'word' &&
    isCapitalised(token) &&
    isLatin(token) &&
    !/^.{5,}(?:ly|ed|ing|mente?)$/.test(token.folded);
  return (
    tokens.length > 0 &&
    tokens.length <= MAX_NAME_WORDS &&
    tokens.every(isNameWord) &&
    !PLEASE.occursIn(foldedOf(tokens)) &&
    warningsIn(tokens).length === 0
  );
}

/** Whether a clause is made of such phrases alone, and perhaps a name after them. */
export function consistsOf(clause: readonly Token[], kinds: readonly Phrases[]): boolean {
  const words = foldedOf(clause);
  let index = 0;
  while (index < words.length) {
    const length = Math.max(...kinds.map((phrases) => phrases.lengthAt(words, index)));
    if (length === 0) return index > 0 && isName(clause.slice(index));
    index += length;
  }
  return true;
}
