import { legible } from '../../../src/runtime/characters.ts';

/** Joiners and variation selectors belong in emoji and in some scripts, but hide something beside Latin or digits. */
const INVISIBLE =
  /(?!\p{Join_Control}|\ufe0e|\ufe0f)\p{Default_Ignorable_Code_Point}|(?<=^|[ -~])\p{Default_Ignorable_Code_Point}(?!\u20e3)/gu;

/** What would change the order of a text, or not show at all, is spelled out: `[U+202E]`. */
export const undisguised = (text: string): string =>
  legible(text).replace(INVISIBLE, (one) => `[U+${one.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}]`);

export const subjectOf = ({ subject }: { subject: string }): string => undisguised(subject).trim() || '(no subject)';

/** What someone else wrote. Its direction cannot reach the text around it. */
export const PlainText = ({ children }: { children: string }) => <bdi className="prose">{undisguised(children)}</bdi>;
