import type { OwnWords, SignatureLines } from '../model/message.ts';
import { Gap, lettersOf, runTogether, type Token, tokenize } from './phrases.ts';
import { type Sender, SignatureMatcher } from './signature.ts';
import type { Typed } from './typed.ts';
import { consistsOf, isProperNoun, longest, warningIn } from './vocabulary.ts';

/** Lines that a site knows to be no part of a reply, beyond those that the word lists recognise. */
export interface KnownLines {
  /** The texts that its gateway adds. */
  footers?: readonly string[];
  /** What the sender's earlier confirmations showed. */
  remembered?: SignatureLines;
}

const RULE = /^[-_=*~—─–+#. ]{3,}$/;
const EXTERNAL_TAG = /^\[ ?ext(?:ern(?:al|e|o)?)?(?: e-?mail| sender)? ?\]:? */i;
/** A line of this length may have been wrapped. */
const FULL_LINE = 50;
const MAX_NOTICE_LINES = 25;
const MAX_SHORT_LINE = 200;
const MAX_GREETED = 4;
const MAX_TAG = 60;
/** No signature and footer are longer than this. Later lines are kept as the sender's words, which bounds the time. */
const MAX_CLASSIFIED_LINES = 300;

/** Where a greeting such as "Dear Mr. Okafor," ends in a line, or 0. */
function greetingEnd(line: string): number {
  const tokens = tokenize(line.slice(0, MAX_SHORT_LINE));
  const start = longest('greeting', tokens, 0);
  if (start === 0) return 0;
  const isTitle = (token: Token) => longest('everyone', [token], 0) > 0;
  const follows = (at: number) =>
    tokens[at]?.gap === Gap.space ||
    (tokens[at] &&
      at > start &&
      tokens[at - 1]!.word.length <= 3 &&
      isTitle(tokens[at - 1]!) &&
      line[tokens[at - 1]!.end] === '.');
  let end = start;
  while (follows(end)) end++;
  const names = tokens.slice(start, end).filter((token) => !isTitle(token));
  // One name may be in lower case: "hi priya".
  const isName = (token: Token) =>
    isProperNoun(names.length === 1 ? { ...token, raw: token.raw.toUpperCase() } : token);
  if (names.length > MAX_GREETED || !names.every(isName)) return 0;
  const { end: last } = tokens[end - 1]!;
  return last + /^[\s,:;!.，。–—-]*/.exec(line.slice(last))![0].length;
}

/** What follows the sign-off that a line opens with, or null if it opens with none. */
function afterSignOff(line: string): string | null {
  const tokens = line.length <= MAX_SHORT_LINE ? tokenize(line) : [];
  let end = 0;
  for (let length; (length = longest('signOff', tokens, end)) > 0;) end += length;
  if (end === 0) return null;
  return end === tokens.length ? '' : line.slice(tokens[end - 1]!.end).replace(/^[\s,.!]+/, '');
}

/** Classifies the lines of a message, one passage after another. A line that it does not recognise is kept as words. */
class LineClassifier {
  readonly text: string[] = [];
  readonly statement: string[] = [];
  readonly rest: string[] = [];
  readonly belowName: string[] = [];
  readonly signature: SignatureMatcher;
  greeting = '';

  readonly #footers: string[];
  readonly #remembered: Set<string>;
  #classified = 0;
  /** A signature has begun, so that nothing more can make a choice. */
  #hasSignatureBegun = false;
  #hasName = false;
  /** The signature began in this passage. After a quote, a line such as "Finance" may answer a question. */
  #isInSignature = false;
  #previous: 'words' | 'signOff' | 'signature' | 'notice' = 'words';

  constructor(sender: Sender, { footers = [], remembered }: KnownLines) {
    this.signature = new SignatureMatcher(sender);
    this.#footers = footers.flatMap((footer) => footer.split(/\n\s*\n/).map(lettersOf)).filter(Boolean);
    this.#remembered = new Set(remembered?.signature.map(lettersOf));
    for (const line of ['', ...(remembered?.conditions ?? [])]) this.#remembered.delete(lettersOf(line));
  }

  add({ place, text }: Typed['passages'][number]): void {
    const lines = text.split('\n');
    this.#previous = 'words';
    this.#isInSignature = false;
    for (let index = 0; index < lines.length;) {
      const length =
        lines[index] && this.#classified++ < MAX_CLASSIFIED_LINES ? this.#recognisedLength(lines, index) : 0;
      if (length === 0) this.#keep(lines[index]!, place);
      index += length || 1;
    }
    this.#keep('', place);
  }

  /** How many lines, from `index` on, are a sign-off, a signature, a footer or a banner. It is 0 for any other line. */
  #recognisedLength(lines: string[], index: number): number {
    const line = lines[index]!;
    // This line opens a signature (RFC 3676, section 4.3).
    if (line === '--') return this.#markSignature('signOff');
    if (RULE.test(line) || (this.#isInSignature && !lettersOf(line) && tokenize(line).length === 0)) return 1;
    if (line.length <= MAX_SHORT_LINE && consistsOf(['device'], runTogether(tokenize(line)))) return 1;

    const hasWords = this.text.length > 0;
    const nextLine = lines[index + 1] || (lines[index + 2] ?? '');
    const signed = afterSignOff(line);
    // "Thanks!" may as well open a message, and "Dana," may be whom it is for.
    if (signed === '' && (hasWords || this.signature.besideName(nextLine, false) === '')) {
      this.#previous = 'signOff';
      return 1;
    }
    const isAddressee = !hasWords && (/[,:–-]$/.test(line) || signed !== null);
    const beside = isAddressee ? null : this.signature.besideName(signed || line, this.#previous === 'signOff');
    const isNameLine = beside !== null && this.signature.isDetail(beside, nextLine);
    if (isNameLine || (beside !== null && hasWords))
      this.#hasName = this.#hasSignatureBegun = this.#isInSignature = true;
    if (isNameLine) return this.#markSignature('signature');
    if (
      (this.#isInSignature || (this.#hasSignatureBegun && this.#previous === 'signOff')) &&
      this.signature.isDetail(line, nextLine)
    ) {
      return this.#markSignature('signature');
    }
    if (this.#hasName && this.#remembered.has(lettersOf(line))) return this.#markSignature('signature');
    const length = this.#footerLength(lines, index) || this.#noticeLength(lines, index);
    if (length > 0) this.#previous = 'notice';
    return length;
  }

  #markSignature(kind: 'signOff' | 'signature'): number {
    [this.#previous, this.#hasSignatureBegun] = [kind, true];
    this.#isInSignature ||= kind === 'signature';
    return 1;
  }

  /** A footer may be wrapped in any way, but must fill its lines. */
  #footerLength(lines: string[], index: number): number {
    let [letters, candidates] = ['', this.#footers];
    for (let end = index; lines[end] && candidates.length > 0; end++) {
      letters += lettersOf(lines[end]!);
      candidates = letters ? candidates.filter((footer) => footer.startsWith(letters)) : [];
      if (candidates.includes(letters)) return end + 1 - index;
    }
    return 0;
  }

  #noticeLength(lines: string[], index: number): number {
    const isWrapped = (at: number) => lines[at]!.length >= FULL_LINE && !/[.!?\]*]$/.test(lines[at]!) && lines[at + 1];
    let end = index;
    while (isWrapped(end) && end - index < MAX_NOTICE_LINES) end++;
    const isNotice = (length: number) =>
      this.signature.isNotice(lines.slice(index, index + length).join(' '), this.#previous === 'notice');
    return [...new Set([end + 1 - index, 1])].find(isNotice) ?? 0;
  }

  #keep(whole: string, place: Typed['passages'][number]['place']): void {
    if (place === 'hidden') {
      if (warningIn(tokenize(whole))) this.rest.push(whole);
      return;
    }
    const line =
      this.text.length === 0 && place === 'above' && !this.#hasSignatureBegun ? this.#withoutGreeting(whole) : whole;
    if (!line && !this.text.at(-1)) return;
    this.text.push(line);
    if (line) this.#previous = 'words';
    // The end of a quoted line is not the sender's, but a short remark in lower case looks just the same.
    if (place === 'wrapped' && !warningIn(tokenize(line))) return;
    if (place !== 'unsure' && place !== 'wrapped' && !this.#hasSignatureBegun) this.statement.push(line);
    else if (line) this.rest.push(line);
    if (line && this.#hasName) this.belowName.push(line);
  }

  #withoutGreeting(whole: string): string {
    const line = whole.replace(EXTERNAL_TAG, '');
    const end = this.greeting ? 0 : greetingEnd(line);
    this.greeting ||= line.slice(0, end).trim();
    return line.slice(end);
  }
}

/** Separates the sender's own words from their greeting and signature, and from footers and banners. */
export function ownWords({ passages, hasQuote, doubt, flaw }: Typed, sender: Sender, known: KnownLines = {}): OwnWords {
  // Most mail replies to nothing, and has no passages.
  if (passages.length === 0) return { ...plainWords(''), doubt, flaw };
  const classifier = new LineClassifier(sender, known);
  for (const passage of passages) classifier.add(passage);
  const visible = passages.filter(({ place }) => place !== 'hidden');
  const typed = visible.map(({ text }) => text.trim()).join('\n\n');
  const text = classifier.text.join('\n').trim();
  // A button writes its choice on the first line and quotes nothing. That choice may look like a greeting or a name.
  const alone = text ? '' : classifier.greeting || (hasQuote ? '' : typed.split('\n', 1)[0]!);
  const { statement, rest, belowName, signature } = classifier;
  return {
    typed,
    text: text || alone,
    statement: statement.join('\n').trim() || alone,
    rest,
    belowName,
    names: signature.names,
    gatewayTags: known.footers?.filter(({ length }) => length <= MAX_TAG),
    doubt,
    flaw,
  };
}

/** The words of a text that is known to be the sender's own and nothing else. */
export function plainWords(text: string): OwnWords {
  return { typed: text, text, statement: text, rest: [], belowName: [], names: [], doubt: null };
}
