import { createHash } from 'node:crypto';

/** Random choices that follow from a seed. */
export class Dice {
  readonly #seed: string;
  #throws = 0;

  constructor(seed: string) {
    this.#seed = seed;
  }

  below(limit: number): number {
    return createHash('sha256').update(`${this.#seed} ${this.#throws++}`).digest().readUInt32BE() % limit;
  }

  oneIn(count: number): boolean {
    return this.below(count) === 0;
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)];
  }

  shuffled<T>(choices: readonly T[]): T[] {
    const left = [...choices];
    return choices.map(() => left.splice(this.below(left.length), 1)[0]);
  }
}
