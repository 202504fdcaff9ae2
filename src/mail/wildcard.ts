import { normalAddress } from '../model/address.ts';
import { listOf } from '../model/schema.ts';
import { spellingsOf } from '../runtime/networks.ts';

/** The form in which patterns and texts are compared. A final sigma depends on what follows it, so it is undone. */
export const folded = (text: string): string =>
  text.normalize('NFC').toLowerCase().replaceAll('ς', 'σ').replace(/\s+/g, ' ').trim();

/** A pattern may have an international domain in either spelling, and one with a wildcard in it cannot be converted. */
export const foldedSpellings = (address: string): string[] => spellingsOf(normalAddress(address)).map(folded);

/** Splits a pattern at its stars, and makes each run between them a regular expression with no repetition. */
function runsOf(pattern: string): string[] {
  const runs = [''];
  for (const [piece] of folded(pattern).matchAll(/\\[*?\\]|./gsu)) {
    if (piece === '*') runs.push('');
    else runs[runs.length - 1] += piece === '?' ? '.' : RegExp.escape(piece.replace(/^\\(?=.)/, ''));
  }
  return runs;
}

/**
 * Compiles a pattern into a test of a whole, folded text. `*` is any text, `?` is any character, and a backslash makes
 * either literal. Each run is matched at its earliest place and never tried again, so the time is linear in the text.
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

/** Compiles patterns into a test of whether any of some folded texts matches any of them. */
export function anyOf(patterns: string | string[]): (texts: string[]) => boolean {
  const tests = listOf(patterns).map(wildcard);
  return (texts) => texts.some((text) => tests.some((test) => test(text)));
}
