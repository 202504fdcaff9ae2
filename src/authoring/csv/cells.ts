import { scriptText } from '../../engine/table/rows.ts';
import { listOf } from '../../model/schema.ts';
import type { RowSource } from '../../model/table.ts';

/** A fault that leaves a row's meaning unknown. The message ends with a likely fix. */
export class CellFault extends Error {}

const FORMULA = /^[=+\-@＝＋－＠]/;
const NUMBER_DATE_OR_TRUTH = /^(?:\d[\d.,/:e%+-]*|true|false)$/i;

/** A spreadsheet would run it, convert it or lose it. Apostrophes in front are looked past, so `textOf` can undo it. */
function needsGuard(text: string): boolean {
  const rest = text.replace(/^'+/, '');
  return rest === '' || rest !== rest.trim() || FORMULA.test(rest) || NUMBER_DATE_OR_TRUTH.test(rest);
}

export const guarded = (text: string): string => (needsGuard(text) ? `'${text}` : text);

/** Undefined for an empty cell. */
export const textOf = (cell: string): string | undefined =>
  cell.startsWith("'") && needsGuard(cell) ? cell.slice(1) : cell.trim() || undefined;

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

const truth: Codec<boolean> = {
  write: (value) => (value ? 'yes' : 'no'),
  read(text) {
    if (/^(?:yes|y|true|x|1)$/i.test(text)) return true;
    if (/^(?:no|n|false|0)$/i.test(text)) return false;
    throw new CellFault(`"${text.slice(0, 80)}" is neither yes nor no; write one of them`);
  },
};

function jsonList(text: string): string[] {
  try {
    const parts: unknown[] = JSON.parse(text);
    if (parts.every((part) => typeof part === 'string')) return parts;
  } catch {
    // Reported below.
  }
  throw new CellFault('a cell that starts with "[" must be a JSON list of texts; or write one entry on each line');
}

/** One entry a line. What lines cannot hold is JSON, such as `by: []`, which admits nobody and so is no empty cell. */
function list(separator: RegExp): Codec<string[]> {
  const isPlain = (part: string) => /^[^\s[]/.test(part) && part === part.trim() && !separator.test(part);
  return {
    write: (parts) => (parts.length && parts.every(isPlain) ? parts.join('\n') : JSON.stringify(parts)),
    read: (text) =>
      text.startsWith('[') ? jsonList(text) : text.split(separator).flatMap((part) => part.trim() || []),
  };
}

const names = list(/[\r\n]/);

/** In the order of an export's columns. */
export const CODECS: { [Key in keyof RowSource]-?: Codec<NonNullable<RowSource[Key]>> } = {
  name: plain,
  event: plain,
  state: { write: (states) => names.write(listOf(states)), read: (text) => oneOrMany(names.read(text)) },
  newState: plain,
  outcome: plain,
  manual: truth,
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
