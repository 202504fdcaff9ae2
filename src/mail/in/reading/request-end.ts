import { REPLY_MARKER } from '../../../model/letter.ts';
import { REQUEST_END } from '../../../model/reply-marks.ts';
import type { Line } from './page.ts';
import { wrapped } from './wording.ts';

const FIRST_LINE = wrapped(REPLY_MARKER);
const LAST_LINE = new RegExp(`${wrapped(REQUEST_END).source}[.|*_ ]*`, 'gi');

const textOf = (lines: readonly Line[]) => lines.map(({ text }) => text).join('\n');

export const quotesRequest = (quote: readonly Line[]) => FIRST_LINE.test(textOf(quote));

/**
 * What stands below our request in a quote without marks, or null if its last line is not there. A submitter can write
 * that line too, but only above the true one, so the last one counts.
 */
export function belowRequest(quote: readonly Line[]): Line[] | null {
  const text = textOf(quote);
  const last = [...text.matchAll(LAST_LINE)].at(-1);
  if (!last) return null;
  const [restOfLine = '', ...later] = text.slice(last.index + last[0].length).split('\n');
  const lines = [{ text: restOfLine, quoted: false }, ...quote.slice(quote.length - later.length)];
  return lines.filter(({ quoted }) => !quoted);
}
