import type { OwnWords, Reading } from '../model/message.ts';
import type { ListName } from './languages/language.ts';
import { Gap, type Token, tokenize } from './phrases.ts';
import { consistsOf, isName, isProperNoun, longest, occurs, warningIn } from './vocabulary.ts';

export const ONLY_ACKNOWLEDGES = 'The reply may only acknowledge the mail.';

const WHY = {
  empty: 'The reply has no words apart from quoted text and a signature.',
  noChoice: 'The reply does not plainly make one of the choices.',
  tooLong: 'The reply has a long comment, which may qualify its answer.',
  runsOn: 'The first word of the reply is part of a longer sentence, which may mean something else.',
  twoChoices: 'The reply names more than one choice.',
  unsureNo: 'The "no" in the reply may not be a decision.',
  question: 'The reply seems to ask a question',
  condition: 'The reply seems to set a condition',
  retraction: 'The reply seems to take its answer back',
  reservation: 'The reply may have a reservation',
  unknown: 'The reply has words that may change its answer',
};

/** Only this many characters are parsed, which bounds the time. A longer reply needs confirming. */
const MAX_READ = 1000;
const MAX_EXCERPT = 80;

/** One of a request's choices. */
interface Option {
  choice: string;
  /** Its words, both as written and with "needMoreInfo" taken apart. */
  spellings: Token[][];
  /** What it means, if it is or opens with a word for approving or rejecting, or asks for something. */
  sense: 'approve' | 'reject' | 'inquiry' | null;
  /** What follows that word, as in "approve with changes". */
  qualifier: Token[];
}

/** If two phrases have the same length, the kind that comes first here is taken. */
const KINDS = ['yes', 'no', 'approve', 'reject', 'acknowledge', 'harmless', 'courtesy', 'please'] as const;
const SENSES: Partial<Record<ListName, Option['sense']>> = {
  yes: 'approve',
  approve: 'approve',
  no: 'reject',
  reject: 'reject',
};

interface Phrase {
  kind: (typeof KINDS)[number] | 'choice' | 'name' | 'unknown';
  start: number;
  end: number;
  /** The choice that it names. */
  option?: Option;
}

function optionOf(choice: string): Option {
  const spaced = tokenize(choice.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));
  const lists = ['approve', 'yes', 'reject', 'no', 'inquiry'] as const;
  const list = lists.find((one) => longest(one, spaced, 0) > 0);
  const qualifier = list ? spaced.slice(longest(list, spaced, 0)) : [];
  // "No preference" is no kind of rejection.
  const sense = !list || (list === 'no' && qualifier.length > 0) ? null : (SENSES[list] ?? 'inquiry');
  return { choice, spellings: [tokenize(choice), spaced], sense, qualifier };
}

/** Where these words end if they start at `start`, or -1. A full stop may part them only where the choice has one. */
function endOf(wanted: Token[], tokens: Token[], start: number, phraseStart = start): number {
  const fits = ({ word, gap }: Token, index: number) => {
    const token = tokens[start + index];
    return (
      token?.word === word &&
      (start + index === phraseStart || token.gap <= (index > 0 ? Math.max(gap, Gap.pause) : Gap.pause))
    );
  };
  return wanted.every(fits) ? start + wanted.length : -1;
}

/** The longest phrase that starts at a token. A choice's own name goes before a synonym. */
function phraseAt(text: string, tokens: Token[], start: number, options: Option[], names: string[]): Phrase {
  const found: Phrase[] = options.flatMap((option) =>
    option.spellings.map((spelling) => ({
      kind: 'choice' as const,
      start,
      end: endOf(spelling, tokens, start),
      option,
    })),
  );
  for (const kind of KINDS) {
    const end = start + longest(kind, tokens, start, names);
    if (end === start) continue;
    const meant = options.filter(({ sense }) => sense && sense === SENSES[kind]);
    const plain = meant.filter(({ qualifier }) => qualifier.length === 0);
    found.push({ kind, start, end, option: plain.length === 1 ? plain[0] : undefined });
    for (const option of meant) found.push({ kind, start, end: endOf(option.qualifier, tokens, end, start), option });
  }
  const best = found.reduce((one, other) => (other.end > one.end ? other : one), {
    kind: 'unknown',
    start,
    end: start,
  });
  if (best.end > start) return best;

  // A name must end its clause, since "Tom approved" only reports Tom's answer. An unknown name is accepted only
  // as the whole first paragraph, with a comma.
  // The initial N may be short for "no".
  const [token, next] = [tokens[start]!, tokens[start + 1]];
  const isSalutation = start === 0 && text.startsWith(',\n\n', token.end) && isProperNoun(token);
  const endsName = !next || next.gap > Gap.space || names.includes(next.word);
  return {
    kind: isSalutation || (isName(token, names) && endsName && token.word !== 'n') ? 'name' : 'unknown',
    start,
    end: start + 1,
  };
}

/** A statement, split into tokens and phrases. */
interface Parsed {
  text: string;
  tokens: Token[];
  phrases: Phrase[];
}

const isBare = ({ start, end }: Phrase, tokens: Token[]) => consistsOf(['yes', 'no'], tokens.slice(start, end));
const endsClause = ({ end }: Phrase, tokens: Token[]) => tokens[end]?.gap !== Gap.space;

/** Why a rejection or an inquiry cannot count, if it cannot. It may give any reason, but must be firm and unconditional. */
function objectionToRefusal({ tokens, phrases }: Parsed, chosen: Phrase): string | undefined {
  const later = phrases.slice(phrases.indexOf(chosen) + 1);
  const after = tokens.slice(chosen.end);
  const stop = after.findIndex(({ gap }) => gap === Gap.stop);
  const sentence = stop < 0 ? after : after.slice(0, stop);
  const isInquiry = chosen.option?.sense === 'inquiry';
  const isBareNo = isBare(chosen, tokens);

  if (after[0]?.word === '?') return `${WHY.question}.`;
  if (!endsClause(chosen, tokens) && !isInquiry && !(later[0]?.kind === 'courtesy' && endsClause(later[0], tokens))) {
    if (isBareNo || longest('because', after, 0) === 0) return WHY.runsOn;
    if (sentence.at(-1)?.word === '?') return `${WHY.question}.`;
  }
  if (!isInquiry && occurs('condition', sentence)) return `${WHY.condition}.`;
  const opensClause = (at: number) => tokens[at]!.gap > Gap.space;
  if (later.some(({ start }) => opensClause(start) && longest('retraction', tokens, start) > 0))
    return `${WHY.retraction}.`;
  const clauses = later.filter((phrase) => opensClause(phrase.start) && (isBareNo || endsClause(phrase, tokens)));
  if (clauses.some(({ option }) => option && option !== chosen.option)) return WHY.twoChoices;
  if (!isBareNo) return undefined;
  const agrees = clauses.some(({ kind }) => kind === 'acknowledge' || kind === 'approve');
  // "No. 4410" is a number.
  return agrees || /^\d/.test(after[0]?.word ?? '') || occurs('undecided', after) ? WHY.unsureNo : undefined;
}

/** Says what is wrong with words that were not recognised, and quotes their start. */
function whyUnknown(text: string): string {
  const excerpt = text.replace(/\s+/g, ' ').trim();
  const shown = excerpt.length > MAX_EXCERPT ? `${excerpt.slice(0, MAX_EXCERPT).toWellFormed()}…` : excerpt;
  return `${WHY[warningIn(tokenize(text.slice(0, MAX_READ))) ?? 'unknown']}: "${shown}".`;
}

/** Why any other choice cannot count, if it cannot. Every phrase of the reply must be known to be harmless. */
function objectionToAgreement({ text, tokens, phrases }: Parsed, option: Option): string | undefined {
  if (phrases.some((phrase) => phrase.option && phrase.option !== option && !isBare(phrase, tokens)))
    return WHY.twoChoices;
  const isOnlyYes = phrases.every((phrase) => !phrase.option || isBare(phrase, tokens));
  const isImperative = ({ start, end }: Phrase) => consistsOf(['toApprove'], tokens.slice(start, end));
  const unknown = phrases.find(({ kind, option: named, start }, index) => {
    // Without its accent, the Spanish and Italian "yes" is also the Spanish and French "if": "si ok, validé".
    const isIf = tokens[start]!.raw.toLowerCase() === 'si' && tokens[start + 1]?.gap === Gap.space;
    if (kind === 'yes' && isIf) return !['courtesy', 'please', 'name', undefined].includes(phrases[index + 1]?.kind);
    if (named) return named !== option;
    // "Please approve" asks someone else to, and "Yes, have a good trip" may be a yes to anything.
    if (kind === 'please') return [phrases[index - 1], phrases[index + 1]].some((near) => near && isImperative(near));
    if (kind === 'harmless') return isOnlyYes;
    return kind === 'unknown' || kind === 'no' || kind === 'reject';
  });
  if (!unknown) return undefined;
  // The quotation starts with the clause, since a lone "?" would tell the person nothing.
  const { end, raw } = tokens.slice(0, unknown.start + 1).findLast(({ gap }) => gap > Gap.space)!;
  return whyUnknown(text.slice(end - raw.length));
}

/** What follows the words that make the choice, or all of the text if a remark comes before them. */
function commentOf({ text, tokens, phrases }: Parsed, chosen: Phrase): string {
  const index = phrases.indexOf(chosen);
  if (phrases.slice(0, index).some(({ kind }) => kind === 'harmless')) return text;
  const last = phrases[index + 1]?.option === chosen.option && isBare(chosen, tokens) ? phrases[index + 1]! : chosen;
  const rest = text.slice(tokens[last.end - 1]!.end);
  return rest.replace(/^[*_"'’”»)\].,;:!…。，！：\p{Pd}]*(?:\s[\s.,;:!\p{Pd}]*(?<=\s))?/u, '').trim();
}

/** In a reply about "Invoice 77", those words say no more than "invoice". Any other number may be a limit. */
function withReferenceJoined(tokens: Token[], reference: OwnWords['reference']): Token[] {
  const startsAt = (at: number) =>
    reference &&
    tokens[at]?.word === reference[0] &&
    tokens[at + 1]?.word === reference[1] &&
    tokens[at + 1]?.gap === Gap.space;
  return tokens.flatMap((token, at) =>
    startsAt(at - 1) ? [] : startsAt(at) ? { ...token, end: tokens[at + 1]!.end } : token,
  );
}

function parse({ statement: text, names, reference }: OwnWords, options: Option[]): Parsed & { isCut: boolean } {
  const limit = MAX_READ + Math.max(0, ...options.map(({ choice }) => choice.length));
  const tokens = withReferenceJoined(tokenize(text.slice(0, limit)), reference);
  const phrases: Phrase[] = [];
  for (let at = 0; at < tokens.length; at = phrases.at(-1)!.end)
    phrases.push(phraseAt(text, tokens, at, options, names));
  return { text, tokens, phrases, isCut: text.length > limit };
}

/** The choice that a person's own words make. If they make none for sure, `likely` is the one to ask about. */
export function readChoice(words: OwnWords, choices: readonly string[]): Reading {
  const unsure = (why: string, likely?: Option): Reading => ({ choice: null, why, likely: likely?.choice ?? null });
  if (words.flaw) return unsure(words.flaw);
  const options = choices.map(optionOf);
  const parsed = parse(words, options);
  const { text, tokens, phrases } = parsed;
  // In "Thanks, JA" and "Cheers, Si", the last word is more likely the sender's name than a yes.
  const isSendersName = ({ start, end }: Phrase) => {
    const { raw, word } = tokens[start]!;
    const isLast = start > 0 && start === tokens.length - 1 && end === tokens.length;
    return isLast && /^\p{Lu}/u.test(raw) && words.names.some((name) => name.startsWith(word));
  };
  const chosen = phrases.find(
    (phrase) => phrase.option && !(phrase.option.sense === 'approve' && isSendersName(phrase)),
  );
  // A choice may consist of signs that are no tokens.
  const exact = options.find(({ choice }) => choice === text);
  const option = exact ?? chosen?.option;
  if (!option) {
    const approving = options.filter(({ sense, qualifier }) => sense === 'approve' && qualifier.length === 0);
    if (!phrases.some(({ kind }) => kind === 'acknowledge'))
      return unsure(words.text ? WHY.noChoice : (words.doubt ?? WHY.empty));
    return unsure(ONLY_ACKNOWLEDGES, approving.length === 1 ? approving[0] : undefined);
  }

  const comment = exact || !chosen ? '' : commentOf(parsed, chosen);
  const before = exact ? [] : phrases.slice(0, phrases.indexOf(chosen!));
  if (option.sense === 'reject' || option.sense === 'inquiry') {
    if (before.some(({ kind }) => kind !== 'courtesy' && kind !== 'name' && kind !== 'please'))
      return unsure(WHY.noChoice);
    const objection = exact ? undefined : objectionToRefusal(parsed, chosen!);
    // What they wrote below their name, or between quoted lines, may be their reason.
    return objection
      ? unsure(objection)
      : { choice: option.choice, comment: [comment, ...words.rest].join('\n').trim() };
  }

  const objection =
    words.doubt ??
    (parsed.isCut ? WHY.tooLong : undefined) ??
    (exact ? undefined : objectionToAgreement(parsed, option)) ??
    (words.rest.length > 0 ? whyUnknown(words.rest.join(' ')) : undefined);
  if (!objection) return { choice: option.choice, comment };
  // A choice that is only mentioned inside a sentence, as in "I would not approve", is not offered for confirmation.
  const opensClause = exact ?? (tokens[chosen!.start]!.gap > Gap.space || before.at(-1)?.kind !== 'unknown');
  return opensClause && objection !== WHY.twoChoices
    ? unsure(objection, option)
    : unsure(opensClause ? objection : WHY.noChoice);
}

/** Whether a statement is a bare yes with nothing but courtesies, or opens with a yes or a no and goes on. */
export function yesOrNo(words: OwnWords): 'yes' | 'yesAnd' | 'no' | null {
  const { tokens, phrases, isCut } = parse(words, []);
  const said = phrases.filter(({ kind }) => kind !== 'courtesy' && kind !== 'name');
  const own = said.flatMap(({ start, end }) => tokens.slice(start, end));
  const opens = longest('yes', own, 0) > 0 || longest('confirm', own, 0) > 0;
  if (opens && !isCut && consistsOf(['yes', 'confirm', 'acknowledge'], own)) return 'yes';
  return said[0]?.kind === 'yes' ? 'yesAnd' : said[0]?.kind === 'no' ? 'no' : null;
}
