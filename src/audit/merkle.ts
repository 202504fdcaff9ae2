import { sha256 } from '../runtime/crypto.ts';

// The tree has the shape of RFC 9162 §2.1.1. A leaf holds a space and a pair of hashes does not, so neither can pass
// for the other.

export const leafOf = ({ seq, hash }: { seq: number; hash: string }): string => `${seq} ${hash}`;

/** One step from a leaf towards the root: the hash that stands beside it. */
export type Step = { left: string } | { right: string };

function levelAbove(level: string[]): string[] {
  const above: string[] = [];
  for (let index = 0; index < level.length; index += 2) {
    const [left = '', right] = [level[index], level[index + 1]];
    above.push(right === undefined ? left : sha256(left + right));
  }
  return above;
}

export class MerkleTree {
  readonly #levels: string[][];

  constructor(leaves: string[]) {
    let level = leaves.map((leaf) => sha256(leaf));
    this.#levels = [level];
    while (level.length > 1) this.#levels.push((level = levelAbove(level)));
  }

  get root(): string {
    return this.#levels.at(-1)?.[0] ?? '';
  }

  /** Shows that a leaf is in the tree, and nothing of the others but hashes. */
  pathFrom(index: number): Step[] {
    return this.#levels.flatMap((level, height): Step[] => {
      const place = index >> height;
      const beside = level[place ^ 1];
      if (beside === undefined) return [];
      return [place % 2 ? { left: beside } : { right: beside }];
    });
  }
}

export const rootBy = (leaf: string, path: Step[]): string =>
  path.reduce((hash, step) => sha256('left' in step ? step.left + hash : hash + step.right), sha256(leaf));
