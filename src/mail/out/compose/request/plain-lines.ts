/** Short enough that a client which quotes the mail has no cause to wrap it again (RFC 3676 §4.2). */
const WIDTH = 64;
const MIN_WIDTH = 24;

/**
 * Collects the lines of the plain twin. Some clients quote without marks, so that these lines come back looking like
 * the reader's own words. Therefore none has a choice as its first word, whatever signs stand before that.
 */
export class PlainLines {
  readonly #lines: string[] = [];
  readonly #opensWithChoice: (text: string) => boolean;
  readonly #guard: string;

  constructor(opensWithChoice: (text: string) => boolean) {
    this.#opensWithChoice = opensWithChoice;
    this.#guard = opensWithChoice('quote') ? '(sic)' : '(quote)';
  }

  fits(line: string): boolean {
    return line.length <= WIDTH;
  }

  /** Wraps each line of the text. `prefix` stands before the first line that results, `later` before the others. */
  add(text: string, prefix = '', later = prefix): void {
    const width = Math.max(WIDTH - later.length, MIN_WIDTH);
    let lead = prefix;
    for (const paragraph of text.split('\n')) {
      for (const line of this.#wrap(paragraph, width)) {
        this.#lines.push((lead + line).trimEnd());
        lead = later;
      }
    }
  }

  /** Starts a new paragraph. */
  gap(): void {
    if (this.#lines.at(-1)) this.#lines.push('');
  }

  toString(): string {
    return `${this.#lines.join('\n')}\n`;
  }

  *#wrap(paragraph: string, width: number): Generator<string> {
    let line: string[] = [];
    let length = -1;
    for (const word of paragraph.split(' ')) {
      if (line.length && length + 1 + word.length > width) {
        // A choice takes the word before it along, so that it does not come first.
        const carried = line.length > 1 && this.#opensWithChoice(word) ? line.splice(-1) : [];
        yield this.#guarded(line.join(' '));
        line = carried;
        length = carried[0]?.length ?? -1;
      }
      line.push(word);
      length += 1 + word.length;
    }
    yield this.#guarded(line.join(' '));
  }

  #guarded(line: string): string {
    return this.#opensWithChoice(line) ? `${this.#guard} ${line}` : line;
  }
}
