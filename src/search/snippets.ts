// Finds the excerpts that show why each item matched a search.
import type { ItemSummary } from '../model/item.ts';
import { inTimeSlices } from '../runtime/clock.ts';
import { textsMatching, type Texts } from '../store/search/files.ts';
import type { Search, Term } from '../store/search/terms.ts';
import type { Db } from '../store/sql.ts';
import { filesOf, valuesOf } from './entry.ts';
import type { Snippet } from './views.ts';
import { fieldName, fold, IN_WORD, wordingOf } from './words.ts';

const CHARACTERS_BEFORE = 60;
const EXCERPT_LENGTH = 200;
/** A text is examined in short blocks, so that only those that may hold a match have to be split into words. */
const BLOCK = /.{1,250}\S{0,50}/gsu;
/** Matches a run of ASCII, whose length folding does not change, or one character with its accents. */
const PIECE = /(\p{ASCII}+)(?!\p{M})|\P{M}\p{M}*/gu;
const MAX_STAR_LENGTH = 60;
/** Texts and passages are shorter than this. A longer field gives a snippet only from its start. */
const MAX_EXAMINED = 40_000;

type Mark = Snippet['marks'][number];

interface Matcher {
  field?: string;
  pattern: RegExp;
  /** A string that every match contains, so that most blocks can be skipped quickly. */
  hint: string;
}

/**
 * Turns a term's pattern into one for JavaScript, which also matches a number that is written in groups. Unlike
 * PostgreSQL, JavaScript backtracks without limit, so each "*" but the last keeps the first match that it finds.
 */
export function matcherOf({ field, pattern = '', words = '' }: Term): Matcher {
  const [first = '', ...rest] = pattern.replace(/(?<=\d)(?=\d)/g, ' ?').split(`${IN_WORD}*`);
  const star = `${IN_WORD}{0,${MAX_STAR_LENGTH}}`;
  const afterStars = rest.map((part, n) =>
    n === rest.length - 1 ? star + part : `(?=(?<s${n}>${star}?${part}))\\k<s${n}>`,
  );
  const hint = /\p{L}+|\d/u.exec(words)?.[0] ?? '';
  return { field, pattern: new RegExp(`(?=(${first}${afterStars.join('')}))`, 'gu'), hint };
}

/** Folds a text, and also returns a function from a position in the result to the character that it came from. */
function foldWithSources(text: string): [folded: string, sourceOf: (place: number) => Mark] {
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

function marksIn(text: string, matchers: Matcher[]): Mark[] {
  const [folded, sourceOf] = foldWithSources(text);
  // These map the position of the separator before or after a word in the wording to the word's position in the text.
  const [starts, ends] = [new Map<number, number>(), new Map<number, number>()];
  let place = 0;
  const wording = wordingOf(folded, ({ length }, start) => {
    starts.set(place, sourceOf(start).start);
    ends.set((place += length + 1), sourceOf(start + length - 1).end);
  });
  const found = matchers.flatMap(({ pattern }) =>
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

/** Cuts an excerpt around the first mark, at spaces if there are any. */
function around(text: string, marks: Mark[], { start: first }: Mark): Pick<Snippet, 'text' | 'marks'> {
  const from = Math.max(first - CHARACTERS_BEFORE, 0);
  const start = from && from + text.slice(from, first).indexOf(' ') + 1;
  const space = text.length > start + EXCERPT_LENGTH ? text.lastIndexOf(' ', start + EXCERPT_LENGTH) : -1;
  const end = space > first ? space : start + EXCERPT_LENGTH;
  return {
    text: text.slice(start, end).trimEnd().toWellFormed(),
    marks: marks
      .filter((mark) => mark.start < end)
      .map((mark) => ({ start: mark.start - start, end: Math.min(mark.end, end) - start })),
  };
}

/** The words around the first match, on one line. */
export function excerptOf(text: string, matchers: Matcher[]): Pick<Snippet, 'text' | 'marks'> | undefined {
  const blocks = matchers.length ? (text.slice(0, MAX_EXAMINED).match(BLOCK) ?? []) : [];
  for (const [number, block] of blocks.entries()) {
    const folded = fold(block);
    if (!matchers.some(({ hint }) => folded.includes(hint))) continue;
    const context = blocks
      .slice(Math.max(number - 1, 0), number + 2)
      .join('')
      .replace(/\s+/g, ' ')
      .trim();
    const marks = marksIn(context, matchers);
    if (marks[0]) return around(context, marks, marks[0]);
  }
  return undefined;
}

const MAX_SNIPPETS = 3;
const ITEMS_AT_ONCE = 50;

const appliesTo = ({ field }: Matcher, name: string) =>
  field === undefined || `${fieldName(name)}.`.startsWith(`${field}.`);

function snippetsOf(item: ItemSummary, texts: Texts | undefined, matchers: Matcher[], mask: (text: string) => string) {
  const { text: ownText = null, followUps = null } = texts ?? {};
  const inFiles = (texts?.passages ?? []).flatMap(({ hash, isText, text }) => {
    const attachment = filesOf(item, followUps).find((file) => file.hash === hash);
    if (isText) return { place: 'text', name: 'text', text, attachment: undefined } as const;
    return attachment ? ({ place: 'attachment', name: 'attachment', text, attachment } as const) : [];
  });
  const inItem = valuesOf(item, { text: ownText, followUps });
  const isField = ({ place }: { place: string }) => place === 'field';
  const snippets: Snippet[] = [];
  for (const value of [...inItem.filter((one) => !isField(one)), ...inFiles, ...inItem.filter(isField)]) {
    const { place, name, text, attachment: file } = value;
    // The HTML mostly says what the text does.
    if (place === 'text' && snippets.some((found) => found.place === 'text')) continue;
    const applicable = matchers.filter((matcher) => appliesTo(matcher, name));
    const excerpt = excerptOf(mask(text), applicable);
    const attachment = file && { filename: file.filename, hash: file.hash };
    if (excerpt) snippets.push({ place, field: isField(value) ? name : undefined, attachment, ...excerpt });
    if (snippets.length === MAX_SNIPPETS) break;
  }
  return snippets;
}

/** Returns the snippets of each item, in the order of the items. */
export async function findSnippets(db: Db, items: ItemSummary[], search: Search, mask: (text: string) => string) {
  const terms = search.flat().filter(({ negated, pattern }) => !negated && pattern);
  const matchers = terms.map(matcherOf);
  const snippets: Snippet[][] = [];
  for (let start = 0; start < items.length; start += ITEMS_AT_ONCE) {
    const batch = items.slice(start, start + ITEMS_AT_ONCE);
    const ids = batch.map(({ id }) => id);
    const texts = new Map((await textsMatching(db, ids, terms, MAX_SNIPPETS)).map((found) => [found.id, found]));
    for await (const item of inTimeSlices(batch)) snippets.push(snippetsOf(item, texts.get(item.id), matchers, mask));
  }
  return snippets;
}
