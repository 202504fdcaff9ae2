import { createHash } from 'node:crypto';

/** A stand-in for `Math.random` that gives the same numbers for the same seed: the sfc32 generator. */
export function seededRandom(seed: string): () => number {
  const digest = createHash('sha256').update(seed).digest();
  let [a = 0, b = 0, c = 0, counter = 0] = [0, 4, 8, 12].map((offset) => digest.readInt32LE(offset));
  function next(): number {
    const sum = (a + b + counter) | 0;
    counter = (counter + 1) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return sum >>> 0;
  }
  return () => (next() * 2 ** 21 + (next() >>> 11)) / 2 ** 53;
}
