import { isHarmless } from './harmless.ts';
import { WARNING_KINDS, type WarningKind } from './languages/language.ts';
import {
  ABOUT,
  AND,
  APPROVE,
  CORRECTIONS,
  COURTESY,
  GO_AHEAD,
  HEDGES,
  isKnownWord,
  LEAD_INS,
  PLEASE,
  REASONS,
  SECOND_THOUGHTS,
  TAILS,
  UNDECIDED,
  YES,
} from './lexicon.ts';
import { type Mention, mentionAt, type Option } from './mention.ts';
import { consistsOf, isName } from './opening.ts';
import { clausesOf, foldedOf, isBreak, type Token } from './tokens.ts';
import { warningsIn } from './warnings.ts';

/** Why a choice that opens a reply does not count. */
export type Objection = WarningKind | 'runsOn' | 'moreThanYes' | 'unsureNo' | 'twoChoices' | 'unplaced' | 'margin';

const PLEASANTRIES = [COURTESY, GO_AHEAD, YES, TAILS];

const plainest = (kinds: readonly WarningKind[], among: readonly WarningKind[] = WARNING_KINDS) =>
  among.find((kind) => kinds.includes(kind));

/** "Please approve" asks someone else to. */
const isPleasantry = (clause: readonly Token[]) =>
  consistsOf(clause, [...PLEASANTRIES, PLEASE]) || consistsOf(clause, [...PLEASANTRIES, APPROVE]);

const warningsOf = (clauses: readonly Token[][]) => clauses.flatMap((clause) => warningsIn(clause));

/** What stands against a choice that needs agreement, given the tokens after it. Every clause has to be harmless. */
export function objectionToAgreement(
  mention: Mention,
  rest: readonly Token[],
  options: readonly Option[],
): Objection | undefined {
  const tailless = withoutTails(rest);
  // In "approved as discussed on the phone", the tail opens a clause of its own.
  const after = standsApart(tailless) || !carriesOn(rest) ? tailless : rest;
  if (clausesOf(after).some((clause) => namesAnother(clause, mention, options))) return 'twoChoices';
  const clauses = commentOf(after).filter((clause) => !isPleasantry(clause));
  if (clauses.length === 0) return undefined;

  const doubtful = clauses.findIndex((clause) => !isHarmless(clause));
  const warning = doubtful < 0 ? undefined : plainest(warningsOf(clauses.slice(doubtful)));
  if (warning) return warning;
  if (mention.weak) return 'moreThanYes';
  if (!standsApart(after) && !carriesOn(after)) return 'runsOn';
  return doubtful < 0 ? undefined : 'unplaced';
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
    if (mention.weak || (sense ? REASONS : ABOUT).lengthAt(foldedOf(after), 0) === 0) return 'runsOn';
    if (sense && next.at(-1)?.kind === 'question') return 'question';
  }
  // "Thursday, no" rules Thursday out.
  if (!sense && next.filter(({ raw }) => raw.length > 1).length <= 2 && warningsIn(next).includes('negation'))
    return 'negation';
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

function withoutTails(rest: readonly Token[]): readonly Token[] {
  const words = foldedOf(rest);
  let index = 0;
  for (let length = TAILS.lengthAt(words, 0); length > 0; length = TAILS.lengthAt(words, index)) index += length;
  return rest.slice(index);
}

/** The clauses of a comment, less lead-ins and the names that address or sign it. "Cost centre: 7" is one clause. */
function commentOf(after: readonly Token[]): Token[][] {
  const isJoint = ({ raw }: Token, index: number) => raw === ':' && after[index + 1]?.kind === 'number';
  const clauses = clausesOf(withoutSigningName(after).filter((token, index) => !isJoint(token, index)));
  const isRequest = (clause: Token[] = []) => clause.length > 1 && PLEASE.lengthAt(foldedOf(clause), 0) > 0;
  const followsComma = ([first]: Token[]) => after[after.findIndex((token) => token === first) - 1]?.raw === ',';
  const addresses = (clause: Token[], index: number) =>
    isRequest(clauses[index + 1]) ? isName(clause) : index > 0 && followsComma(clause) && isStrangersName(clause);
  const leadsIn = (clause: Token[], index: number) =>
    index < clauses.length - 1 && LEAD_INS.lengthAt(foldedOf(clause), 0) === clause.length;
  return clauses.filter((clause, index) => !addresses(clause, index) && !leadsIn(clause, index));
}

/** People sign with names that their From header does not give. A name ends the text, with no full stop. */
function withoutSigningName(tokens: readonly Token[]): readonly Token[] {
  const start = tokens.findLastIndex(isBreak) + 1;
  return start > 0 && isStrangersName(tokens.slice(start)) ? tokens.slice(0, start) : tokens;
}

const isStrangersName = (name: readonly Token[]) => isName(name) && !name.some(({ folded }) => isKnownWord(folded));

function standsApart(after: readonly Token[]): boolean {
  const words = foldedOf(after);
  return isBreak(after[0]) || COURTESY.lengthAt(words, 0) > 0 || PLEASE.lengthAt(words, 0) > 0;
}

const carriesOn = (after: readonly Token[]) => AND.lengthAt(foldedOf(after), 0) > 0;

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
