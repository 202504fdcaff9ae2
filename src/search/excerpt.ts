import type { Term } from '../store/search-terms.ts';
import type { Snippet } from './views.ts';
import { fold, isAscii, spell } from './words.ts';

const BEFORE = 60;
const LENGTH = 200;
/** Only the blocks that may hold a match are taken apart. */
const BLOCK = /.{1,500}\S{0,50}/gsu;
const CHARACTER = /\P{M}\p{M}*/gsu;

type Mark = Snippet['marks'][number];

export interface Marker {
  field?: string;
  pattern: RegExp;
  /** Letters that every match holds. */
  hint: string;
}

/** A number is also marked where it is written in groups. */
export const markerOf = ({ field, pattern = '', words = '' }: Term): Marker => ({
  field,
  pattern: new RegExp(`(?=(${pattern.replace(/(?<=\d)(?=\d)/g, ' ?')}))`, 'gu'),
  hint: /\p{L}+/u.exec(words)?.[0] ?? '',
});

/** The text folded, and for a place in that, the character which it came from. */
function foldTracing(text: string): [folded: string, sourceOf: (place: number) => Mark] {
  if (isAscii(text)) return [fold(text), (place) => ({ start: place, end: place + 1 })];
  const sources: Mark[] = [];
  let folded = '';
  for (const { 0: character, index: start } of text.matchAll(CHARACTER)) {
    folded += fold(character);
    while (sources.length < folded.length) sources.push({ start, end: start + character.length });
  }
  return [folded, (place) => sources[place] as Mark];
}

function marksIn(text: string, markers: Marker[]): Mark[] {
  const [folded, sourceOf] = foldTracing(text);
  // By the place in the wording of the separator before each word, and of the one after it.
  const [starts, ends] = [new Map<number, number>(), new Map<number, number>()];
  let place = 0;
  const wording = spell(folded, ({ length }, start) => {
    starts.set(place, sourceOf(start).start);
    ends.set((place += length + 1), sourceOf(start + length - 1).end);
  });
  const found = markers.flatMap(({ pattern }) =>
    [...wording.matchAll(pattern)].flatMap(({ index, 1: match = '' }) => {
      const [start, end] = [starts.get(index), ends.get(index + match.length - 1)];
      return start === undefined || end === undefined ? [] : { start, end };
    }),
  );
  const marks: Mark[] = [];
  for (const mark of found.sort((a, b) => a.start - b.start)) {
    const last = marks.at(-1);
    if (last && mark.start <= last.end) last.end = Math.max(last.end, mark.end);
    else marks.push(mark);
  }
  return marks;
}

/** It is cut at spaces, where there are any. */
function around(text: string, marks: Mark[], { start: first }: Mark): Pick<Snippet, 'text' | 'marks'> {
  const from = Math.max(first - BEFORE, 0);
  const start = from && from + text.slice(from, first).indexOf(' ') + 1;
  const space = text.length > start + LENGTH ? text.lastIndexOf(' ', start + LENGTH) : -1;
  const end = space > first ? space : start + LENGTH;
  return {
    text: text.slice(start, end).trimEnd().toWellFormed(),
    marks: marks
      .filter((mark) => mark.start < end)
      .map((mark) => ({ start: mark.start - start, end: Math.min(mark.end, end) - start })),
  };
}

/** The words around the first match, on one line. */
export function excerptOf(text: string, markers: Marker[]): Pick<Snippet, 'text' | 'marks'> | undefined {
  const blocks = markers.length ? (text.match(BLOCK) ?? []) : [];
  for (const [number, block] of blocks.entries()) {
    const folded = fold(block);
    if (!markers.some(({ hint }) => folded.includes(hint))) continue;
    const context = blocks
      .slice(Math.max(number - 1, 0), number + 2)
      .join('')
      .replace(/\s+/g, ' ')
      .trim();
    const marks = marksIn(context, markers);
    if (marks[0]) return around(context, marks, marks[0]);
  }
  return undefined;
}
