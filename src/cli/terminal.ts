// Printing for a person at a terminal, and how a command fails or stops.
import { escapeControls } from '../runtime/characters.ts';

/** Ends a command with exit code 1. Its lines are printed without a stack trace. */
export class Failure extends Error {
  readonly lines: string[];

  constructor(lines: string | string[]) {
    super([lines].flat().join('\n'));
    this.lines = [lines].flat();
  }
}

/** Control characters are escaped in all output, so that a sender's text cannot give commands to the terminal. */
export const print = (lines: string[]): void => lines.forEach((line) => console.log(escapeControls(line)));

export const warn = (lines: string[]): void => lines.forEach((line) => console.error(escapeControls(line)));

/** `print` escapes control characters the way JSON does, so the printed value is unchanged. */
export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2).split('\n'));

/** Marks each line of a user's text, so that it cannot be mistaken for our own output. */
export const quoted = (text: string): string[] =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `  | ${line.replaceAll('\t', '    ')}`.trimEnd());

/** A longer cell overflows its column, so that it does not widen every row. */
const MAX_COLUMN_WIDTH = 40;

export function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(escapeControls));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, i) => (widths[i] = Math.min(MAX_COLUMN_WIDTH, Math.max(widths[i] ?? 0, cell.length))));
  }
  const padded = (cell: string, i: number) => cell.padEnd(widths[i] ?? 0);
  return cells.map((row) => row.map(padded).join('  ').trimEnd());
}

const PROGRESS_INTERVAL_MS = 100;

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;

/** Like `counted`, with commas between the thousands. */
export const countedInThousands = (count: number, noun: string): string =>
  counted(count, noun).replace(/^\d+/, count.toLocaleString('en'));

/** A line of progress that is overwritten in place. It is shown only on a terminal. */
export class Progress {
  #shownAt = -Infinity;

  show(line: () => string): void {
    if (!process.stderr.isTTY || performance.now() - this.#shownAt < PROGRESS_INTERVAL_MS) return;
    this.clear();
    process.stderr.write(line().slice(0, (process.stderr.columns || 80) - 1));
    this.#shownAt = performance.now();
  }

  clear(): void {
    if (this.#shownAt > -Infinity) process.stderr.write('\r\x1b[K');
    this.#shownAt = -Infinity;
  }
}

/** The handlers are never removed: under npm one Ctrl-C arrives twice, and the second must not abort the shutdown. */
export const stopSignal = (): Promise<NodeJS.Signals> =>
  new Promise((resolve) => process.on('SIGINT', resolve).on('SIGTERM', resolve));

export function onFatal(error: Error): never {
  warn([`Buckslip cannot go on: ${error.message}`]);
  process.exit(1);
}
