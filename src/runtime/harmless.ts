/** What a terminal obeys, and what breaks a line or turns its direction round. */
const CONTROLS = /[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** Line breaks are escaped too, so that nobody's text can pass for a line of ours. */
export const harmless = (line: string): string => line.replace(CONTROLS, escaped);
