import type { Line } from './page.ts';
import { anyOf, END, pattern, START } from './wording.ts';

const BANNER = pattern`${START}${anyOf('banner')}${END}`;
const OPENS_BANNER = pattern`^[^a-z]{0,20}(?:[a-z]{1,12} )?${anyOf('banner', 'smallPrint', 'legal')}${END}`;
const NOTICE = pattern`${START}${anyOf('notice')}${END}`;
const ASIDE = pattern`${START}${anyOf('aside')}${END}`;
const LEGAL = new RegExp(`${START}${anyOf('legal')}${END}`, 'gi');
const SMALL_PRINT = pattern`${START}${anyOf('smallPrint', 'legal', 'notice', 'banner')}${END}`;
const MYSELF = pattern`(?:^|\s)${anyOf('myself')}(?=\s)`;
const MATTER = pattern`${START}${anyOf('matter')}${END}`;
const TURN = pattern`[,;.] ${anyOf('postscript')}${END}`;
const POSTSCRIPT = pattern`^[(*_]{0,3}${anyOf('postscript')}${END}`;
/** A word that a gateway or a labelling tool sets above the message. */
const LABEL =
  /^\W{0,9}(?:ext|extern(?:al|e|o)?|caution|warning|attention|achtung|internal|confidential|public)\W{0,9}$/i;
const CLASSIFICATION = /^\W{0,3}(?:classification|sensitivity|classified as):? [\w -]{1,30}\W{0,3}$/i;

const MAX_NOTICE_LINES = 40;
/** A line of this length may have been wrapped. */
const FULL_LINE = 50;

export const isPostscript = (text: string) => POSTSCRIPT.test(text);

export const isAside = (text: string) =>
  text.length < 150 && !isPostscript(text) && !TURN.test(text) && ASIDE.test(text);

export const isPersonal = (text: string) => MYSELF.test(text) || MATTER.test(text);

/** How many lines, from `index` on, are a gateway's warning about the sender. */
export function bannerLength(lines: readonly Line[], index: number): number {
  const text = lines[index]?.text ?? '';
  if (LABEL.test(text) || CLASSIFICATION.test(text)) return 1;
  if (!OPENS_BANNER.test(text)) return 0;
  const length = extent(lines, index, false);
  const banner = joined(lines, index, length);
  return BANNER.test(banner) && !MYSELF.test(banner) ? length : 0;
}

/** How many lines, from `index` on, are a legal footer or the like. Less proof is needed right after another. */
export function footerLength(lines: readonly Line[], index: number, afterFooter: boolean): number {
  const text = lines[index]?.text ?? '';
  const opening = firstSentence(text);
  if (isPostscript(text)) return 0;
  if (NOTICE.test(opening)) return extent(lines, index, true);
  if (opening.search(LEGAL) < 0 || MYSELF.test(opening)) return 0;
  const length = extent(lines, index, true);
  const footer = joined(lines, index, length);
  const cues = new Set(footer.toLowerCase().match(LEGAL));
  return (afterFooter || cues.size >= 2) && !MATTER.test(footer) ? length : 0;
}

const firstSentence = (text: string) => /^.{0,300}?(?:[.!?](?= |$)|$)/.exec(text)?.[0] ?? text.slice(0, 300);

export const joined = (lines: readonly Line[], index: number, length: number) =>
  lines
    .slice(index, index + length)
    .map(({ text }) => text)
    .join(' ');

/** A notice goes on while its lines are wrapped in mid-sentence, or have small print of their own. */
function extent(lines: readonly Line[], index: number, mayEndInCapital: boolean): number {
  let length = 1;
  for (; length < MAX_NOTICE_LINES; length++) {
    const [previous = '', next = ''] = [lines[index + length - 1]?.text, lines[index + length]?.text];
    if (!next || (isPostscript(next) && /^\P{Ll}/u.test(next))) break;
    const isWrapped = previous.length >= FULL_LINE && !/[.!?>\]*]$/.test(previous);
    const goesOn = isWrapped && (mayEndInCapital || /^\p{Ll}/u.test(next));
    const sentence = `${next} ${next.length >= FULL_LINE ? (lines[index + length + 1]?.text ?? '') : ''}`;
    if (!goesOn && (!SMALL_PRINT.test(firstSentence(sentence)) || MYSELF.test(next))) break;
  }
  return length;
}
