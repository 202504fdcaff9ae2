import { COURTESY, type Grammar, GRAMMARS, PLEASE } from './lexicon.ts';
import { isMadeOf } from './phrases.ts';
import { isRemark } from './remarks.ts';
import { foldedOf, isCapitalised, isLatin, type Token } from './tokens.ts';
import { isAdvice, warningsIn } from './warnings.ts';

const MAX_CLAUSE = 30;
/** How many words may follow "thanks for". */
const MAX_WISH = 9;

/**
 * Whether a clause of a comment leaves an approval whole. Hedges are made of ordinary words ("pay the train"), so it is
 * not enough that none is a warning: the clause has to be of a known kind, in one language.
 */
export function isHarmless(clause: readonly Token[]): boolean {
  if (clause.length > MAX_CLAUSE || !clause.every((token) => token.kind === 'number' || isLatin(token))) return false;
  if (asksAfterCourtesy(clause)) return false;
  return GRAMMARS.some((language) => {
    const words = shapesOf(clause, language);
    const excused = new Map<number, number>();
    const isWhole = isRoutine(words, language) || isRemark(clause, language);
    const statements = isWhole ? [[0, words.length] as const] : statementsOf(words, language);
    const arePlaced = statements.every(([start, end]) => {
      const statement = words.slice(start, end);
      if (isRemark(clause.slice(start, end), language)) {
        excused.set(start, end - start);
        return true;
      }
      if (isRoutine(statement, language)) {
        // "Bis Freitag" is a deadline, though "bis" alone is a warning.
        for (const index of statement.keys()) excused.set(start + index, fixedPhraseAt(statement, index, language));
        return true;
      }
      excused.set(start, language.wishes.fixedLengthAt(statement, 0));
      return [isCourtesy, isWish, isBackground, isGeneral].some((isOfKind) => isOfKind(statement, language));
    });
    return arePlaced && warningsIn(clause, (index) => excused.get(index) ?? 0).length === 0;
  });
}

/** "Thanks is this right" has no marks, and a question is known by how it opens. */
function asksAfterCourtesy(clause: readonly Token[]): boolean {
  const allButFirst = (index: number) => (index > 0 ? clause.length : 0);
  const ends = COURTESY.endsAt(foldedOf(clause), 0);
  return ends.some((end) => warningsIn(clause.slice(end), allButFirst).includes('question'));
}

/** The words, with `@` for what looks like a name or a code, and `0` for a number. */
function shapesOf(clause: readonly Token[], language: Grammar): string[] {
  const capitalsMarkNames = clause.length === 2 || clause.some((one) => one.kind === 'word' && !isCapitalised(one));
  // Any word has a capital at the start, but only a name is followed by "can" or "will".
  const opensWithSubject = language.roleOf(clause[1]?.folded ?? '') === 'auxiliary';
  const isKnown = (word: string) =>
    language.roleOf(word) || routineLists(language).some((list) => list.lengthAt([word], 0) > 0);
  return clause.map((token, index) => {
    if (token.kind === 'number') return /^\d/.test(token.folded) ? '0' : '@';
    const mayBeName = isCapitalised(token) && (index === 0 ? opensWithSubject : capitalsMarkNames);
    return mayBeName && !isKnown(token.folded) ? '@' : token.folded;
  });
}

const routineLists = ({ actions, verdicts, filler, timing }: Grammar) => [actions, verdicts, filler, timing];

/** Where each statement starts and ends, between words such as "and". */
function statementsOf(words: readonly string[], { and }: Grammar): (readonly [number, number])[] {
  const joints = [...words.keys()].filter((index) => and.lengthAt(words, index) > 0);
  const statements = [-1, ...joints].map((joint, nth) => [joint + 1, joints[nth] ?? words.length] as const);
  return statements.filter(([start, end], nth) => end > start || nth > 0);
}

/** "Please pay it by Friday", or "the figures look fine". */
const isRoutine = (words: readonly string[], { actions, verdicts, filler, timing }: Grammar) =>
  isMadeOf(words, verdicts, [filler]) || isMadeOf(words, actions, [verdicts, filler, timing]);

function fixedPhraseAt(words: readonly string[], index: number, language: Grammar): number {
  const length = Math.max(...routineLists(language).map((list) => list.fixedLengthAt(words, index)));
  return length > 1 ? length : 0;
}

const isCourtesy = (words: readonly string[]) => COURTESY.endsAt(words, 0).includes(words.length);

/** "Thanks for chasing the supplier", "enjoy Lisbon". One unknown word does no harm here. */
function isWish(words: readonly string[], language: Grammar): boolean {
  const opener = language.wishes.lengthAt(words, 0);
  return (
    opener > 0 &&
    words.length - opener <= MAX_WISH &&
    straysIn(words, language).filter((index) => index > opener).length <= 1
  );
}

/** "I spoke to Tom about it", "next time please book earlier". */
function isBackground(words: readonly string[], language: Grammar): boolean {
  if (words.length < 3 || words.includes('0') || straysIn(words, language).length > 0) return false;
  if (isAdvice(words)) return !words.some((word) => language.roleOf(word) === 'auxiliary');
  // In "that was a slip", the noun is the point.
  const [verb, , noun] = words.slice(-3).map((word) => language.roleOf(word));
  if (verb === 'auxiliary' && !noun) return false;
  const opensWithNoun = language.roleOf(words[0] ?? '') === 'determiner';
  const isOrder = !opensWithNoun && language.actions.lengthAt(words, PLEASE.lengthAt(words, 0)) > 0;
  return !isOrder && language.facts.occursIn(words);
}

/** Free wording, where every word is known and none could narrow the approval: "it is a standard renewal". */
function isGeneral(words: readonly string[], language: Grammar): boolean {
  const { actions, verdicts, general, narrowing } = language;
  const isKnown = (word: string) => word === '@' || language.roleOf(word) || COURTESY.lengthAt([word], 0) > 0;
  const hasPoint = [actions, verdicts, general].some((list) => list.occursIn(words));
  return words.length > 1 && hasPoint && words.every(isKnown) && !narrowing.occursIn(words);
}

/** Where there are unknown words that may be verbs, adverbs or conjunctions, which carry conditions and retractions. */
function straysIn(words: readonly string[], language: Grammar): number[] {
  const roles = words.map((word) => language.roleOf(word));
  const isNoun = (index: number) =>
    roles[index - 1] === 'determiner' ||
    (roles[index - 2] === 'determiner' && roles[index - 1] === 'ordinary') ||
    roles[index + 1] === 'thing';
  // Whether a warning word is excused is settled later.
  const isWarning = (index: number) => language.warnings.some(({ phrases }) => phrases.lengthAt(words, index) > 0);
  const isPlaced = (index: number) => roles[index] || /^[@0]$/.test(words[index] ?? '') || isNoun(index);
  return [...words.keys()].filter((index) => !isPlaced(index) && !isWarning(index));
}
