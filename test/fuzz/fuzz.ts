import * as fc from 'fast-check';

/** `npm run faults` tries so many times more, and with a new seed each time, unless FUZZ_SEED repeats one. */
const FACTOR = process.env.LONG_RUN ? 20 : 1;
const seed = Number(process.env.FUZZ_SEED ?? (FACTOR > 1 ? Date.now() % 2 ** 31 : 1));

/** A test that `check` holds for what is made up. A failure prints its seed and the smallest case found. */
export function fuzz<T>(name: string, runs: number, made: fc.Arbitrary<T>, check: (value: T) => unknown): void {
  const property = fc.asyncProperty(made, async (value) => {
    await check(value);
  });
  const numRuns = runs * FACTOR;
  test(name, () => fc.assert(property, { seed, numRuns, includeErrorInReport: true }), 120_000 * FACTOR);
}

const ODD = [
  '\0',
  '\r',
  '\n',
  '\t',
  ' ',
  '\u00a0',
  '\u200b',
  '\ufeff',
  '\u202e',
  '\u0301',
  'İ',
  'ß',
  'ﬃ',
  '😀',
  '中',
  '٣',
];

/** Text of a language's own pieces in any order, which gets much further into a parser than random letters do. */
export const soup = (pieces: string[], maxLength = 12) =>
  fc
    .array(fc.oneof({ weight: 9, arbitrary: fc.constantFrom(...pieces) }, fc.constantFrom(...ODD)), {
      maxLength,
      size: 'max',
    })
    .map((chosen) => chosen.join(''));

/** A good text with a few stretches cut out, or replaced by pieces. */
export const damaged = (text: string, pieces: string[]) =>
  fc
    .array(fc.tuple(fc.integer({ min: 0, max: 10 ** 6 }), fc.nat(8), soup(pieces, 2)), { minLength: 1, maxLength: 4 })
    .map((edits) =>
      edits.reduce((sofar, [place, cut, put]) => {
        const at = place % (sofar.length + 1);
        return sofar.slice(0, at) + put + sofar.slice(at + cut);
      }, text),
    );

/** Gives what `read` gives, or undefined for a refusal that blames the input. Any other error is a fault. */
export async function orRefused<T>(read: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await read();
  } catch (error) {
    if (error.problem?.code === 'bad_request') return undefined;
    throw error;
  }
}
