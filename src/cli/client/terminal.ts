import { escapeControls } from '../../runtime/characters.ts';

export const print = (lines: string[]): void => lines.forEach((line) => console.log(escapeControls(line)));

export const warn = (lines: string[]): void => lines.forEach((line) => console.error(escapeControls(line)));

/** The escapes are JSON's own, so the value stays the same. */
export const printJson = (value: unknown): void => print(JSON.stringify(value, null, 2).split('\n'));

/** Somebody's text of several lines, marked off from ours. */
export const quoted = (text: string): string[] =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `  | ${line.replaceAll('\t', '    ')}`.trimEnd());

/** One long cell must not widen every row. */
const WIDEST_COLUMN = 40;

export function columns(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(escapeControls));
  const widths: number[] = [];
  for (const row of cells) {
    row.forEach((cell, i) => (widths[i] = Math.min(WIDEST_COLUMN, Math.max(widths[i] ?? 0, cell.length))));
  }
  const padded = (cell: string, i: number) => cell.padEnd(widths[i] ?? 0);
  return cells.map((row) => row.map(padded).join('  ').trimEnd());
}
