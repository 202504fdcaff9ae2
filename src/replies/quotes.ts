import { REPLY_MARKER, REQUEST_END } from '../model/letter.ts';
import { COMPARISON, withoutInvisibles, type Line } from './lines.ts';
import { quoteHeaderAt, wrapped, type QuoteHeader } from './quote-header.ts';

/** A run of lines outside the quotes. */
export interface Passage {
  /**
   * `between` and `below` are the person's only if the marks of the quote above can be trusted. `wrapped` looks like the
   * end of a quoted line that was wrapped without its mark. `unsure` may be the person's or the quote's.
   */
  place: 'above' | 'between' | 'below' | 'wrapped' | 'unsure';
  lines: Line[];
}

export interface Layout {
  passages: Passage[];
  /** A quote that has no marks, and so runs to the end. */
  unmarkedQuote: Line[];
}

/** No client wraps narrower than this. */
const NARROWEST_WRAP = 60;
/** Our own lines are shorter than this even when quoted, so a remark under one does not pass for its end. */
const USUAL_WRAP = 72;
const MAX_WRAPPED_WORDS = 5;
/** A marked quote that starts later than this, in lines, is taken to be inside one that has no marks. */
const MAX_INSERTED = 4;

/** Tells the lines that the sender wrote from those that they quote. */
export function layoutOf(lines: readonly Line[]): Layout {
  const passages: Passage[] = [];
  let place: Passage['place'] = 'above';
  let run: Line[] = [];
  let quoteAbove: Line | undefined;
  let index = 0;
  const requestStart = startOfRequest(lines);

  const endRun = (quoteFollows: boolean) => {
    const isBetween = quoteFollows && place === 'below';
    passages.push(...passagesOf(run, isBetween ? 'between' : place, quoteAbove, quoteFollows));
    run = [];
  };

  for (let line = lines[0]; line; line = lines[index]) {
    const header = line.quoted ? null : quoteHeaderAt(lines, index);
    if (!line.quoted && !header) {
      run.push(line);
      index++;
      continue;
    }
    // What comes before the quoted request may only look like a quote, as "As I wrote:" and a list with ">" do.
    if (index < requestStart) {
      endRun(true);
      passages.push({ place: 'unsure', lines: lines.slice(index, requestStart) });
      index = requestStart;
      continue;
    }
    if (header && /[\p{L}\p{N}]/u.test(header.before)) run.push({ ...line, text: header.before.trim() });
    endRun(true);

    const { start, kinds } = skipHeaders(lines, index, header);
    // The cursor may have been between "On Monday, Ann wrote:" and the quote.
    const isAttribution = kinds.size === 1 && kinds.has('attribution');
    if (
      isAttribution &&
      !lines[start]?.quoted &&
      lines.slice(start, start + MAX_INSERTED).some(({ quoted }) => quoted)
    ) {
      [index, place] = [start, 'unsure'];
      continue;
    }
    if (kinds.has('forward') || !lines[start]?.quoted) return { passages, unmarkedQuote: lines.slice(index) };
    for (index = start; lines[index]?.quoted;) index++;

    const quote = lines.slice(start, index).filter(({ text }) => /[^>\s]/.test(text));
    const [only] = quote.length === 1 ? quote : [];
    // If only our first line is marked, either the client marks no more than that, or the person typed right under it.
    if (only && withoutInvisibles(only.text).includes(REPLY_MARKER)) {
      const unmarked = lines.slice(index).filter(({ quoted }) => !quoted);
      if (belowRequest(unmarked)) return { passages, unmarkedQuote: lines.slice(start) };
      place = 'unsure';
    }
    // "> 500 needs a second signature" is no quote.
    if (only && !header && COMPARISON.test(only.text)) passages.push({ place: 'unsure', lines: [only] });

    quoteAbove = lines[index - 1];
    // Clients that quote under a block of fields seldom mark the quote, so its marks may be the quoted author's.
    place = place === 'unsure' || kinds.has('fields') ? 'unsure' : 'below';
  }
  endRun(false);
  return { passages, unmarkedQuote: [] };
}

/** Where the last header or marked quote begins that comes before the first line of our request, or else 0. */
function startOfRequest(lines: readonly Line[]): number {
  const text = textOf(lines);
  const marker = text.slice(0, Math.max(0, text.search(FIRST_LINE))).split('\n').length - 1;
  const end = lines[marker]?.quoted ? marker + 1 : marker;
  let start = 0;
  let previous: 'words' | 'header' | 'quote' = 'words';
  for (let index = 0; index < end;) {
    const line = lines[index]!;
    const header = line.quoted ? null : quoteHeaderAt(lines, index);
    if (header ? previous !== 'header' : line.quoted && previous === 'words') start = index;
    if (header) previous = 'header';
    else if (line.quoted) previous = 'quote';
    else if (line.text) previous = 'words';
    index += header?.length ?? 1;
  }
  return start;
}

/** Where the quote starts, after all the headers and blank lines from `index` on. */
function skipHeaders(lines: readonly Line[], index: number, first: QuoteHeader | null) {
  const kinds = new Set<QuoteHeader['kind']>();
  let start = index;
  for (let header = first; header && !kinds.has('forward');) {
    kinds.add(header.kind);
    start += header.length;
    while (lines[start]?.text === '' && !lines[start]?.quoted) start++;
    header = lines[start]?.quoted ? null : quoteHeaderAt(lines, start);
  }
  return { start, kinds };
}

/** Sets apart the lines that touch the quote above, where they may have been wrapped out of it. */
function passagesOf(lines: Line[], place: Passage['place'], above: Line | undefined, quoteFollows: boolean): Passage[] {
  const [first] = lines;
  if (!first?.text || !above?.text.startsWith('>')) return [{ place, lines }];

  const blank = lines.findIndex(({ text }) => !text);
  const touching = blank < 0 ? lines : lines.slice(0, blank);
  const words = touching.flatMap(({ text }) => text.split(' '));
  const width = above.text.length + 1 + (words[0]?.length ?? 0);
  const isBetweenQuotedLines = blank < 0 && quoteFollows;
  if (width < NARROWEST_WRAP && !isBetweenQuotedLines) return [{ place, lines }];
  const goesOn = width >= USUAL_WRAP && !/[.!?]$/.test(above.text) && /^[\p{Ll}\d]|^\S{40}/u.test(first.text);
  const isWrapped = isBetweenQuotedLines && goesOn && words.length <= MAX_WRAPPED_WORDS;
  return [
    { place: isWrapped ? 'wrapped' : 'unsure', lines: touching },
    { place, lines: lines.slice(touching.length) },
  ];
}

const FIRST_LINE = wrapped(REPLY_MARKER);
const LAST_LINE = new RegExp(`${wrapped(REQUEST_END).source}[.|*_ ]*`, 'gi');

const textOf = (lines: readonly Line[]) => lines.map(({ text }) => text).join('\n');

export const quotesRequest = (quote: readonly Line[]) => FIRST_LINE.test(textOf(quote));

/**
 * What stands below our request in a quote without marks, or null if its last line is not there. A submitter can write
 * that line too, but only above the true one, so the last one counts.
 */
export function belowRequest(quote: readonly Line[]): Line[] | null {
  const text = textOf(quote);
  const last = [...text.matchAll(LAST_LINE)].at(-1);
  if (!last) return null;
  const [restOfLine = '', ...later] = text.slice(last.index + last[0].length).split('\n');
  const lines = [{ text: restOfLine, quoted: false }, ...quote.slice(quote.length - later.length)];
  return lines.filter(({ quoted }) => !quoted);
}
