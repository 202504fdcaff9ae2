import { MAX_OWN_WORDS } from '../model/message.ts';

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
const MAX_CHARACTERS = 10 * MAX_OWN_WORDS;
const KEPT_QUOTE_LINES = 8;
const KEPT_QUOTE_WIDTH = 200;
const INVISIBLE = /[\p{Cf}\u{34f}\u{115f}\u{1160}\u{3164}\u{fffc}\u{ffa0}]/gu;
/** Plain text can be struck out by combining strokes or Markdown's tildes, and reversed by the right-to-left override. */
const STRUCK = /[\u0335-\u0338\u202e]|~~\p{L}|\p{L}~~/u;
/** GroupWise heads an unmarked quote with ">>> Name date >>>". */
const QUOTE_MARK = /^>(?!>> .{5,200} >>>$)/;

export const COMPARISON = /^>=? ?[\d€$£]/;

export const withoutInvisibles = (text: string) => text.replace(INVISIBLE, '');

/** Gathers the lines of a body, and keeps of a long quote or a run of blank lines only what later steps look at. */
export class LineCollector {
  readonly lines: Line[] = [];
  /** It holds more than any reply that a person wrote, and the rest was left out. */
  overflowed = false;

  #characters = 0;
  #quotedInARow = 0;

  add(line: Line): void {
    if (this.overflowed) return;
    const source = line.text.trim();
    const isBlank = !source && !line.hidden && !line.struck && !line.header;
    const last = this.lines.at(-1);
    if (isBlank && last?.text === '' && last.quoted === line.quoted) return;

    if (line.quoted || this.#isMarked(source)) {
      if (++this.#quotedInARow > KEPT_QUOTE_LINES) this.lines.pop();
      this.lines.push({ text: source.slice(0, KEPT_QUOTE_WIDTH), quoted: true });
    } else {
      this.#addUnquoted(line, source);
    }
    this.overflowed ||= this.lines.length >= MAX_LINES || this.#characters > MAX_CHARACTERS;
  }

  /** A message that opens with "> 500" gives a choice, not a quote. */
  #isMarked(text: string): boolean {
    return QUOTE_MARK.test(text) && !(this.lines.length === 0 && COMPARISON.test(text));
  }

  #addUnquoted(line: Line, source: string): void {
    const kept = source.slice(0, MAX_OWN_WORDS + 1);
    // Line ends other than LF become spaces, since a client that quotes puts no ">" after them.
    const text = withoutInvisibles(kept)
      .replace(/[\s\p{Cc}]/gu, ' ')
      .trim();
    this.lines.push({
      ...line,
      text,
      quoted: this.#isMarked(text),
      struck: line.struck === true || STRUCK.test(kept),
    });
    this.#quotedInARow = 0;
    this.#characters += kept.length;
    this.overflowed = source.length > kept.length;
  }
}

export function collectLines(text: string): LineCollector {
  const collector = new LineCollector();
  for (let start = 0; start <= text.length && !collector.overflowed;) {
    const found = text.indexOf('\n', start);
    const end = found < 0 ? text.length : found;
    collector.add({ text: text.slice(start, end), quoted: false });
    start = end + 1;
  }
  return collector;
}

const ARMOUR_HEADER = /^(?:Hash|Version|Comment|Charset): /;
const ARMOUR_DATA = /^(?:[\w+/=]{20,}|[\w+/]*=[\w+/=]*|)$/;

/** The lines of a clear-signed message, without its armour and dash-escapes (RFC 9580, section 7). */
export function withoutPgpArmour(lines: readonly Line[]): Line[] {
  let place: 'outside' | 'header' | 'signed' | 'signature' = 'outside';
  return lines.flatMap((line, index) => {
    const { text } = line;
    const isLastOfSignature = lines
      .slice(index + 1, index + 3)
      .some((one) => one.text === '-----END PGP SIGNATURE-----');
    if (text === '-----BEGIN PGP SIGNED MESSAGE-----') place = 'header';
    else if (text === '-----BEGIN PGP SIGNATURE-----') place = 'signature';
    else if (text === '-----END PGP SIGNATURE-----') place = 'outside';
    else if (place === 'signature') {
      const isData = ARMOUR_DATA.test(text) || (isLastOfSignature && /^[\w+/]+$/.test(text));
      return isData || ARMOUR_HEADER.test(text) ? [] : [line];
    } else if (place === 'outside') return [line];
    else if (place === 'signed' || !ARMOUR_HEADER.test(text)) {
      place = 'signed';
      return [{ ...line, text: text.replace(/^- /, '') }];
    }
    return [];
  });
}
