import { legible } from '../../../src/runtime/characters.ts';

/**
 * Joiners and variation selectors are normal in emoji and some scripts, but suspect next to Latin letters or digits.
 */
const INVISIBLE =
  /(?!\p{Join_Control}|\ufe0e|\ufe0f)\p{Default_Ignorable_Code_Point}|(?<=^|[ -~])\p{Default_Ignorable_Code_Point}(?!\u20e3)/gu;

/** Spells out characters that are invisible or that reorder text, as in `[U+202E]`. */
export const revealInvisible = (text: string): string =>
  legible(text).replace(INVISIBLE, (one) => `[U+${one.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`);

export const subjectOf = ({ subject }: { subject: string }): string =>
  revealInvisible(subject).trim() || '(no subject)';

/** Shows untrusted text, isolated so that its direction cannot affect the text around it. */
export const PlainText = ({ children }: { children: string }) => (
  <bdi className="prose">{revealInvisible(children)}</bdi>
);
