import * as fc from 'fast-check';
import { Refusal } from '../../src/model/problem.ts';
import { bandsBetween, bandWord } from '../../src/search/measures.ts';
import { excerptOf, matcherOf } from '../../src/search/snippets.ts';
import { passagesOf } from '../../src/search/passages.ts';
import { parseSearch } from '../../src/search/query.ts';

const matchersOf = (q: string) => (parseSearch(q) ?? []).flat().map(matcherOf);

function marked(text: string, q: string) {
  const excerpt = excerptOf(text, matchersOf(q));
  return excerpt?.marks.map(({ start, end }) => excerpt.text.slice(start, end));
}

test.each([
  ['An o\ufb03ce cafe\u0301 😀 ＡＢＣ', 'office café abc', ['o\ufb03ce', 'cafe\u0301', 'ＡＢＣ']],
  [`${'far away '.repeat(500)}late\n  delivery`, '"late delivery"', ['late delivery']],
  ['bananas and bandanas', 'b*n*n*s', ['bananas', 'bandanas']],
  ['a'.repeat(5000), '*a*a*a*a*a*a*a*b', undefined],
])('marks fall on what was written (%#)', (text, q, expected) => {
  expect(marked(text, q)).toEqual(expected);
});

test('any search is either understood or refused', async () => {
  const piece = fc.oneof(
    fc.constantFrom(...'a 1 : " * ? - .. < >= OR NOT é 東 \\ ( [ date: 2027-01'.split(' '), ' '),
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const isHandled = (pieces: string[]) => {
    try {
      return Array.isArray(matchersOf(pieces.join('')));
    } catch (error) {
      return error instanceof Refusal;
    }
  };
  await fc.assert(fc.property(fc.array(piece), isHandled), { seed: 1, numRuns: 300 });
});

test('every phrase of a long text is whole in one of its passages', () => {
  const words = Array.from({ length: 15_000 }, (_, n) => `${n}`);
  const passages = passagesOf(words.join(', ')).map(({ wording }) => wording.trim().split(' ').map(Number));
  expect(passages.length).toBeGreaterThan(2);
  expect([passages[0][0], passages.at(-1)!.at(-1)]).toEqual([0, 14_999]);
  for (const [n, passage] of passages.entries()) {
    expect(passage.at(-1)).toBe(passage[0] + passage.length - 1);
    if (n) expect(passages[n - 1].at(-1)! - passage[0]).toBeGreaterThan(64);
  }
});

test('the bands of a range take in every value that lies in it', async () => {
  const number = fc.oneof(fc.double({ noNaN: true, noDefaultInfinity: true }), fc.integer({ min: -5, max: 1100 }));
  const date = fc.date({ min: new Date('0001-01-01'), max: new Date('9999-12-31'), noInvalidDate: true });
  const three = (value) => fc.array(value, { minLength: 3, maxLength: 3 });
  const values = fc.oneof(three(number), three(date.map((one) => one.toISOString())));
  const isTakenIn = (given: any[], open: number) => {
    const [low, value, high] = given.sort((a, b) => (a < b ? -1 : 1));
    const bands = bandsBetween('sum', open === 0 ? undefined : low, open === 1 ? undefined : high)!.split(' | ');
    const word = bandWord('sum', value);
    return (
      bands.length < 150 && bands.some((one) => (one.endsWith(':*') ? word.startsWith(one.slice(0, -2)) : one === word))
    );
  };
  await fc.assert(fc.property(values, fc.nat(2), isTakenIn), { seed: 1, numRuns: 2000 });
});
