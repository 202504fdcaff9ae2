import type { WarningKind } from './languages/language.ts';
import { UNSPACED_WARNINGS } from './languages/others.ts';
import { SLOGANS, STOPS } from './lexicon.ts';
import { clausesOf, foldedOf, isBreak, isCapitalised, type Token, tokenize } from './tokens.ts';
import { warningsIn } from './warnings.ts';

/** A longer line is a legal footer, which is full of "if" and "not". */
const SIGNATURE_LINE_WORDS = 12;
const UNSPACED_LINE = 40;
/** More than any signature and footer have. It bounds the time. */
const MAX_LINES = 60;
const MAX_CHARACTERS = 8000;

/** Whether a signature or footer holds what may be a remark against the answer. */
export function marginObjects(margin: string): boolean {
  const lines = [...new Set(margin.split('\n'))];
  return lines.length > MAX_LINES || lines.join('').length > MAX_CHARACTERS || lines.some(lineObjects);
}

function lineObjects(line: string): boolean {
  const tokens = tokenize(line);
  const words = tokens.filter((token) => !isBreak(token));
  if (STOPS.occursIn(foldedOf(words))) return true;
  const isMotto = /^["“„«].*["”“»]/.test(line);
  if (isMotto || words.length > SIGNATURE_LINE_WORDS) return false;
  if (line.length <= UNSPACED_LINE && UNSPACED_WARNINGS.test(line)) return true;
  if (words.at(-1)?.kind === 'question' && !SLOGANS.occursIn(foldedOf(words))) return true;

  // Titles and addresses are capitalised, as in "Head of Risk Review", and have numbers, as in "No. 5" or "D: 555".
  const isShouted = line === line.toUpperCase();
  const isLabel = (token: Token, index: number) => token.raw.length === 1 && tokens[index + 1]?.raw === ':';
  const isNamePart = (token: Token) => !isShouted && token !== words[0] && isCapitalised(token);
  const remark = tokens.map((token, index) =>
    isLabel(token, index) || isNamePart(token) ? { ...token, folded: '@' } : token,
  );
  const isTitle =
    !isShouted && words.length > 1 && words.every((token) => token.kind !== 'word' || isCapitalised(token));
  const hasNumber = words.some((token) => token.kind !== 'word');

  // "Budget Permitting" is no title. Short words are left out, since they are names and initials too.
  if (words.length === 2 && warningsIn(words.filter(({ raw }) => raw.length > 4)).includes('condition')) return true;

  const kinds = new Set<WarningKind>(['condition', 'retraction']);
  if (!isTitle) kinds.add('deferral').add('reservation');
  if (!hasNumber) kinds.add('negation');
  // A question that has its mark was judged above.
  if (isShouted && !hasNumber && words.length > 2 && !line.includes('?')) kinds.add('question');
  if (!isTitle && (!hasNumber || /^(?:[\d.,]+ )?\p{Ll}{2,}(?: |$)/u.test(line))) kinds.add('limit');
  return clausesOf(remark).some((clause) => warningsIn(clause).some((kind) => kinds.has(kind)));
}
