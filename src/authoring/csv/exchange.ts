import { parse, tokTypes, type Expression, type Program, type Token } from 'acorn';
import { checkScript } from '../../engine/check/scripts/parse.ts';
import { listOf } from '../../model/schema.ts';
import { CellError } from './cells.ts';
import { markUnconverted, marked, type ImportedRow } from './read-rows.ts';

/** Exchange's CdoWfTransitionFlags say which scripts name COM objects, and whether the state entered is final. */
const OBJECT_FLAGS = [
  ['action', 1],
  ['condition', 2],
  ['compensate', 4],
] as const;
const END_STATE = 8;

interface ExchangeRow extends ImportedRow {
  order: number;
  /** The ExpiryInterval, or zero if there is none. */
  minutes: number;
  /** The state that the row moves an item to. For onEnter, it is the state being entered. */
  enters: string[];
  isEnd: boolean;
}

function wholeNumber(column: string, text: string | undefined, otherwise: number): number {
  if (text === undefined) return otherwise;
  const [, digits] = /^(0x[\da-f]{1,2}|\d{1,9})(?:[.,]0{1,2})?$/i.exec(text) ?? [];
  if (!digits) throw new CellError(`${column}: "${text.slice(0, 80)}" is no whole number; write it in digits alone`);
  return Number(digits);
}

/** Converts the parts of an Exchange row that do not depend on other rows. */
export function fromExchange(imported: ImportedRow): ExchangeRow {
  const { row, cells, event, remarks } = imported;
  const flags = wholeNumber('Flags', cells.flags, 0);
  if (flags >= 2 * END_STATE) throw new CellError(`Flags: ${flags} is no sum of 1, 2, 4 and 8; correct it`);
  if (event === 'onEnter' && row.newState !== undefined && (row.state ?? row.newState) === row.newState) {
    row.state = row.newState;
    delete row.newState;
  }
  for (const [key, flag] of OBJECT_FLAGS) {
    if (flags & flag)
      markUnconverted(imported, key, cells[key] ?? '', 'Flags says that this is a COM object; write it as JavaScript');
  }
  const doesNothing = (event === 'onEnter' || event === 'onExit') && row.action === undefined;
  if (row.condition === undefined && !doesNothing) {
    markUnconverted(
      imported,
      'condition',
      'empty',
      'Exchange takes an empty condition as false; write TRUE, or remove the row',
    );
  }
  if (cells.acl !== undefined) {
    row.by = [marked(cells.acl)];
    remarks.push({ severity: 'error', key: 'by', message: 'TransitionACL limits who may fire this row; list them' });
  }
  const enters = listOf(event === 'onEnter' ? row.state : row.newState);
  if (flags & END_STATE && enters.length === 0) {
    remarks.push({ severity: 'warning', key: 'newState', message: 'Flags marks a final state, but none is entered' });
  }
  return {
    ...imported,
    order: wholeNumber('EvaluationOrder', cells.order, Number.MAX_SAFE_INTEGER),
    minutes: wholeNumber('ExpiryInterval', cells.expiry?.replace(/ ?min(?:ute)?s?$/i, ''), 0),
    enters,
    isEnd: Boolean(flags & END_STATE),
  };
}

function duration(minutes: number): string {
  // Days are not used, because their length changes with daylight saving time.
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

/** In Exchange the row that enters a state sets its one timer. Here each timer row has its own time. */
export function convertExpiryIntervals(importedRows: ExchangeRow[]): void {
  const timers = importedRows.filter(({ event }) => event === 'onTimer');
  const setters = importedRows.filter(({ event, minutes }) => event !== 'onTimer' && minutes > 0);
  const intervals = new Map<string, Set<number>>();
  const conditional = new Set<string>();
  const timed = new Set(timers.flatMap(({ row }) => listOf(row.state)));
  for (const { enters, minutes, event, row, remarks } of setters) {
    for (const state of enters) {
      intervals.getOrInsert(state, new Set()).add(minutes);
      if (event === 'onEnter' && row.condition !== undefined) conditional.add(state);
    }
    if (enters.some((state) => timed.has(state))) continue;
    const message = 'ExpiryInterval times no OnExpiry row, and is dropped';
    remarks.push({ severity: 'warning', key: 'after', message });
  }
  for (const timer of timers) {
    const { row, minutes } = timer;
    if ((row.after ?? row.every ?? row.at) !== undefined) continue;
    const states = listOf(row.state);
    const all = [minutes, ...states.flatMap((state) => [...(intervals.get(state) ?? [])].slice(0, 5))];
    const times = [...new Set(all)].filter(Boolean).map(duration);
    const text = times.join(' or ');
    if (times.length > 1)
      markUnconverted(timer, 'after', text, `the state has several intervals (${text}); choose one`);
    else if (states.some((state) => conditional.has(state))) {
      markUnconverted(
        timer,
        'after',
        text,
        "the interval is set only if the OnEnter row's condition holds; add that here",
      );
    } else if (text) row.after = text;
  }
}

type ScriptKind = 'expression' | 'action';

const BASIC_WORD = /^(?:True|False|TRUE|FALSE|Nothing|Empty|Null|Not|NOT|WorkflowSession|AuditTrail|vb[A-Z]\w*)$/;

const OTHER_MEANINGS = new Map([
  ['&', '"&" joins texts in VBScript and bits in JavaScript; write "+"'],
  ['^', '"^" is a power in VBScript and works on bits in JavaScript; write "**"'],
]);

function assigns(test: Expression): boolean {
  if (test.type === 'LogicalExpression') return assigns(test.left) || assigns(test.right);
  return test.type === 'UnaryExpression' ? assigns(test.argument) : test.type === 'AssignmentExpression';
}

function parsed(text: string, kind: ScriptKind) {
  const code = kind === 'expression' ? `0,${text}` : text;
  const tokens: Token[] = [];
  const allowances = { allowReturnOutsideFunction: true, allowAwaitOutsideFunction: true };
  const program = parse(code, { ecmaVersion: 'latest', onToken: tokens, ...allowances });
  const words = tokens.map(({ start, end }) => code.slice(start, end));
  const isProperty = (i: number) => words[i - 1] === '.' || words[i - 1] === '?.' || words[i + 1] === ':';
  const wordsOf = (...types: Token['type'][]) =>
    words.filter((_, i) => types.includes(tokens[i]!.type) && !isProperty(i));
  return { program, wordsOf };
}

const expressionsOf = ({ body }: Program): Expression[] =>
  body
    .flatMap((statement) => (statement.type === 'ExpressionStatement' ? statement.expression : []))
    .flatMap((whole) => (whole.type === 'SequenceExpression' ? whole.expressions : whole));

interface ScriptCheck {
  /** Why the script cannot be taken as it is. */
  fault?: string;
  /** The names that a script from Exchange needs from the common script. */
  needs?: string[];
}

/**
 * Looks for signs that a script is VBScript. Code that is valid in both languages is suspect only in an Exchange file.
 */
export function checkImportedScript(text: string, kind: ScriptKind, isExchange: boolean): ScriptCheck {
  const [finding] = checkScript(text, kind, '', true);
  if (finding) return { fault: `this is not JavaScript (${finding.message.replace(/; [^;]*$/, '')}); rewrite it` };
  const { program, wordsOf } = parsed(text, kind);
  const expressions = expressionsOf(program);
  if (kind === 'expression' && expressions.some(assigns)) {
    return { fault: '"=" compares in VBScript and assigns in JavaScript; write "==="' };
  }
  const names = [...new Set(wordsOf(tokTypes.name))];
  const word = names.find((name) => BASIC_WORD.test(name));
  if (word) return { fault: `"${word}" is VBScript's or Exchange's, and unknown here; rewrite it` };
  if (!isExchange) return {};

  const [operator = ''] = wordsOf(tokTypes.bitwiseAND, tokTypes.bitwiseXOR);
  if (operator) return { fault: OTHER_MEANINGS.get(operator) };
  if (expressions.some(({ type }) => type === 'Identifier' || (type === 'MemberExpression' && kind === 'action'))) {
    return { fault: 'a bare name is a call in VBScript, but not in JavaScript; add "()"' };
  }
  return { needs: names.filter((name) => /^\p{Lu}/u.test(name) && !(name in globalThis)) };
}
