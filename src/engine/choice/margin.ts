import { readClause } from './clause.ts';
import type { WarningKind } from './languages/language.ts';
import { UNSPACED_WARNINGS } from './languages/others.ts';
import { STOPS } from './lexicon.ts';
import { clausesOf, foldedOf, isBreak, isCapitalised, tokenize } from './tokens.ts';

/** A longer line is a legal footer, which is full of "if" and "not". */
const SIGNATURE_LINE_WORDS = 12;

/** Whether a signature or footer holds what may be a remark against the answer. */
export const marginObjects = (margin: string) => [...new Set(margin.split('\n'))].some(lineObjects);

function lineObjects(line: string): boolean {
  const tokens = tokenize(line);
  const words = tokens.filter((token) => !isBreak(token));
  if (STOPS.occursIn(foldedOf(words))) return true;
  const isMotto = /^["“„«].*["”“»]/.test(line);
  if (isMotto || words.length > SIGNATURE_LINE_WORDS) return false;
  if (UNSPACED_WARNINGS.test(line)) return true;

  // Titles and addresses are capitalised, as in "Head of Risk Review", and have numbers, as in "No. 5".
  const isShouted = line === line.toUpperCase();
  const remark = tokens.filter((token) => isShouted || token === words[0] || !isCapitalised(token));
  const isTitle =
    !isShouted && words.length > 1 && words.every((token) => token.kind !== 'word' || isCapitalised(token));
  const hasNumber = words.some((token) => token.kind !== 'word');

  const kinds = new Set<WarningKind>(['condition', 'retraction']);
  if (!isTitle) kinds.add('deferral').add('reservation');
  if (!hasNumber) kinds.add('negation');
  if (!isTitle && (!hasNumber || /^\p{Ll}{2,} /u.test(line))) kinds.add('limit');
  return clausesOf(remark).some((clause) => readClause(clause).warnings.some((kind) => kinds.has(kind)));
}
