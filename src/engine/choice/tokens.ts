/** A word, a number, or one mark. */
export interface Token {
  kind: 'word' | 'number' | 'stop' | 'pause' | 'question' | 'symbol';
  /** Without case or accents. */
  folded: string;
  /** As it was written. */
  raw: string;
  /** Where it ends in the text. */
  end: number;
}

const LINK = String.raw`(?:https?://|www\.)[^\s<>]{0,500}[\w/]|[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5}`;
const DOMAIN = String.raw`[a-z\d-]{2,63}\.(?:com|org|net|io|eu)\b`;
const SMILE = String.raw`:-?[)D](?!\p{L})|<3(?!\d)`;
const NUMBER = String.raw`\p{N}+(?:[.,:/-]\p{N}+)*[\p{L}\p{N}]*`;
const WORD = String.raw`\p{L}[\p{L}\p{M}\p{N}]*#?`;
/** A box that is not ticked, or a line that is not filled in. */
const BLANK = String.raw`[\[(] ?[\])]|_{3,}`;
/** A hyphen inside a word parts nothing: "no-one" is no "no". */
const INNER_HYPHEN = String.raw`(?<=[\p{L}\p{N}])[-‐‑](?=[\p{L}\p{N}])`;
const TOKEN = new RegExp(
  String.raw`(${INNER_HYPHEN})|(${LINK}|${DOMAIN}|${NUMBER})|(${WORD})|${SMILE}|${BLANK}|\n|\S`,
  'gu',
);

const DECORATION = /^[*_"'`´‘’“”„«»#•·¡®™\p{M}\p{Emoji_Modifier}]$/u;
const FRIENDLY = /^(?::-?[)D]|<3|[👍👌👏🙏🙌💪🎉🥳🚀✅✔✓☑🙂😊😀😃😄😁☺❤⭐✨☀✈🌴🏖😎💯🤝])$/u;

export function fold(text: string): string {
  if (/^[ -~]*$/.test(text)) return text.toLowerCase();
  return text.normalize('NFKD').replace(/\p{M}/gu, '').toLowerCase().replaceAll('ß', 'ss');
}

/** The words and marks of a text, less decoration such as asterisks and quotation marks. */
export function tokenize(text: string): Token[] {
  const tokens: Token[] = [];
  for (const match of text.matchAll(TOKEN)) {
    const [raw, hyphen, number, word] = match;
    if (hyphen || (!word && DECORATION.test(raw))) continue;
    const folded = fold(raw);
    const kind = number || (word && /\d/.test(word)) ? 'number' : word ? 'word' : kindOfMark(raw, folded);
    tokens.push({ kind, folded, raw, end: match.index + raw.length });
  }
  return tokens;
}

function kindOfMark(raw: string, folded: string): Token['kind'] {
  if (/[?¿؟‽❓❔]/u.test(folded)) return 'question';
  if (/^[.!。\n]+$/.test(folded)) return 'stop';
  return /^[,;:、()[\]/|&\p{Pd}]$/u.test(folded) || FRIENDLY.test(raw) ? 'pause' : 'symbol';
}

export const isBreak = (token: Token | undefined) =>
  token === undefined || token.kind === 'stop' || token.kind === 'pause';

export const isCapitalised = (token: Token) => /^\p{Lu}/u.test(token.raw);

export const isLatin = (token: Token) => /^\p{Script=Latin}+$/u.test(token.folded);

export const foldedOf = (tokens: readonly Token[]) => tokens.map((token) => token.folded);

/** The runs of tokens between punctuation. */
export function clausesOf(tokens: readonly Token[]): Token[][] {
  const clauses: Token[][] = [[]];
  for (const token of tokens) {
    if (isBreak(token)) clauses.push([]);
    else clauses.at(-1)?.push(token);
  }
  return clauses.filter((clause) => clause.length > 0);
}

/** The index of the first token from `start` on that is not punctuation. */
export function skipBreaks(tokens: readonly Token[], start: number): number {
  let index = start;
  while (index < tokens.length && isBreak(tokens[index])) index++;
  return index;
}
