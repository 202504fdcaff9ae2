import { REPLY_MARKER } from '../model/letter.ts';
import type { Line } from './lines.ts';
import { regex } from './phrases.ts';
import { anyOf } from './vocabulary.ts';

/** What a client writes between the person's words and a quote. */
export interface QuoteHeader {
  /** `forward` stands for any header whose quote is sure to run to the end, unmarked. */
  kind: 'attribution' | 'title' | 'fields' | 'forward';
  /** How many lines it takes. */
  length: number;
  /** What comes before it on its first line. */
  before: string;
}

/** A pattern for a sentence of ours, however a client has wrapped and marked it. */
export const wrapped = (sentence: string) => regex`${(sentence.match(/\w+/g) ?? []).join(String.raw`[\s>|*_]{0,8}`)}`;

const MAX_HEADER_LINE = 400;
/** The edges of a word. `\b` knows no accented letters, and Chinese and Japanese have no edges. */
const [START, END] = ['(?<![a-zß-ÿа-я])', '(?![a-zß-ÿа-я])'];
const ADDRESS = /[\w.+=-]@[\w-]{1,63}\.\w/;
/** Capitalised words, and the particles that a name may have. */
const NAME = /^\W*\p{Lu}\S*(?: +(?:\P{Ll}\S*|v[ao]n|de[lnr]?|d[aiou]|l[ae]|of|and|via))* *$/u;
const TIME = String.raw`\d[:.h]\d\d(?!\d)`;
const DATE = String.raw`(?:(?:19|20)\d\d(?!\d)|\d[./-]\d\d?[./-]\d\d)`;
const HAS_TIME = regex`${TIME}`;
const HAS_DATE = regex`${DATE}`;

const MARKER = wrapped(REPLY_MARKER);
const TITLE = regex`[-‐—_=]{2,40} ?${anyOf('original')} ?[-‐—_=]{2}|^${anyOf('original')}:?$`;
const ANY_TITLE = /^-{5,} ?[^-]{1,30}-{5,}$/;
const FORWARD = regex`[-—_=]{2,40} ?${anyOf('forwarded')}(?: .{1,120}?)? ?[-—_=]{2}|^${anyOf('forwarded')} ?:?$`;
/** Matches the header that GroupWise writes, and that of a collapsed section in Notes. */
const STAMP = regex`^>>> .{5,200} >>>$|^.{1,120} ---\d[\d./-]{5,9} \d[\d:]{3,7}(?: [ap]m)?---`;

const FIELD = String.raw`[*\s]{0,3}[:：]`;
const FROM = regex`^[*|\s]{0,3}${anyOf('from')}${FIELD}(?![*\s]{0,9}\d)`;
const DATE_OR_SUBJECT = regex`^[*|\s]{0,3}${anyOf('dateOrSubject')}${FIELD}`;
const TO = regex`^[*|\s]{0,3}${anyOf('to')}(?:${FIELD}|\s{2}|$)`;
const RUN_TOGETHER = regex`${START}${anyOf('from')}${FIELD}.{3,200}?${anyOf('dateOrSubject')}${FIELD}`;
const ANY_FIELD = /^\*?[\p{L}\p{M}][\p{L}\p{M} -]{0,24}\*?[:：]/u;

const WROTE = regex`${START}${anyOf('wrote')}${END}`;
const QUOTING = regex`^${anyOf('quoting')} .{1,200}:$`;
/** "On Mon, 4 Jan", "Mon 4 Jan" or "2027-01-04": the date comes first in most attributions. */
const DATED = regex`^[-\s]{0,9}(?:${anyOf('on')},? ?)?(?:[^\s\d]{1,12}\.?,? ){0,2}\d`;
const OPENER = regex`${anyOf('on')} (?:[^\s\d]{2,12},? ){0,2}\d`;
const RUN_IN_OPENER = new RegExp(OPENER.source, 'gi');

/** The quote header that starts on the line at `index`, if one does. */
export function quoteHeaderAt(lines: readonly Line[], index: number): QuoteHeader | null {
  const line = lines[index];
  if (!line?.text) return line?.header ? { kind: 'attribution', length: 1, before: '' } : null;
  const following = lines.slice(index + 1, index + 12);
  const found = [
    markerIn(line, following),
    matchIn(line, FORWARD, 'forward') ?? matchIn(line, STAMP, 'forward'),
    matchIn(line, TITLE, 'title'),
    // In a language that is not known, a title shows by the block of fields right under it.
    following[0] && ANY_TITLE.test(line.text) && fieldsIn(following[0], following.slice(1))
      ? matchIn(line, ANY_TITLE, 'title')
      : null,
    fieldsIn(line, following),
    attributionIn(line, following),
  ].filter((header) => header !== null);

  const [first] = found.sort((one, other) => one.before.length - other.before.length);
  if (!first) return line.header ? { kind: 'attribution', length: 1, before: '' } : null;
  // Where a client has run the header and the quote into one line, nothing marks the end of the quote.
  return found.some(({ kind }) => kind === 'forward') ? { ...first, kind: 'forward' } : first;
}

function matchIn({ text }: Line, pattern: RegExp, kind: QuoteHeader['kind']): QuoteHeader | null {
  const match = pattern.exec(text);
  return match && { kind, length: 1, before: text.slice(0, match.index) };
}

function markerIn(line: Line, following: readonly Line[]): QuoteHeader | null {
  const next = following.slice(0, 8).map(({ text }) => text.slice(0, REPLY_MARKER.length));
  const match = MARKER.exec([line.text, ...next].join(' '));
  if (!match || match.index >= line.text.length) return null;
  return { kind: 'forward', length: 1, before: line.text.slice(0, match.index) };
}

/** "From: … Sent: … Subject: …", in known words or by its shape. */
function fieldsIn(line: Line, following: readonly Line[]): QuoteHeader | null {
  const block = [line, ...following.filter(({ text }) => text)]
    .slice(0, 6)
    .map(({ text }) => text.slice(0, MAX_HEADER_LINE));
  const [first = '', second = ''] = block;
  const has = (field: RegExp) => block.some((text) => field.test(text));
  const end = block.findIndex((text) => !ANY_FIELD.test(text));
  const fields = end < 0 ? block : block.slice(0, end);

  const isKnown = FROM.test(first)
    ? has(DATE_OR_SUBJECT) || ADDRESS.test(first)
    : (DATE_OR_SUBJECT.test(first) || TO.test(first)) && fields.some((text) => FROM.test(text)) && fields.length > 2;
  const isShaped = fields.length >= 3 && ADDRESS.test(first) && fields.some(isDateAndTime);
  // Old versions of Notes give the sender and the date with no labels.
  const isNotes =
    (NAME.test(first) || ADDRESS.test(first)) && /^[\d./-]{6,10} [\d:]{4,8}(?: [AP]M)?/.test(second) && has(TO);
  if (isNotes) return { kind: 'forward', length: 1, before: '' };
  if (isKnown || isShaped) {
    const length = following.findIndex(({ text, quoted }) => quoted || !ANY_FIELD.test(text));
    return { kind: 'fields', length: 1 + Math.max(0, length), before: '' };
  }
  const runTogether = matchIn(line, RUN_TOGETHER, 'forward');
  return runTogether && ADDRESS.test(line.text) ? runTogether : null;
}

const isDateAndTime = (text: string) => HAS_DATE.test(text) && HAS_TIME.test(text);

/** "On Monday, Ann wrote:", which may be wrapped, or run into the words before and the quote after. */
function attributionIn(line: Line, following: readonly Line[]): QuoteHeader | null {
  let text = line.text;
  if (text.length <= MAX_HEADER_LINE && isAttribution(text)) {
    // People type "Dana wrote:" too. With no date or address in it, it heads a quote only if a marked one follows.
    const isMarked = following.find((next) => next.text || next.quoted)?.quoted;
    if (!isMarked && !/[\d@]/.test(text) && !markerIn(following.find((next) => next.text) ?? line, [])) return null;
    return { kind: 'attribution', length: 1, before: wordsBefore(text) };
  }
  const opener = runInOpener(text);
  if (opener !== undefined && /[:：] ?\S/.test(text.slice(opener).split(WROTE)[1]?.slice(0, 120) ?? '')) {
    return { kind: 'forward', length: 1, before: text.slice(0, opener) };
  }

  if (text.length > 120 || !(isDateAndTime(text) || ADDRESS.test(text))) return null;
  for (const [index, next] of following.slice(0, 2).entries()) {
    if (!next.text || next.quoted || next.text.length > 120 || (DATED.test(next.text) && HAS_DATE.test(next.text)))
      break;
    text += ` ${next.text}`;
    if (isAttribution(text)) return { kind: 'attribution', length: index + 2, before: wordsBefore(text, line.text) };
  }
  return null;
}

function isAttribution(text: string): boolean {
  const endsInColon = /[:：][\s*-]{0,9}$/.test(text);
  const signs = [WROTE.test(text), ADDRESS.test(text), isDateAndTime(text)].filter(Boolean).length;
  if (!endsInColon) return signs === 3 || (signs === 2 && /^-{2}|>$/.test(text) && DATED.test(text));
  return signs >= 2 || WROTE.test(text) || QUOTING.test(text);
}

/** Where "On 4 Jan 2027 at 09:12" starts in a line. */
function runInOpener(text: string): number | undefined {
  for (const { index, 0: opener } of text.matchAll(RUN_IN_OPENER)) {
    const isCapitalised = opener[0] !== opener[0]?.toLowerCase();
    const date = text.slice(index, index + 60);
    // A later opener within the same date would be the true one: "On 5 Jan at the latest On Mon, 4 Jan".
    if (isCapitalised && isDateAndTime(date) && !/\d.* (?:On|Am|Le|El|Op|Il|Em) /.test(date.split(HAS_TIME)[0] ?? ''))
      return index;
  }
  return undefined;
}

/** The person's own words at the start of an attribution: all of its first line, unless that is a date or a name. */
function wordsBefore(text: string, firstLine = text): string {
  const opener = runInOpener(text);
  if (opener !== undefined) return firstLine.slice(0, opener);
  const [lead = ''] = text.split(WROTE)[0]?.split(/[<([]|\S{1,64}@|\d/) ?? [];
  const isDated = DATED.test(text) && (HAS_DATE.test(text) || HAS_TIME.test(text));
  const isByDay = NAME.test(/^On \S+,(.*)/.exec(lead)?.[1] ?? '');
  const isName = !/\p{Ll}/u.test(lead) || NAME.test(lead) || !lead.trim().includes(' ');
  return isDated || isName || isByDay || QUOTING.test(text) ? '' : firstLine;
}
