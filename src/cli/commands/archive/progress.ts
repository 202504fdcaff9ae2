const EVERY_MS = 100;

export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** A line that is written over and over, where a person is watching. */
export class Progress {
  #shownAt = -Infinity;

  show(line: () => string): void {
    if (!process.stderr.isTTY || performance.now() - this.#shownAt < EVERY_MS) return;
    this.clear();
    process.stderr.write(line().slice(0, (process.stderr.columns || 80) - 1));
    this.#shownAt = performance.now();
  }

  clear(): void {
    if (this.#shownAt > -Infinity) process.stderr.write('\r\x1b[K');
    this.#shownAt = -Infinity;
  }
}
