import type { ListName } from './languages/language.ts';
import { LINK, regex, runTogether, type Token, tokenize } from './phrases.ts';
import { BY_LANGUAGE, consistsOf, isGivenName, isProperNoun, longest, occurs, warningIn } from './vocabulary.ts';

export interface Sender {
  name: string | null;
  address: string | null;
}

const MAX_LINE = 200;
const MAX_SENTENCE = 700;
const MAX_COMPANY_WORDS = 6;
const NOTICE_LISTS: ListName[] = ['notice', 'noticeOpens', 'noticeGoesOn', 'noticeWords', 'company'];
/** What may stand around a name: a title, a German power to sign such as "ppa.", or pronouns. */
const TITLES =
  /^\W{0,3}(?:(?:dr|prof|mrs?|ms|ing|ppa|i\. ?[av])\.? )+| \((?:s?he|they)(?: ?\/ ?(?:hers?|him|his|them|theirs|they)){1,2}\)/gi;
const SEPARATOR = /[|•·,;\t]| [-–—/@] | at (?=\p{Lu})| {3}/u;
const PHONE = /(?<![\d.,])(?:\+ ?|\()?\d[\d ()./-]{5,22}\d|\b(?:x\d|ext\.? ?)\d[\d-]{1,6}/gi;
/** These look like phone numbers: too few digits, dates, ranges, and amounts with cents or with thousands set apart. */
const NOT_A_PHONE = regex`^(?:(?:\d[ ./-]{0,3}){1,6}|\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-](?:\d\d){1,2}|
  \d\d?[./][\d./]{0,8} ?- ?\d\d?[./][\d./]{1,8}|\d{1,5} ?- ?\d{1,3}00|[1-9]\d{0,2}(?: ?\d{3})*\.\d\d|
  [1-9]\d{0,2}(?:[ .]\d{3})*[ .]\d00|[1-9]\d{6})$`;
const ICON = /[☎📞📱📠✉📧📍🌐<>]/gu;
const POSTCODE = /\b\d{4,5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b/;
/** American and British postcodes can be recognised even where no street comes before them. */
const SURE_POSTCODE = /, ?[A-Z]{2} +\d{5}\b|\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b/;

const wordsOf = (text: string) => tokenize(text.slice(0, MAX_LINE)).filter(({ word }) => /^\p{L}/u.test(word));
const withoutPhones = (text: string) => text.replace(PHONE, (phone) => (NOT_A_PHONE.test(phone) ? phone : ' '));
const isNumber = ({ word }: Token) => /\d/.test(word);
const isAnswer = (tokens: Token[]) => consistsOf(['yes', 'no', 'approve', 'acknowledge', 'reject'], tokens);

/** The words by which a sender signs: their names, short forms of the first, and their initials. */
export function namesOf({ name, address }: Sender): string[] {
  const mailbox = wordsOf(address?.split(/[@+]/)[0] ?? '');
  // A mailbox of one word is as likely to be "approved@" as a name.
  const fullNames = [wordsOf(name?.split(',').reverse().join(' ') ?? ''), mailbox.length > 1 ? mailbox : []];
  const names = fullNames.flatMap((tokens) => {
    const words = tokens.map(({ word }) => word);
    const [first = '', initials] = [words[0], words.map((word) => word[0]!)];
    const shortForms = [3, 4, 5].map((length) => first.slice(0, length));
    const derived = [...shortForms, ...initials, initials.join(''), `${initials[0] ?? ''}${initials.at(-1) ?? ''}`];
    // Initials may spell a word that matters.
    return [...words, ...derived.filter((word) => word && !warningIn(tokenize(word)))];
  });
  return [...new Set(names)].filter((word) => !consistsOf(['no', 'reject'], tokenize(word)));
}

let countries: Set<string> | undefined;

function isCountry(text: string): boolean {
  if (!countries) {
    const letters = Array.from({ length: 26 }, (_, index) => String.fromCharCode(65 + index));
    const codes = letters.flatMap((first) => letters.map((second) => first + second));
    const namers = ['en', 'de', 'fr', 'es', 'nl', 'it', 'pt'].map(
      (language) => new Intl.DisplayNames(language, { type: 'region', fallback: 'none' }),
    );
    countries = new Set([
      'UK',
      'USA',
      'England',
      ...namers.flatMap((namer) => codes.flatMap((code) => namer.of(code) ?? [])),
    ]);
  }
  return countries.has(text.trim().replace(/^The /, ''));
}

/** A job title or a department. After "of", one word may be any name, as in "Head of Widgets". */
function isJob(tokens: Token[]): boolean {
  const isField = (token: Token) => tokens[tokens.indexOf(token) - 1]?.word === 'of' && isProperNoun(token);
  const opens = longest('job', tokens, 0) > 0 || longest('field', tokens, 0) > 0;
  return opens && occurs('job', tokens) && consistsOf(['job', 'field', 'joiner', 'company'], tokens, isField);
}

function isContact(text: string): boolean {
  const rest = withoutPhones(text.replace(LINK, ' '));
  const labels = runTogether(tokenize(rest));
  if (rest === text)
    return labels.every(({ word }) => /^(?:linkedin|twitter|website)$/.test(word)) && consistsOf(['contact'], labels);
  return labels.length === 0 || consistsOf(['contact'], labels);
}

/** Up to `most` words that could be any name, and perhaps some that say what the organisation does. */
function isShortName(tokens: Token[], most: number): boolean {
  const isName = (token: Token) => tokens.indexOf(token) < most && isProperNoun(token);
  return isName(tokens[0]!) && consistsOf(['job', 'field', 'company'], tokens, isName);
}

/** The parts of a line such as "Buyer | Acme, Inc. | 555 0100". */
function partsOf(line: string): { part: string; tokens: Token[] }[] {
  const parts: string[] = [];
  for (const part of line.slice(0, MAX_LINE).replace(ICON, ' ').split(SEPARATOR)) {
    parts.push(consistsOf(['company'], runTogether(tokenize(part))) ? `${parts.pop() ?? ''} ${part}` : part);
  }
  return parts.map((part) => ({ part, tokens: runTogether(tokenize(part)) })).filter(({ tokens }) => tokens.length > 0);
}

const isContactOrAddress = ({ part, tokens }: { part: string; tokens: Token[] }) =>
  isContact(part) || occurs('address', tokens);

/** Recognises the lines of one sender's signature and notices. It is given them in order. */
export class SignatureMatcher {
  readonly names: string[];
  /** The words in the name of the sender's organisation, as far as their domain and their signature show it. */
  readonly #organisation: Set<string>;
  /** The part of their address before the @, which may be "dlee" for Dana Lee. */
  readonly #mailbox: string;
  #previous: 'street' | 'job' | null = null;
  /** Right under a bare name, a country may be a remark. */
  #hasDetails = false;

  constructor(sender: Sender) {
    this.names = namesOf(sender);
    this.#mailbox = sender.address?.split('@')[0] ?? '';
    const labels = sender.address?.split('@')[1]?.split('.').slice(0, -1) ?? [];
    this.#organisation = new Set(wordsOf(labels.join(' ')).map(({ word }) => word));
  }

  /** What follows the sender's name in a line, or null if it does not open with that. After a sign-off, a name `isExpected`. */
  besideName(text: string, isExpected: boolean): string | null {
    if (text.length > MAX_LINE) return null;
    const [signed = '', ...beside] = text.replace(TITLES, '').split(SEPARATOR);
    const all = tokenize(withoutPhones(signed));
    // A qualification may follow with no comma, as in "Dana Lee MBA".
    const tokens =
      all.length > 2 && isJob(all.slice(-1)) && !this.names.includes(all.at(-1)!.word) ? all.slice(0, -1) : all;
    const isOwn = ({ word }: Token) => this.names.includes(word) || this.#isInitials(word);
    const [first, last] = [tokens[0], tokens.at(-1)];
    if (!first || !last || tokens.length > 5) return null;
    const mayOpen = isOwn(first) || ((isExpected || tokens.length > 1) && isGivenName(first));
    const hasNoKnownName = this.names.length === 0;
    const isName =
      tokens.length === 1
        ? mayOpen ||
          (isExpected && (hasNoKnownName ? first.word.length === 2 : this.#isNickname(first)) && !warningIn(tokens))
        : mayOpen &&
          (isOwn(last) || (hasNoKnownName && [first, last].some(({ word }) => this.#mailbox.includes(word)))) &&
          tokens.every((token) => isOwn(token) || isProperNoun(token) || longest('joiner', [token], 0) > 0);
    return isName && !isAnswer(tokens) ? beside.join(',') : null;
  }

  /** Whether a line has only a title, an organisation, an address, and ways to reach the sender. */
  isDetail(text: string, nextLine = ''): boolean {
    if (text.length > MAX_LINE) return false;
    if (/^\[.*\]$/.test(text) && consistsOf(['picture'], runTogether(tokenize(text)))) return true;
    const parts = partsOf(text);
    const hasStreet = parts.some(({ tokens }) => occurs('address', tokens));
    const hasPlace = hasStreet || SURE_POSTCODE.test(text) || (this.#previous === 'street' && POSTCODE.test(text));
    const isState = ({ raw }: Token) => SURE_POSTCODE.test(text) && /^[A-Z]{2}$/.test(raw);
    const isPlace = (tokens: Token[]) =>
      hasPlace &&
      consistsOf(['address', 'joiner'], tokens, (token) => isNumber(token) || isProperNoun(token) || isState(token));
    // An organisation with no "Ltd" is known by where it stands: beside a title, or between one and a way to get in touch.
    const isEmployer = (index: number) =>
      index > 0
        ? [parts[index - 1], parts[index + 1]].some((part) => part && isJob(part.tokens)) &&
          isShortName(parts[index]!.tokens, 1)
        : this.#previous === 'job' &&
          [...parts.slice(1), ...partsOf(nextLine)].some(isContactOrAddress) &&
          isShortName(parts[0]!.tokens, 2);
    const isDetail = parts.every(
      ({ part, tokens }, index) =>
        isJob(tokens) ||
        isContact(part) ||
        this.#isOrganisation(tokens) ||
        isPlace(tokens) ||
        isEmployer(index) ||
        ((this.#hasDetails || index > 0) && tokens.length <= 3 && isCountry(part)),
    );
    this.#hasDetails ||= isDetail && parts.length > 0;
    this.#previous = !isDetail ? null : hasStreet ? 'street' : parts.some(({ tokens }) => isJob(tokens)) ? 'job' : null;
    return isDetail;
  }

  /** Whether each sentence is one of a legal notice or a gateway's banner. Less proof is needed right after another. */
  isNotice(text: string, followsNotice: boolean): boolean {
    const sentences = text.split(/(?<!\b(?:Ltd|Inc|Corp|Co|[Nn]o|St|Nr))[.!] +(?=\P{Ll})/u);
    return sentences.every((sentence, index) => {
      if (sentence.length > MAX_SENTENCE) return false;
      const tokens = runTogether(tokenize(sentence.replace(/[<>|=#]/g, ' ')));
      // One word such as "Copyright" opens an entry in a register only if a number or a colon follows.
      const fewestWords = /[\d:]/.test(sentence) ? 1 : 2;
      if (tokens.slice(0, MAX_COMPANY_WORDS).some((_, at) => longest('register', tokens, at) >= fewestWords)) {
        const isEntry = (token: Token) =>
          isNumber(token) || isProperNoun(token) || /^(?:no|in|is|limited|@)$/.test(token.word);
        if (consistsOf(['register', 'company', 'address', 'joiner'], tokens, isEntry)) return true;
      }
      if (consistsOf(['noticeHeading'], tokens)) return true;
      const isNamed = (token: Token) => {
        const at = tokens.indexOf(token);
        const isCompany = (offset: number) => longest('company', tokens, at + offset) > 0;
        return this.#organisation.has(token.word) || isCompany(0) || (isProperNoun(token) && [1, 2].some(isCompany));
      };
      // With the small words of all languages together, almost anything could be said.
      return BY_LANGUAGE.some(
        (language) =>
          (language.longest('noticeOpens', tokens, 0) > 0 ||
            ((followsNotice || index > 0) && language.longest('noticeGoesOn', tokens, 0) > 0)) &&
          language.occurs('notice', tokens) &&
          language.consistsOf(NOTICE_LISTS, tokens, (token) => token.word === '@' || isNamed(token)),
      );
    });
  }

  /** Whether a word is the sender's initials, with a middle one that the From header does not give. */
  #isInitials(word: string): boolean {
    return word.length === 3 && this.names.includes(word[0]! + word[2]!) && !warningIn(tokenize(word));
  }

  #isNickname(token: Token): boolean {
    const [{ word }, firstName] = [token, this.names[0]!];
    const isDiminutive = /^.{3,6}(?:ie|[yio])$/.test(word) && word.startsWith(firstName.slice(0, 3));
    return isProperNoun(token) && (isDiminutive || firstName.startsWith(word));
  }

  /** A name that ends in a word such as "Ltd", or that the sender's domain has. */
  #isOrganisation(tokens: Token[]): boolean {
    const words = tokens.map(({ word }) => word);
    if (this.#organisation.has(words.join(''))) return true;
    const isKnown = ({ word }: Token, at = 1) => this.#organisation.has(word) || (at > 0 && word === 'limited');
    if (isKnown(tokens[0]!, 0) && consistsOf(['job', 'field', 'company'], tokens, isKnown)) return true;
    const end = tokens.findIndex(
      (_, at) => consistsOf(['company', 'joiner'], tokens.slice(at)) && longest('company', tokens, at) > 0,
    );
    const name = tokens.slice(0, end);
    if (
      end < 0 ||
      end > 4 ||
      !name.every((token) => isProperNoun(token) || consistsOf(['job', 'field', 'joiner'], [token]))
    )
      return false;
    for (const { word } of name.filter(isProperNoun)) this.#organisation.add(word);
    return true;
  }
}
