import { MAX_OWN_WORDS } from '../../../model/message.ts';

/** A line of a body as a person sees it. */
export interface Line {
  text: string;
  /** It is marked as quoted, by ">" or by markup. */
  quoted: boolean;
  /** Markup says that it comes before a quote. */
  header?: boolean;
  /** Markup says that it is part of a signature. */
  signature?: boolean;
  /** Some of it was struck out, or written to be shown backwards. */
  struck?: boolean;
  /** Text on this line that is not drawn. */
  hidden?: string;
}

const MAX_LINES = 5000;
const INVISIBLE = /[\p{Cf}\u{34f}\u{115f}\u{1160}\u{3164}\u{fffc}\u{ffa0}]/gu;
/** Combining strokes, Markdown's tildes, and the right-to-left override. */
const STRUCK = /[\u0335-\u0338\u202e]|~~\p{L}|\p{L}~~/u;
/** GroupWise heads an unmarked quote with ">>> Name date >>>". */
const QUOTE_MARK = /^>(?!>> .{5,200} >>>$)/;

export const withoutInvisibles = (text: string) => text.replace(INVISIBLE, '');

/** Gathers the lines of a body, and keeps of a long quote or a run of blank lines only what later steps look at. */
export class Page {
  readonly lines: Line[] = [];
  /** It has more lines than any reply that a person wrote, and the rest were left out. */
  overflowed = false;

  add(line: Line): void {
    if (this.overflowed) return;
    const source = line.text.trim();
    const last = this.lines.at(-1);
    if (!source && !line.hidden && !line.struck && !line.header && last?.text === '' && last.quoted === line.quoted)
      return;

    const kept = source.slice(0, MAX_OWN_WORDS + 1);
    // Line ends other than LF become spaces, since a client that quotes puts no ">" after them.
    const text = withoutInvisibles(kept)
      .replace(/[\s\p{Cc}]/gu, ' ')
      .trim();
    const quoted = line.quoted || QUOTE_MARK.test(text);
    if (!quoted && source.length > kept.length && text.length <= MAX_OWN_WORDS) this.overflowed = true;

    const inLongQuote = quoted && this.lines.length > 8 && this.lines.slice(-8).every((one) => one.quoted);
    if (inLongQuote) this.lines.pop();
    this.lines.push({ ...line, text, quoted, struck: line.struck === true || (!quoted && STRUCK.test(kept)) });
    if (this.lines.length >= MAX_LINES) this.overflowed = true;
  }
}

export function pageOfText(text: string): Page {
  const page = new Page();
  for (let start = 0; start <= text.length && !page.overflowed;) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    page.add({ text: text.slice(start, end), quoted: false });
    start = end + 1;
  }
  return page;
}
