import { scriptText } from '../../engine/table/rows.ts';
import { listOf } from '../../model/schema.ts';
import type { RowSource } from '../../model/table.ts';

/** A cell cannot be read, so the meaning of its row is unknown. The message ends with a likely fix. */
export class CellError extends Error {}

const FORMULA = /^[=+\-@＝＋－＠]/;
const NUMBER_DATE_OR_BOOLEAN = /^(?:\d[\d.,/:e%+-]*|true|false)$/i;

/**
 * Whether a spreadsheet would run this text as a formula, convert it or trim it. Leading apostrophes are ignored, so
 * that `unescapeCell` can always undo the escape.
 */
function needsEscape(text: string): boolean {
  const rest = text.replace(/^'+/, '');
  return rest === '' || rest !== rest.trim() || FORMULA.test(rest) || NUMBER_DATE_OR_BOOLEAN.test(rest);
}

export const escapeCell = (text: string): string => (needsEscape(text) ? `'${text}` : text);

/** Returns undefined for an empty cell. */
export const unescapeCell = (cell: string): string | undefined =>
  cell.startsWith("'") && needsEscape(cell) ? cell.slice(1) : cell.trim() || undefined;

interface Codec<T> {
  write(value: T): string;
  read(text: string): T;
}

const oneOrMany = (parts: string[]) => (parts.length === 1 ? parts[0]! : parts);

const plain: Codec<string> = { write: (text) => text, read: (text) => text };

const script: Codec<string | string[]> = {
  write: (source) => scriptText(source) ?? '',
  read: (text) => oneOrMany(text.split('\n')),
};

const yesOrNo: Codec<boolean> = {
  write: (value) => (value ? 'yes' : 'no'),
  read(text) {
    if (/^(?:yes|y|true|x|1)$/i.test(text)) return true;
    if (/^(?:no|n|false|0)$/i.test(text)) return false;
    throw new CellError(`"${text.slice(0, 80)}" is neither yes nor no; write one of them`);
  },
};

function jsonList(text: string): string[] {
  try {
    const parts: unknown[] = JSON.parse(text);
    if (parts.every((part) => typeof part === 'string')) return parts;
  } catch {
    // Reported below.
  }
  throw new CellError('a cell that starts with "[" must be a JSON list of texts; or write one entry on each line');
}

/**
 * Writes one entry on each line, or JSON where lines would be ambiguous: `by: []` admits nobody, unlike an empty cell.
 */
function list(separator: RegExp): Codec<string[]> {
  const isPlain = (part: string) => /^[^\s[]/.test(part) && part === part.trim() && !separator.test(part);
  return {
    write: (parts) => (parts.length && parts.every(isPlain) ? parts.join('\n') : JSON.stringify(parts)),
    read: (text) =>
      text.startsWith('[') ? jsonList(text) : text.split(separator).flatMap((part) => part.trim() || []),
  };
}

const names = list(/[\r\n]/);

/** The order here is the order of an export's columns. */
export const CODECS: { [Key in keyof RowSource]-?: Codec<NonNullable<RowSource[Key]>> } = {
  name: plain,
  event: plain,
  state: { write: (states) => names.write(listOf(states)), read: (text) => oneOrMany(names.read(text)) },
  newState: plain,
  outcome: plain,
  manual: yesOrNo,
  by: list(/[\r\n,;]/),
  edits: names,
  after: plain,
  every: plain,
  at: script,
  condition: script,
  action: script,
  compensate: script,
  description: plain,
};

export const ROW_KEYS = Object.keys(CODECS) as (keyof RowSource)[];
