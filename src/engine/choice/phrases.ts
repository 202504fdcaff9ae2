import { fold } from './tokens.ts';

/** One place in a phrase: any of some runs of words, and perhaps none. */
interface Slot {
  runs: string[][];
  optional: boolean;
}

/** What may fill the open places of a phrase. */
interface Openings {
  /** `_` matches nothing. */
  fixed?: boolean;
  /** Where `@` matches, besides a word that is `@` itself. */
  isName?: (index: number) => boolean;
  /** Without it, `~` matches nothing. */
  nounPhraseEnds?: (start: number) => readonly number[];
}

/** Phrases are filed under this many letters of their first word, so no stem may be shorter. */
const KEY_LENGTH = 3;
const ANY_KEY = '_';
const NONE: readonly Slot[][] = [];

/**
 * A set of phrases, written as lists with commas between them. In a phrase, `a/b` is either word, `a?` may be left out,
 * `a*` is any word that starts so, `_` is any word, `#` is a number, `~` is a noun phrase, and `^` and `$` are the ends
 * of the clause.
 */
export class Phrases {
  readonly #byKey = new Map<string, Slot[][]>();

  constructor(lists: readonly string[]) {
    for (const phrase of fold(lists.join(',')).split(',')) {
      const slots = phrase.match(/\S+/g)?.map(slotOf) ?? [];
      for (const key of keysOf(slots)) {
        const filed = this.#byKey.get(key);
        if (filed) filed.push(slots);
        else this.#byKey.set(key, [slots]);
      }
    }
  }

  /** Where each phrase ends that starts at `start` in the folded words. */
  endsAt(words: readonly string[], start: number, openings: Openings = {}): number[] {
    const ends: number[] = [];
    const word = words[start];
    if (word === undefined) return ends;
    const filed = this.#byKey.get(word.slice(0, KEY_LENGTH)) ?? NONE;
    const search = { words, openings, ends };
    for (const slots of filed) follow(slots, 0, start, search);
    for (const slots of this.#byKey.get(ANY_KEY) ?? NONE) follow(slots, 0, start, search);
    return ends;
  }

  /** How many words make up the longest phrase at `start`. 0 if there is none. */
  lengthAt(words: readonly string[], start: number): number {
    const ends = this.endsAt(words, start);
    return ends.length > 0 ? Math.max(...ends) - start : 0;
  }

  /** The same, of the phrases that name each of their words. */
  fixedLengthAt(words: readonly string[], start: number): number {
    return Math.max(start, ...this.endsAt(words, start, { fixed: true })) - start;
  }

  occursIn(words: readonly string[]): boolean {
    return words.some((_, index) => this.endsAt(words, index).length > 0);
  }
}

/** Whether phrases from these lists leave no word over, and at least one is from `main`. */
export function isMadeOf(
  words: readonly string[],
  main: Phrases,
  others: readonly Phrases[],
  openings?: Openings,
): boolean {
  const [reached, reachedWithMain] = [new Set([0]), new Set<number>()];
  for (const index of words.keys()) {
    if (!reached.has(index)) continue;
    for (const list of [main, ...others]) {
      for (const end of list.endsAt(words, index, openings)) {
        reached.add(end);
        if (list === main || reachedWithMain.has(index)) reachedWithMain.add(end);
      }
    }
  }
  return reachedWithMain.has(words.length);
}

function slotOf(source: string): Slot {
  const optional = source.endsWith('?');
  const runs = (optional ? source.slice(0, -1) : source).split('/').map((run) => run.match(/[^'-]+/g) ?? []);
  return { runs, optional };
}

function keysOf(slots: readonly Slot[]): Set<string> {
  const keys = new Set<string>();
  for (const { runs, optional } of slots) {
    if (runs[0]?.[0] === '^') continue;
    for (const [word = ''] of runs) keys.add(/^[#~@]$/.test(word) ? ANY_KEY : word.slice(0, KEY_LENGTH));
    if (!optional) break;
  }
  return keys;
}

interface Search {
  words: readonly string[];
  openings: Openings;
  ends: number[];
}

/** Notes each end that the slots from the `nth` on can reach from `index`. */
function follow(slots: readonly Slot[], nth: number, index: number, search: Search): void {
  const slot = slots[nth];
  if (!slot) {
    search.ends.push(index);
    return;
  }
  if (slot.optional) follow(slots, nth + 1, index, search);
  for (const run of slot.runs) {
    if (run[0] === '~') {
      for (const end of search.openings.nounPhraseEnds?.(index) ?? []) follow(slots, nth + 1, end, search);
      continue;
    }
    const end = endOfRun(run, index, search);
    if (end >= 0) follow(slots, nth + 1, end, search);
  }
}

/** Where a run of patterns ends if it starts at `start`, or -1. */
function endOfRun(run: readonly string[], start: number, { words, openings }: Search): number {
  if (run[0] === '^') return start === 0 ? start : -1;
  if (run[0] === '$') return start === words.length ? start : -1;
  let index = start;
  for (const pattern of run) {
    const word = words[index++];
    if (pattern === '@' && openings.isName?.(index - 1)) continue;
    if (word === undefined || !(pattern === '_' ? !openings.fixed : matches(pattern, word))) return -1;
  }
  return index;
}

function matches(pattern: string, word: string): boolean {
  if (pattern === '#') return /^\d/.test(word);
  return pattern === word || (pattern.endsWith('*') && word.startsWith(pattern.slice(0, -1)));
}
