import {
  type EarlierReply,
  MAX_OWN_WORDS,
  type OwnWords,
  type Reading,
  type SignatureLines,
} from '../model/message.ts';
import { readChoice, yesOrNo } from './choice.ts';
import { plainWords } from './own-words.ts';
import { lettersOf, tokenize } from './phrases.ts';
import { longest, warningIn } from './vocabulary.ts';

const MAX_SIGNATURE_LINES = 40;
const MAX_SIGNATURE_LINE = 2000;
/** A paragraph that is repeated word for word, and is longer than this, was not typed twice. */
const MAX_TYPED_TWICE = 150;
/** A repeated line of this length may be part of a legal notice or a banner. */
const MIN_NOTICE = 50;

const linesOf = (text: string) => new Set(text.split('\n').map(lettersOf));
const isBareWord = (choice: string) => yesOrNo(plainWords(choice)) !== null;
const meansYes = (choice: string, choices: readonly string[]) =>
  readChoice(plainWords('yes'), choices).choice === choice;

const isPostscript = (line: string) => longest('postscript', tokenize(line), 0) > 0;
const mayQualify = (line: string) => warningIn(tokenize(line)) !== undefined || isPostscript(line);

/** What the mail that asks again has to carry, so that one word can settle a reply that did not count. */
export function earlierReply(
  words: OwnWords,
  reading: Reading,
  choices: readonly string[],
  { senderVerified, doubted, before }: { senderVerified: boolean; doubted: boolean; before?: EarlierReply },
): EarlierReply {
  // A reply that passed every check is theirs even from an unverified sender, since it bore a confirmation's token.
  const verified = senderVerified || !doubted;
  const likely = reading.choice === null ? reading.likely : reading.choice;
  // Where a choice is itself called "yes" or "no", nobody can be asked to say yes to another.
  const canAsk = likely !== null && (meansYes(likely, choices) || !choices.some(isBareWord));
  const isContinued = before?.verified && verified && likely !== null && likely === (before.choice ?? likely);
  const said = [isContinued ? before.comment : '', words.text].filter(Boolean).join('\n\n');
  return {
    text: words.text,
    choice: canAsk ? likely : null,
    comment: reading.choice === null ? said.slice(0, MAX_OWN_WORDS).toWellFormed() : reading.comment,
    belowName: words.belowName
      .filter((line) => senderVerified && line.length <= MAX_SIGNATURE_LINE)
      .slice(0, MAX_SIGNATURE_LINES),
    verified,
    doubted,
  };
}

/**
 * The words of a second reply, without the lines that the first had too. The person has been shown those, and they are
 * taken for a signature or a footer. A line that may be a condition is left out only if it stands apart from a bare yes.
 */
function withoutRepeats(words: OwnWords, earlier: EarlierReply, choices: readonly string[]): OwnWords {
  const shown = linesOf(earlier.text);
  const isRepeat = (line: string) => shown.has(lettersOf(line));
  const isChoice = (line: string) => choices.some((choice) => lettersOf(choice) === lettersOf(line));
  const isAnswer = (line: string) => yesOrNo({ ...words, statement: line }) === 'yes' || isChoice(line);

  const lines = words.statement
    .split('\n\n')
    .flatMap((paragraph) => paragraph.split('\n').map((line) => ({ line, paragraph })));
  const answerAt = lines.findIndex(({ line }) => isAnswer(line));
  const kept = lines.filter(({ line, paragraph }, index) => {
    if (answerAt < 0 || index === answerAt || !isRepeat(line)) return true;
    if (paragraph.length > MAX_TYPED_TWICE) return false;
    if (index < answerAt) return mayQualify(line) && paragraph.length < MIN_NOTICE;
    // A signature stands apart from the answer, and does not begin in lower case.
    return mayQualify(line) || paragraph === lines[answerAt]!.paragraph || /^\p{Ll}+ /u.test(paragraph);
  });
  const statement = kept.map(({ line }) => line).join('\n');
  const isYes = yesOrNo({ ...words, statement }) === 'yes';
  const isIgnored = (line: string) =>
    isRepeat(line) &&
    !isPostscript(line) &&
    (isYes || !mayQualify(line) || (line.length >= MIN_NOTICE && isChoice(statement)));
  return { ...words, statement, rest: words.rest.filter((line) => !isIgnored(line)) };
}

function readConfirmation(
  words: OwnWords,
  choices: readonly string[],
  earlier: EarlierReply,
  said: ReturnType<typeof yesOrNo>,
): Reading {
  const { choice } = earlier;
  const reading = readChoice(words, choices);
  const unsure = (why: string, likely: string | null = null): Reading => ({ choice: null, why, likely });
  if (choice === null) {
    // The mail asked whether the first reply was theirs, which a yes may answer.
    return earlier.doubted && said === 'yes' && reading.choice !== null && !isBareWord(reading.choice)
      ? unsure('The "yes" may only say who wrote the earlier reply.', reading.choice)
      : reading;
  }
  if (said === 'yes') return readChoice({ ...words, statement: choice }, choices);
  if (said === 'no' && !choices.some(isBareWord)) return unsure(`The reply does not confirm the answer "${choice}".`);
  if (said === 'yesAnd' && !meansYes(choice, choices) && reading.choice !== choice) {
    return unsure(`The reply does not plainly confirm the answer "${choice}".`);
  }
  return reading;
}

/** Reads a reply to a request, or to the mail that asked again about an `earlier` reply. */
export function readReply(
  words: OwnWords,
  choices: readonly string[],
  earlier?: EarlierReply,
): { reading: Reading; learned?: SignatureLines } {
  if (!earlier) return { reading: readChoice(words, choices) };
  const fresh = withoutRepeats(words, earlier, choices);
  const said = yesOrNo(fresh);
  const reading = readConfirmation(fresh, choices, earlier, said);
  const again = linesOf(words.typed);
  const isRepeated = (line: string) => again.has(lettersOf(line));
  const belowName = earlier.choice !== null ? earlier.belowName : [];

  if (reading.choice === null || reading.choice !== (earlier.choice ?? reading.choice)) {
    const isDenied = said === 'no' || reading.choice !== null;
    const conditions = isDenied ? belowName.filter((line) => !isRepeated(line)) : [];
    return { reading, learned: { signature: [], conditions } };
  }
  // Words that anyone could have sent become part of the answer only if the person says that they were theirs.
  const first = earlier.verified || said === 'yes' ? earlier.comment : '';
  const comment = [first, reading.comment].filter(Boolean).join('\n\n');
  const signature = belowName.filter((line) => isRepeated(line) || !mayQualify(line));
  return { reading: { choice: reading.choice, comment }, learned: { signature, conditions: [] } };
}
