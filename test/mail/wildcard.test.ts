import * as fc from 'fast-check';
import { folded, wildcard } from '../../src/mail/wildcard.ts';

test.each([
  ['*@acme.example', 'Ann@ACME.example', true],
  ['*@acme.example', 'ann@acme.example.org', false],
  ['*@acme.example', 'ann@acmeXexample', false],
  ['prüfung *', 'PRU\u0308FUNG\t 7', true],
  ['ΟΔΟΣ*', 'οδοστρωμα', true],
  ['a?c', 'a😀c', true],
  ['why\\?', 'why!', false],
  ['\\*\\?\\\\ [(a\\b', '*?\\ [(a\\b', true],
  ['*a*a*a*a*a*a*a*a*a*a*a*a*b', 'a'.repeat(100), false],
])('%s on %j is %s', (pattern, text, expected) => {
  expect(wildcard(pattern)(folded(text))).toBe(expected);
});

test('it agrees with a regular expression that may backtrack', async () => {
  const stringOf = (units: string) => fc.string({ unit: fc.constantFrom(...units.split('')), maxLength: 8 });
  const agrees = (pattern: string, text: string) =>
    wildcard(pattern)(text) === new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`).test(text);
  await fc.assert(fc.property(stringOf('ab*?'), stringOf('ab'), agrees), { seed: 1, numRuns: 3000 });
});
