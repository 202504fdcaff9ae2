import type { Head } from '../../mime/head.ts';

/** An Authentication-Results header (RFC 8601 §2.2). Everything in it is in lower case. */
export interface AuthenticationResults {
  /** Null where the header opens with a result, as Microsoft 365's does. */
  authservId: string | null;
  results: MethodResult[];
}

export interface MethodResult {
  method: string;
  result: string;
  /** Such as `['header.from', 'example.com']`. */
  properties: [string, string][];
}

/** A quoted string is a word like any other, and so can never be taken for the `=` or `;` inside it. */
type Token = '=' | { word: string };

/** Undefined where a comment or a quoted string is left open. */
export function parseResults(header: string): AuthenticationResults | undefined {
  const statements = statementsOf(header.toLowerCase());
  if (!statements) return undefined;
  const [name, next] = statements[0] ?? [];
  return {
    authservId: name && name !== '=' && next !== '=' ? name.word : null,
    results: statements.flatMap((tokens) => {
      const [first, ...properties] = pairsOf(tokens);
      if (!first || tokens[1] !== '=') return [];
      return { method: first[0].replace(/\/\d+$/, ''), result: first[1], properties };
    }),
  };
}

/** Some host has taken this mail in from the Internet. Forging that can only count against the mail. */
export const hasSpfResult = (head: Head): boolean =>
  head.has('received-spf') || head.all('authentication-results').some((value) => /\bspf\s*=/i.test(value));

function pairsOf(tokens: Token[]): [string, string][] {
  const pairs: [string, string][] = [];
  for (let i = 0; i < tokens.length; i++) {
    const [name, equals, value] = [tokens[i], tokens[i + 1], tokens[i + 2]];
    if (typeof name !== 'object' || equals !== '=' || typeof value !== 'object') continue;
    pairs.push([name.word, value.word]);
    i += 2;
  }
  return pairs;
}

/** Splits at semicolons, and drops comments, which nest (RFC 5322 §3.2.2). */
function statementsOf(header: string): Token[][] | undefined {
  let tokens: Token[] = [];
  const statements = [tokens];
  let current: { word: string } | undefined;
  let depth = 0;
  let quoted = false;

  const append = (text: string): void => {
    if (!current) tokens.push((current = { word: '' }));
    current.word += text;
  };

  for (const [piece] of header.matchAll(/\\?./gs)) {
    if (depth > 0) {
      if (piece === '(') depth++;
      if (piece === ')') depth--;
    } else if (piece === '"') {
      quoted = !quoted;
      append('');
    } else if (quoted) {
      append(piece.slice(-1));
    } else if (piece === ')') {
      return undefined;
    } else if (!/^[\s(;=]$/.test(piece) || (piece === '=' && current && tokens.at(-2) === '=')) {
      // A value may hold `=`, as a rewritten envelope sender does: SRS0=x=y@example.com.
      append(piece);
    } else {
      current = undefined;
      if (piece === '(') depth++;
      if (piece === '=') tokens.push('=');
      if (piece === ';') statements.push((tokens = []));
    }
  }
  return depth === 0 && !quoted ? statements : undefined;
}
