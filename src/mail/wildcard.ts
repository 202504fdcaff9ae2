import { normalAddress } from '../model/address.ts';
import { spellingsOf } from '../runtime/networks.ts';

/** The form in which patterns and texts are compared. A final sigma depends on what follows it, so it is undone. */
export const folded = (text: string): string =>
  text.normalize('NFC').toLowerCase().replaceAll('ς', 'σ').replace(/\s+/g, ' ').trim();

/** A pattern may have an international domain in either spelling, and one with a wildcard in it cannot be converted. */
export const foldedSpellings = (address: string): string[] => spellingsOf(normalAddress(address)).map(folded);

/** The runs between a pattern's stars, each as a regular expression that repeats nothing. */
function runsOf(pattern: string): string[] {
  const runs = [''];
  for (const [piece] of folded(pattern).matchAll(/\\[*?\\]|./gsu)) {
    const literal = () =>
      `\\u{${piece
        .replace(/^\\(?=.)/, '')
        .codePointAt(0)
        ?.toString(16)}}`;
    if (piece === '*') runs.push('');
    else runs[runs.length - 1] += piece === '?' ? '.' : literal();
  }
  return runs;
}

/**
 * Tests a whole, folded text. `*` is any text, `?` is any character, and a backslash makes either plain.
 * Each run is taken at its earliest place and never tried again, so the time is linear in the text.
 */
export function wildcard(pattern: string): (text: string) => boolean {
  const runs = runsOf(pattern).map(
    (run, index, all) => new RegExp(index === all.length - 1 ? `${run}$` : run, index === 0 ? 'ysu' : 'gsu'),
  );
  return (text) => {
    let position = 0;
    return runs.every((run) => {
      run.lastIndex = position;
      const isFound = run.test(text);
      position = run.lastIndex;
      return isFound;
    });
  };
}
