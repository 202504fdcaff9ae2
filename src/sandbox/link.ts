import type { Program } from '../engine/scripts.ts';
import { storableText } from '../model/json.ts';
import { nameRow } from '../model/row.ts';
import type { Row } from '../model/table.ts';

const ROW_SCRIPTS = ['condition', 'action', 'at', 'compensate'] as const;
export type RowScript = (typeof ROW_SCRIPTS)[number];
export type ScriptName = RowScript | 'common';

export const isStatements = (name: ScriptName): boolean => name === 'action' || name === 'compensate';

/** Finds a row's script by the slot that is passed as `this`. */
export type RowScripts = (this: number) => () => unknown;

/** The name under which the linked source shows in a stack. */
export const FILENAME = 'table';
const FRAME = new RegExp(`[( ]${FILENAME}:(\\d+)`, 'g');

/** Where a script lies in the linked source. The common script has no row. */
export interface ScriptSpan {
  row?: Row;
  name: ScriptName;
  firstLine: number;
  lines: number;
}

export const slotOf = (row: Row, name: RowScript): number => row.index * ROW_SCRIPTS.length + ROW_SCRIPTS.indexOf(name);

/**
 * Joins a table's scripts into one function, which runs the common script and gives a binary search for the others.
 * So an event makes closures only for the rows that it runs. The slot is passed as `this`, which hides no name.
 */
export function link(
  { script = '', rows }: Program,
  kind: 'function' | 'async function' = 'function',
): { source: string; spans: ScriptSpan[] } {
  const scripts = rows.flatMap((row) =>
    ROW_SCRIPTS.flatMap((name) => (row[name] === undefined ? [] : [{ row, name, text: row[name] }])),
  );
  const spans: ScriptSpan[] = [];
  let source = `(${kind} () {`;
  let line = 1;

  function add(text: string, name: ScriptName, row?: Row): void {
    const lines = text.split('\n').length;
    spans.push({ row, name, firstLine: line + 1, lines });
    source += `\n${text}\n`;
    line += lines + 1;
  }

  function addSearch(some: typeof scripts): void {
    const half = some.length >> 1;
    const { row, name, text } = some[half]!;
    if (half === 0) {
      // Unlike brackets, the comma lets an expression both start on a new line and end in a semicolon.
      source += isStatements(name) ? `${kind} () {` : `${kind} () { return 0,`;
      add(text, name, row);
      source += '}';
      return;
    }
    source += `this < ${slotOf(row, name)} ? `;
    addSearch(some.slice(0, half));
    source += ' : ';
    addSearch(some.slice(half));
  }

  add(script, 'common');
  source += '; return function () { return ';
  if (scripts.length > 0) addSearch(scripts);
  return { source: `${source} } })`, spans };
}

/** The places in the table's scripts that a stack passes through, innermost first. */
export function placesIn(stack: string, spans: readonly ScriptSpan[]): { span: ScriptSpan; line: number }[] {
  return [...stack.matchAll(FRAME)].flatMap((frame) => {
    const line = Number(frame[1]);
    const span = spans.findLast(({ firstLine }) => firstLine <= line);
    return span ? [{ span, line: Math.min(line - span.firstLine + 1, span.lines) }] : [];
  });
}

const MAX_MESSAGE_LENGTH = 2000;
const MAX_STACK_LENGTH = 10_000;

export const capped = (message: string): string =>
  storableText(message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH)}…` : message);

export function nameScript(row: Row | undefined, name: ScriptName): string {
  if (!row) return 'Common script';
  return `${nameRow(row)}, ${name === 'common' ? 'common script' : name}`;
}

/** Names a script and the line at which it threw, and then the line in the common script, if it had called that. */
export function nameFault(row: Row | undefined, name: ScriptName, stack: string, spans: readonly ScriptSpan[]): string {
  const places = placesIn(stack.slice(0, MAX_STACK_LENGTH), spans);
  const lineOf = (place?: (typeof places)[number]) => (place && place.span.lines > 1 ? `, line ${place.line}` : '');
  const own = places.find(({ span }) => span.name === name && (!span.row || span.row.index === row?.index));
  const [innermost] = places;
  const called = name !== 'common' && innermost?.span.name === 'common' ? `, in common script${lineOf(innermost)}` : '';
  return nameScript(row, name) + lineOf(own) + called;
}
