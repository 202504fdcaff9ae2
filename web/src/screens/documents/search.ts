// Puts the criteria into the search syntax that docs/reference/store.md describes.

export interface Condition {
  field: string;
  test: keyof typeof TESTS;
  value: string;
}

interface Test {
  words: string;
  takes?: 'text' | 'measure';
  term(field: string, value: string): string;
}

const phrase = (text: string) => `"${text.replace(/["“”„«»]/g, ' ').trim()}"`;

const tests = {
  has: { words: 'matches', takes: 'text', term: (field, value) => `${field}:${phrase(value)}` },
  lacks: { words: 'does not match', takes: 'text', term: (field, value) => `-${field}:${phrase(value)}` },
  least: { words: 'is at least', takes: 'measure', term: (field, value) => `${field}:>=${value}` },
  most: { words: 'is at most', takes: 'measure', term: (field, value) => `${field}:<=${value}` },
  filled: { words: 'is filled in', term: (field) => `${field}:*` },
  empty: { words: 'is empty', term: (field) => `-${field}:*` },
} satisfies Record<string, Test>;
export const TESTS: Record<keyof typeof tests, Test> = tests;

/** A number or a date. The server would treat anything else as a word. */
export const MEASURE = /^\s*(-?\d+(\.\d+)?|\d{4}-\d\d(-\d\d)?)\s*$/;

export const searchName = (field: string): string => field.replace(/[^\p{L}\p{M}\p{N}.]/gu, '');

/** Encodes a condition for the page's URL. */
export const conditionText = ({ field, test, value }: Condition): string =>
  [field.replaceAll(':', ' ').trim(), test, TESTS[test].takes ? value.trim() : ''].join(':');

export function conditionIn(text: string): Condition | undefined {
  const [field = '', test = '', ...value] = text.split(':');
  return Object.hasOwn(TESTS, test) ? { field, test: test as Condition['test'], value: value.join(':') } : undefined;
}

export function searchOf(words: string, sender: string, conditions: Condition[]): string {
  return [
    sender.trim() && `from:${phrase(sender)}*`,
    ...conditions.map(({ field, test, value }) => TESTS[test].term(searchName(field), value)),
    // The user's words come last, so an unclosed quote swallows nothing. A leading OR is removed, as it would cancel
    // the term before.
    words.replace(/^(\s*([^\p{L}\p{N}\s*]+|OR|AND)\s)+/u, '').trim(),
  ]
    .filter(Boolean)
    .join(' ');
}
