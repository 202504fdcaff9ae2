/** What stands between a token and the one before it. A phrase can run over a space or a line break, but no further. */
export const Gap = { space: 0, line: 1, pause: 2, stop: 3 } as const;

/** A word, a number, or a sign that says something, such as a question mark. */
export interface Token {
  /** In lower case and without accents. A link or a mail address is `@`. */
  word: string;
  raw: string;
  gap: number;
  /** Where it ends in the text. */
  end: number;
}

export const LINK = new RegExp(
  String.raw`(?:https?://|www\.)[^\s<>]{0,500}[\w/]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}|` +
    String.raw`(?<![\w.-])[a-z\d-]{2,63}\.(?:com|org|net|io|eu|co\.uk|example)\b(?:/[\w/-]{0,200})?`,
  'gu',
);
const TOKEN = new RegExp(
  [
    `(?<link>${LINK.source})`,
    // English contractions are one word, so that "that's" and "thats" are alike.
    String.raw`(?<word>\p{N}+(?:[.,:/-]\p{N}+)*[\p{L}\p{N}]*|\p{L}[\p{L}\p{M}\p{N}]*(?:['’](?:[stmd]|ll|re|ve)(?!\p{L}))?)`,
    String.raw`(?<sign>\+1(?![ (.-]{0,2}\d)|\[ ?\]|\( ?\)|_{3,}|[:;]-?[(/](?!\S)|;-?\))`,
    String.raw`(?<ignored>(?<=[\p{L}\p{N}])[-‐‑](?=[\p{L}\p{N}])|[*_"'\x60´‘’“”„«»¡®™\p{M}\p{Emoji_Modifier}])`,
    String.raw`(?<pause>:-?[)D](?!\p{L})|[,;:，：、()[\]/~•·\p{Pd}🙏🙌💪🎉🥳🚀🙂😊😀😃😄😁☺❤⭐✨😎💯🤝])`,
    String.raw`(?<stop>[.!…。！])|\n|\S`,
  ].join('|'),
  'giu',
);

export function fold(text: string): string {
  if (/^[ -&(-~]*$/.test(text)) return text.toLowerCase();
  return text
    .normalize('NFKD')
    .replace(/[\p{M}'’]/gu, '')
    .toLowerCase()
    .replaceAll('ß', 'ss');
}

export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  let gap: number = Gap.stop;
  for (const { 0: raw, index, groups = {} } of text.matchAll(TOKEN)) {
    if (groups.stop) gap = Gap.stop;
    else if (groups.pause) gap = Math.max(gap, Gap.pause);
    else if (raw === '\n') gap = Math.max(gap, Gap.line);
    else if (!groups.ignored) {
      tokens.push({ word: groups.link ? '@' : fold(raw), raw, gap, end: index + raw.length });
      gap = Gap.space;
    }
  }
  return tokens;
}

/** The same tokens as one clause, for text whose punctuation says nothing. */
export const runTogether = (tokens: readonly Token[]): Token[] => tokens.map((token) => ({ ...token, gap: Gap.space }));

/** Gives the same key for two texts that differ only in case, spacing, punctuation and links. */
export const lettersOf = (text: string): string =>
  text
    .replace(LINK, '')
    .replace(/[^\p{L}\p{N}\p{Extended_Pictographic}?]+/gu, '')
    .toLowerCase();

/** The tokens that a phrase is matched against, and where it is to start. */
export interface MatchInput {
  tokens: readonly Token[];
  start: number;
  /** The words by which the sender is known, as tokens have them. */
  names: readonly string[];
}

export interface Pattern {
  /** The words that it can start with, or null for any. */
  first: string[] | null;
  optional?: boolean;
  /** Every place where it can end, if it starts at `at`. */
  ends(input: MatchInput, at: number): number[];
}

/** A pattern for one token. */
export function single(fits: (token: Token, input: MatchInput) => boolean, first: string[] | null = null): Pattern {
  return {
    first,
    ends(input, at) {
      const token = input.tokens[at];
      return token && (at === input.start || token.gap <= Gap.line) && fits(token, input) ? [at + 1] : [];
    },
  };
}

const firstOf = (patterns: Pattern[]) =>
  patterns.some(({ first }) => !first) ? null : [...new Set(patterns.flatMap(({ first }) => first ?? []))];

const endsFrom = (places: number[], ends: (at: number) => number[]) =>
  places.length === 1 ? ends(places[0]!) : [...new Set(places.flatMap(ends))];

export function either(patterns: Pattern[]): Pattern {
  const byWord = new Map<string, Pattern[]>();
  for (const pattern of patterns) for (const word of pattern.first ?? []) byWord.getOrInsert(word, []).push(pattern);
  const others = patterns.filter(({ first }) => !first);
  return {
    first: firstOf(patterns),
    ends(input, at) {
      const ends: number[] = [];
      for (const pattern of byWord.get(input.tokens[at]?.word ?? '') ?? []) ends.push(...pattern.ends(input, at));
      for (const pattern of others) ends.push(...pattern.ends(input, at));
      return ends;
    },
  };
}

function sequence(parts: Pattern[]): Pattern {
  if (parts.length === 1) return parts[0]!;
  return {
    first: firstOf(parts.slice(0, parts.findIndex(({ optional }) => !optional) + 1)),
    ends(input, start) {
      let places = [start];
      for (const part of parts) if (places.length > 0) places = endsFrom(places, (at) => part.ends(input, at));
      return places;
    },
  };
}

const optional = (pattern: Pattern): Pattern => ({
  first: pattern.first,
  optional: true,
  ends: (input, at) => [at, ...pattern.ends(input, at)],
});

/** A repetition covers at most this many words. That bounds the length of a phrase, and so keeps reading linear. */
const MAX_REPEATED = 12;

const repeated = (pattern: Pattern): Pattern => ({
  first: pattern.first,
  ends(input, start) {
    // A set's iterator also visits what is added meanwhile, so each place is tried once.
    const places = new Set(pattern.ends(input, start));
    for (const at of places) if (at - start < MAX_REPEATED) for (const end of pattern.ends(input, at)) places.add(end);
    return [...places];
  },
});

function literal(text: string): Pattern {
  const stem = fold(text.replace('*', ''));
  if (text.startsWith('*')) return single(({ word }) => word.endsWith(stem));
  if (text.endsWith('*')) return single(({ word }) => word.startsWith(stem));
  return sequence(tokenize(text).map(({ word }) => single((token) => token.word === word, [word])));
}

/** Compiles a list in the notation that `languages/language.ts` describes. */
export function compile(list: string, named: (name: string) => Pattern): Pattern {
  const signs = (list.match(/\{\w+\}|\+1|[,()[\]|+]|[^\s,()[\]|+{}]+/g) ?? []).reverse();
  function alternatives(closing?: string): Pattern {
    const found: Pattern[][] = [[]];
    for (let sign = signs.pop(); sign !== closing; sign = signs.pop()) {
      const parts = found.at(-1)!;
      if (sign === undefined || sign === ')' || sign === ']') throw new Error(`the brackets do not match in: ${list}`);
      if (sign === ',' || sign === '|') found.push([]);
      else if (sign === '(') parts.push(alternatives(')'));
      else if (sign === '[') parts.push(optional(alternatives(']')));
      else if (sign === '+') parts.push(repeated(parts.pop()!));
      else parts.push(sign.startsWith('{') ? named(sign.slice(1, -1)) : literal(sign));
    }
    return either(found.filter((parts) => parts.length > 0).map(sequence));
  }
  return alternatives();
}

/** A regular expression that ignores case, written without doubled backslashes. Line breaks in it are left out. */
export function regex(strings: TemplateStringsArray, ...parts: string[]): RegExp {
  return new RegExp(String.raw(strings, ...parts).replace(/\n */g, ''), 'i');
}
