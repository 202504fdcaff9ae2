/** Shares out an amount, such as bytes of memory, in order of asking. Work that needs more than all of it runs alone. */
export class Budget {
  readonly #whole: number;
  readonly #waiting: { amount: number; start(): void }[] = [];
  #used = 0;

  constructor(whole: number) {
    this.#whole = whole;
  }

  async spend<T>(amount: number, work: () => Promise<T>): Promise<T> {
    await new Promise<void>((start) => {
      this.#waiting.push({ amount, start });
      this.#admit();
    });
    try {
      return await work();
    } finally {
      this.#used -= amount;
      this.#admit();
    }
  }

  #admit(): void {
    for (let next; (next = this.#waiting[0]) && (this.#used === 0 || this.#used + next.amount <= this.#whole);) {
      this.#used += next.amount;
      this.#waiting.shift();
      next.start();
    }
  }
}
