const LINE_BREAK = /\r\n|[\r\v\f\u0085\u2028\u2029]/g;
const DIRECTION_MARK = /[\u061c\u200e\u200f]/g;
const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;

/**
 * Text that reads in the order in which it is stored. Control characters, the bidirectional overrides among them
 * (UAX #9 §2), are spelled out. Direction marks are common in honest text and say nothing, so they are left out.
 */
export const legible = (text: string): string =>
  text
    .replace(LINE_BREAK, '\n')
    .replace(DIRECTION_MARK, '')
    .replace(CONTROL, (control) => `[U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}]`);

export const oneLine = (text: string): string => legible(text).replace(/\s+/g, ' ').trim();

export const capitalised = (text: string): string => text.replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());

/** The first `length` code units, or one fewer where that would split a surrogate pair. */
export const truncate = (text: string, length: number): string =>
  text.slice(0, (text.codePointAt(length - 1) ?? 0) > 0xffff ? length - 1 : length);

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };

export const escapeHtml = (text: string): string => text.replace(/[&<>"]/g, (sign) => ENTITIES[sign] ?? sign);

/** The characters that a terminal obeys, that break a line, or that reverse its direction. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Line breaks are escaped too, so that nobody's text can pass for a line of ours. */
export const escapeControls = (line: string): string => line.replace(CONTROLS, escaped);
