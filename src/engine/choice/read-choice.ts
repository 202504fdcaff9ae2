import type { OwnWords, Reading } from '../../model/message.ts';
import { optionOf } from './mention.ts';
import { marginObjects } from './margin.ts';
import { type Objection, objectionToAgreement, objectionToOther } from './objections.ts';
import { openingOf } from './opening.ts';
import { tokenize } from './tokens.ts';

const WHY: Record<Objection | 'empty' | 'noChoice' | 'tooLong', string> = {
  empty: 'The reply has no words apart from quoted text and a signature.',
  noChoice: 'The reply does not open with one of the choices.',
  tooLong: 'The reply has a long comment, which may qualify its answer.',
  runsOn: 'The first word of the reply is part of a longer sentence, which may mean something else.',
  question: 'The reply reads as a question.',
  condition: 'The reply seems to set a condition.',
  retraction: 'The reply seems to take its answer back.',
  deferral: 'The reply seems to put off the decision.',
  limit: 'The reply may cover only part of the request.',
  report: "The reply seems to speak of someone else's decision.",
  negation: 'The reply has a negative that may apply to its answer.',
  reservation: 'The reply seems to have a reservation.',
  moreThanYes: 'The reply says more than a plain yes, so it may not be a decision.',
  unsureNo: 'The "no" in the reply may not be a decision.',
  twoChoices: 'The reply names more than one choice.',
  unplaced: 'The reply has words that could not be understood, and they may change its answer.',
  margin: 'Text in or near the signature may qualify the answer.',
};

/** No more is read, which bounds the time. A longer comment cannot be vouched for. */
const MAX_READ = 1000;
const MAX_COMMENT_TOKENS = 100;

/** The choice that a person's own words open with. `choices[0]` is the one that needs agreement. */
export function readChoice(words: OwnWords, choices: readonly string[]): Reading {
  if (words.flaw) return { choice: null, why: words.flaw };
  const longest = Math.max(...choices.map(({ length }) => length));
  const tokens = tokenize(words.text.slice(0, longest + MAX_READ));
  if (tokens.length === 0) return { choice: null, why: words.doubt ?? WHY.empty };

  const options = choices.map(optionOf);
  const mention = openingOf(tokens, options);
  if (!mention) return { choice: null, why: WHY.noChoice };

  const { option, end } = mention;
  const approves = option === options[0] || option.sense === 'approve';
  if (approves && words.doubt) return { choice: null, why: words.doubt };

  const rest = tokens.slice(end, end + MAX_COMMENT_TOKENS);
  const isCut = words.text.length > longest + MAX_READ || end + rest.length < tokens.length;
  if (approves && isCut) return { choice: null, why: WHY.tooLong };

  // The comment on "approve with changes" is bound to name changes.
  const needsAgreement = option === options[0] || (approves && !option.qualifier);
  const objection = (needsAgreement ? objectionToAgreement : objectionToOther)(mention, rest, options);
  if (objection) return { choice: null, why: WHY[objection] };
  if (approves && marginObjects(words.margin)) return { choice: null, why: WHY.margin };

  return { choice: option.choice, comment: commentFrom(words.text.slice(tokens[end - 1]?.end)) };
}

/** The rest of the words, less the marks that close the choice. */
function commentFrom(rest: string): string {
  return rest.replace(/^[*_"'’”»)\].,;:!…。，！：\p{Pd}]*(?:\s[\s.,;:!\p{Pd}]*(?<=\s))?/u, '').trim();
}
