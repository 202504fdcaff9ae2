import type { OwnWords } from '../model/message.ts';
import type { Ticket } from '../model/request.ts';
import { runTogether, tokenize } from './phrases.ts';
import { consistsOf } from './vocabulary.ts';

/** A tag with a number in it may be all that tells two requests apart, so it counts as part of the subject. */
const TAG = /\[[^[\]\d]{0,40}\]/g;
const PREFIXES = /^(?:\s*\p{L}{1,3}\s*:)+/u;

/** Some mail programs count the replies, as in "Re[2]:". */
const REPLY_COUNT = /(?<=\bre)(?:\[\d+\]|\(\d+\)|\^?\d+)(?=:)/g;

const SPACES = /[\s\p{C}]+/gu;
const WORDS = /[^\s\p{C}]+/gu;

const normalized = (subject: string) => subject.normalize('NFKC').toLowerCase().replace(REPLY_COUNT, '');

/** The text without `part`, or null if it is not there. Spaces are ignored, since mail programs fold subjects. */
function without(text: string, part: string): string | null {
  const wanted = part.replace(SPACES, '');
  const start = wanted ? text.replace(SPACES, '').indexOf(wanted) : -1;
  if (start < 0) return null;
  // Where each code unit that is left stands in the text. A pattern made from `part` would take 2 ms to compile.
  const places = [...text.matchAll(WORDS)].flatMap(({ 0: { length }, index }) =>
    Array.from({ length }, (_, n) => index + n),
  );
  return `${text.slice(0, places[start])} ${text.slice(places[start + wanted.length - 1]! + 1)}`;
}

/** What a subject adds to the request's, or null if it is another. "RE:" may replace "PO:", and tags come and go. */
function addedTo(wanted: string, given: string): string | null {
  if (given === wanted) return '';
  const core = wanted.replace(TAG, '').replace(PREFIXES, '');
  const untagged = without(given.replace(TAG, ''), core);
  if (untagged === null) return without(given, wanted);
  const prefixes = PREFIXES.exec(wanted.replace(TAG, ''))?.[0] ?? '';
  const tags = (given.match(TAG) ?? []).filter((tag) => !wanted.includes(tag));
  return [without(untagged, prefixes) ?? untagged, ...tags].join(' ');
}

/** With two numbers in the subject, naming one of them might approve only that. */
function referenceIn(subject: string): OwnWords['reference'] {
  const tokens = tokenize(subject);
  const at = tokens.findIndex(({ word }) => /\d/.test(word));
  const [noun, number, ...later] = tokens.slice(Math.max(at - 1, 0));
  const isOnlyOne = at > 0 && !later.some(({ word }) => /\d/.test(word));
  return isOnlyOne && noun && number && consistsOf(['document'], [noun]) ? [noun.word, number.word] : undefined;
}

/**
 * People also write into the subject, so one with unknown words is added to the reply's words as a line.
 * `isOther` says that it is not the request's subject at all, and so the reply may be about something else.
 */
export function readSubject(
  given: OwnWords,
  subject: string,
  ticket: Pick<Ticket, 'subject' | 'earlier'>,
): { words: OwnWords; isOther: boolean } {
  const words = { ...given, reference: referenceIn(ticket.subject) };
  const added = addedTo(normalized(ticket.subject), normalized(subject));
  if (added !== null) {
    const unknown = (words.gatewayTags ?? []).reduce((text, tag) => without(text, normalized(tag)) ?? text, added);
    const tokens = runTogether(tokenize(unknown.replace(/[{}<>=|]/g, ' ')));
    if (tokens.length === 0 || consistsOf(['subjectTag'], tokens)) return { words, isOther: false };
  }
  const line = `Subject: ${subject.replace(/\s+/g, ' ')}`.trim();
  // Whatever changed the subject of the first reply changes that of its confirmation in the same way.
  const wasShown = ticket.earlier?.text.split('\n').includes(line) ?? false;
  const withLine = (text: string) => `${line}\n\n${text}`.trim();
  const rest = wasShown ? words.rest : [...words.rest, line];
  return {
    words: { ...words, typed: withLine(words.typed), text: withLine(words.text), rest },
    isOther: added === null && !wasShown,
  };
}
