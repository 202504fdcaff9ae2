import { readClause } from './clause.ts';
import { WARNING_KINDS, type WarningKind } from './languages/language.ts';
import { UNSPACED_WARNINGS } from './languages/others.ts';
import {
  APPROVE,
  CORRECTIONS,
  COURTESY,
  GO_AHEAD,
  HEDGES,
  PLEASE,
  REASONS,
  SECOND_THOUGHTS,
  STOPS,
  TAILS,
  UNDECIDED,
  YES,
} from './lexicon.ts';
import { type Mention, mentionAt, type Option } from './mention.ts';
import { consistsOf, isName } from './opening.ts';
import { clausesOf, foldedOf, isBreak, isCapitalised, type Token, tokenize } from './tokens.ts';

/** Why a choice that opens a reply does not count. */
export type Objection = WarningKind | 'runsOn' | 'moreThanYes' | 'unsureNo' | 'twoChoices' | 'unplaced' | 'margin';

const PLEASANTRIES = [COURTESY, PLEASE, GO_AHEAD, YES, APPROVE, TAILS];
const AND = new Set(['and', 'und', 'et', 'y', 'en', 'e']);
/** A longer line of the margin is a legal footer, which is full of "if" and "not". */
const SIGNATURE_LINE_WORDS = 12;

const plainest = (kinds: readonly WarningKind[], among: readonly WarningKind[] = WARNING_KINDS) =>
  among.find((kind) => kinds.includes(kind));

const warningsOf = (clauses: readonly Token[][]) => clauses.flatMap((clause) => readClause(clause).warnings);

/** What stands against a choice that needs agreement, given the tokens after it. Every clause has to be harmless. */
export function objectionToAgreement(
  mention: Mention,
  rest: readonly Token[],
  options: readonly Option[],
): Objection | undefined {
  const after = withoutTails(rest);
  const clauses = clausesOf(withoutSigningName(after)).filter((clause) => !consistsOf(clause, PLEASANTRIES));
  const [first] = clauses;
  if (!first) return undefined;

  const read = clauses.map(readClause);
  const warning = plainest(read.flatMap((clause) => clause.warnings));
  if (warning) return warning;
  if (mention.weak) return 'moreThanYes';
  if (!standsApart(after) && !AND.has(after[0]?.folded ?? '')) return 'runsOn';
  if (clauses.some((clause) => namesAnother(clause, mention, options))) {
    return 'twoChoices';
  }
  if (!read.every((clause) => clause.placed)) return 'unplaced';
  return read[0]?.bare ? 'limit' : undefined;
}

/** What stands against any other choice. Its reasons may say anything, but it has to be meant, and meant now. */
export function objectionToOther(
  mention: Mention,
  rest: readonly Token[],
  options: readonly Option[],
): Objection | undefined {
  const after = withoutTails(rest);
  const stop = after.findIndex((token) => token.kind === 'stop');
  const [next = []] = clausesOf(stop < 0 ? after : after.slice(0, stop));
  const clauses = clausesOf(after);
  const { sense, qualifier } = mention.option;

  if (after[0]?.kind === 'question') return 'question';
  if (!standsApart(after)) {
    if (mention.weak || REASONS.lengthAt(foldedOf(after), 0) === 0) return 'runsOn';
    if (sense && next.at(-1)?.kind === 'question') return 'question';
  }
  if (HEDGES.occursIn(foldedOf(next))) return 'condition';
  if (clauses.some((clause) => isAnotherChoice(clause, mention, options))) return 'twoChoices';
  if (clauses.some((clause) => SECOND_THOUGHTS.occursIn(foldedOf(clause)))) return 'retraction';
  if (sense === 'approve' && qualifier) {
    return plainest(warningsOf(clauses), ['question', 'condition', 'deferral', 'report']);
  }
  if (mention.weak) {
    const agrees = clauses.some(
      (clause) => consistsOf(clause, [GO_AHEAD, PLEASE]) && GO_AHEAD.occursIn(foldedOf(clause)),
    );
    // "No. 4410" is a number.
    const numbers = after[0]?.raw === '.' && after[1]?.kind === 'number';
    if (agrees || numbers || clauses.some((clause) => UNDECIDED.occursIn(foldedOf(clause)))) return 'unsureNo';
  }
  return undefined;
}

/** Whether a signature or footer holds what may be a remark against the answer. */
export function marginObjects(margin: string): boolean {
  return margin.split('\n').some((line) => {
    const tokens = tokenize(line);
    const words = tokens.filter((token) => !isBreak(token));
    if (STOPS.occursIn(foldedOf(words))) return true;
    if (words.length > SIGNATURE_LINE_WORDS) return false;
    // Titles and addresses are capitalised: "Head of Risk Review".
    const remark = tokens.filter((token) => token === words[0] || !isCapitalised(token));
    const kinds: WarningKind[] = ['condition', 'retraction'];
    if (words.every((token) => token.kind === 'word') && words.length <= 3) kinds.push('negation', 'deferral', 'limit');
    return UNSPACED_WARNINGS.test(line) || plainest(warningsOf(clausesOf(remark)), kinds) !== undefined;
  });
}

function withoutTails(rest: readonly Token[]): readonly Token[] {
  const words = foldedOf(rest);
  let index = 0;
  for (let length = TAILS.lengthAt(words, 0); length > 0; length = TAILS.lengthAt(words, index)) index += length;
  return rest.slice(index);
}

/** People sign with names that their From header does not give. A name ends the text, with no full stop. */
function withoutSigningName(tokens: readonly Token[]): readonly Token[] {
  const start = tokens.findLastIndex(isBreak) + 1;
  return start > 0 && isName(tokens.slice(start)) ? tokens.slice(0, start) : tokens;
}

function standsApart(after: readonly Token[]): boolean {
  const words = foldedOf(after);
  return isBreak(after[0]) || COURTESY.lengthAt(words, 0) > 0 || PLEASE.lengthAt(words, 0) > 0;
}

function namesAnother(clause: readonly Token[], { option }: Mention, options: readonly Option[]): boolean {
  const words = foldedOf(clause);
  return words.some((_, index) => {
    const other = mentionAt(clause, words, index, options);
    return other !== null && other.option !== option && !other.weak && other.option.spelling.length > 1;
  });
}

/** "Reject. Actually, approve" names two choices, where "Reject, I cannot approve this" names one. */
function isAnotherChoice(clause: readonly Token[], { option }: Mention, options: readonly Option[]): boolean {
  const words = foldedOf(clause);
  const other = mentionAt(clause, words, CORRECTIONS.lengthAt(words, 0), options);
  return other !== null && other.option !== option && standsApart(withoutTails(clause.slice(other.end)));
}
