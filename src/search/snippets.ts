import type { ItemSummary } from '../model/item.ts';
import { inTimeSlices } from '../runtime/clock.ts';
import { textsMatching, type Texts } from '../store/search/files.ts';
import type { Search, Term } from '../store/search/terms.ts';
import type { Db } from '../store/sql.ts';
import { valuesOf } from './entry.ts';
import type { Snippet } from './views.ts';
import { fieldName, fold, IN_WORD, spell } from './words.ts';

const BEFORE = 60;
const LENGTH = 200;
/** Only the blocks that may hold a match are taken apart. */
const BLOCK = /.{1,250}\S{0,50}/gsu;
/** A run of ASCII, which folding leaves as long as it was, or one character with its accents. */
const PIECE = /(\p{ASCII}+)(?!\p{M})|\P{M}\p{M}*/gu;
const LONGEST_STAR = 60;
/** A text or passage is no longer than this. Of a longer field, the rest gives no snippet. */
const MAX_EXAMINED = 40_000;

type Mark = Snippet['marks'][number];

export interface Marker {
  field?: string;
  pattern: RegExp;
  /** Something that every match holds. */
  hint: string;
}

/**
 * A number is also marked where it is written in groups. Unlike PostgreSQL, JavaScript backtracks, so each "*" but the
 * last settles for the first place at which what follows it fits.
 */
export function markerOf({ field, pattern = '', words = '' }: Term): Marker {
  const [first = '', ...rest] = pattern.replace(/(?<=\d)(?=\d)/g, ' ?').split(`${IN_WORD}*`);
  const star = `${IN_WORD}{0,${LONGEST_STAR}}`;
  const afterStars = rest.map((part, n) =>
    n === rest.length - 1 ? star + part : `(?=(?<s${n}>${star}?${part}))\\k<s${n}>`,
  );
  const hint = /\p{L}+|\d/u.exec(words)?.[0] ?? '';
  return { field, pattern: new RegExp(`(?=(${first}${afterStars.join('')}))`, 'gu'), hint };
}

/** The text folded, and for a place in that, the character which it came from. */
function foldTracing(text: string): [folded: string, sourceOf: (place: number) => Mark] {
  const sources: Mark[] = [];
  let folded = '';
  for (const { 0: piece, 1: ascii, index } of text.matchAll(PIECE)) {
    folded += fold(piece);
    for (let start = index; sources.length < folded.length; start++) {
      sources.push(ascii ? { start, end: start + 1 } : { start: index, end: index + piece.length });
    }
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
  const blocks = markers.length ? (text.slice(0, MAX_EXAMINED).match(BLOCK) ?? []) : [];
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

const MAX_SNIPPETS = 3;
const ITEMS_AT_ONCE = 50;

const isAskedOf = ({ field }: Marker, name: string) =>
  field === undefined || `${fieldName(name)}.`.startsWith(`${field}.`);

function snippetsOf(item: ItemSummary, texts: Texts | undefined, markers: Marker[], mask: (text: string) => string) {
  const inFiles = (texts?.passages ?? []).flatMap(({ hash, isText, text }) => {
    const attachment = item.attachments.find((file) => file.hash === hash);
    if (isText) return { place: 'text', name: 'text', text, attachment: undefined } as const;
    return attachment ? ({ place: 'attachment', name: 'attachment', text, attachment } as const) : [];
  });
  const inItem = valuesOf(item, texts?.text ?? null);
  const isField = ({ place }: { place: string }) => place === 'field';
  const snippets: Snippet[] = [];
  for (const value of [...inItem.filter((one) => !isField(one)), ...inFiles, ...inItem.filter(isField)]) {
    const { place, name, text, attachment: file } = value;
    const excerpt = excerptOf(
      mask(text),
      markers.filter((marker) => isAskedOf(marker, name)),
    );
    const attachment = file && { filename: file.filename, hash: file.hash };
    if (excerpt) snippets.push({ place, field: isField(value) ? name : undefined, attachment, ...excerpt });
    if (snippets.length === MAX_SNIPPETS) break;
  }
  return snippets;
}

/** Where each of these items says what was searched for. */
export async function findSnippets(db: Db, items: ItemSummary[], search: Search, mask: (text: string) => string) {
  const terms = search.flat().filter(({ negated, pattern }) => !negated && pattern);
  const markers = terms.map(markerOf);
  const snippets: Snippet[][] = [];
  for (let start = 0; start < items.length; start += ITEMS_AT_ONCE) {
    const some = items.slice(start, start + ITEMS_AT_ONCE);
    const texts = await textsMatching(
      db,
      some.map(({ id }) => id),
      terms,
      MAX_SNIPPETS,
    );
    for await (const item of inTimeSlices(some)) {
      const its = texts.find(({ id }) => id === item.id);
      snippets.push(snippetsOf(item, its, markers, mask));
    }
  }
  return snippets;
}
