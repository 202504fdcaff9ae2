import type { Caption } from './captions.ts';

export const STYLES = {
  title: { size: 15, height: 22, attributes: 'font-weight="bold" fill="#14202e"' },
  name: { size: 12, height: 19, attributes: 'font-weight="bold" fill="#14202e"' },
  trigger: { size: 11, height: 14, attributes: 'fill="#4b5a6b"' },
};

export interface Line {
  text: string;
  style: keyof typeof STYLES;
}

/** A word of more than this many characters is broken too. */
const LINE = /\S.{0,33}(?= |$)|\S{34}/gu;

export const wrapped = (text: string, style: Line['style']): Line[] =>
  (text.match(LINE) ?? []).map((part) => ({ text: part, style }));

export const captionLines = (captions: Caption[]): Line[] =>
  captions.flatMap(({ name, trigger }) => [
    ...wrapped(name, 'name'),
    ...trigger.flatMap((phrase) => wrapped(phrase, 'trigger')),
  ]);

/** There is no font to measure, so these are Helvetica's widths in em, rounded up. */
function widthOf(character: string): number {
  if (/[ijlft.,:;'!|() ]/.test(character)) return 0.32;
  if (/[mwMW@%…\u2E80-\u{10FFFF}]/u.test(character)) return 1;
  return /\p{Lu}/u.test(character) ? 0.74 : 0.58;
}

function lineWidth({ text, style }: Line): number {
  const ems = Array.from(text, widthOf).reduce((sum, width) => sum + width, 0);
  return Math.ceil(ems * STYLES[style].size * (style === 'trigger' ? 1 : 1.08));
}

export const sizeOf = (lines: Line[]): { width: number; height: number } => ({
  width: lines.reduce((widest, line) => Math.max(widest, lineWidth(line)), 0),
  height: lines.reduce((sum, { style }) => sum + STYLES[style].height, 0),
});
