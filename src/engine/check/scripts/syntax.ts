import { getLineInfo, parse, tokTypes, type Options, type Program, type Token } from 'acorn';
import { messageOf, type Finding } from '../../../model/problem.ts';
import { listOf } from '../../../model/schema.ts';
import { GIVEN_NAMES } from '../../scripts.ts';
import { scriptText } from '../../table/rows.ts';

export type ScriptKind = 'expression' | 'action' | 'common';

/** A script as its author wrote it, and the JSON Pointer to it. */
export interface ScriptSource {
  script: string | string[];
  path: string;
}

/** These are parsed in front of a script. "0," keeps an expression that starts with "{" from being read as a block. */
export const PARSE_PREFIXES: Record<ScriptKind, string> = { expression: '0,', common: '', action: '' };

export const parserOptions = (kind: ScriptKind, isPrivileged: boolean): Options => ({
  // The newest edition that the sandbox runs in full.
  ecmaVersion: 2024,
  strict: true,
  allowHashBang: false,
  allowReturnOutsideFunction: kind === 'action',
  allowAwaitOutsideFunction: isPrivileged,
});

function elementAt(lines: readonly string[], offset: number): number {
  let end = -1;
  return lines.findIndex((line) => (end += line.length + 1) >= offset);
}

/** The line and column count from 1, within the whole script. */
export function findingIn({ script, path }: ScriptSource, offset: number, message: string): Finding {
  const { line, column } = getLineInfo(listOf(script).join('\n'), offset);
  return {
    path: Array.isArray(script) ? `${path}/${elementAt(script, offset)}` : path,
    message: `line ${line}, column ${column + 1}: ${message}`,
  };
}

// The check also declares our names in front of the common script, so that declaring one again is an error.
const CHECK_PREFIXES: Record<ScriptKind, string> = { ...PARSE_PREFIXES, common: `let ${GIVEN_NAMES.join()};` };

const ONE_EXPRESSION = 'write one expression, such as "item.fields.amount > 50"';

interface Fault {
  offset: number;
  message: string;
}

/** Finds `import` or `await` where they cannot be used. As the name of a property, either is harmless. */
function unsupportedWord(code: string, tokens: readonly Token[], isPrivileged: boolean): Fault | undefined {
  for (const [i, { start, end }] of tokens.entries()) {
    const word = code.slice(start, end);
    if ((word !== 'import' && (word !== 'await' || isPrivileged)) || tokens[i]?.type === tokTypes.template) continue;
    const before = tokens[i - 1]?.type;
    if (before === tokTypes.dot || before === tokTypes.questionDot || tokens[i + 1]?.type === tokTypes.colon) continue;
    const why = isPrivileged ? 'use require()' : 'restricted scripts wait for nothing and load no modules';
    return { offset: start, message: `"${word}" cannot be used; ${why}` };
  }
  return undefined;
}

function explain(reason: string, kind: ScriptKind, isAtEnd: boolean): string {
  const redeclared = /^Identifier '(.+)' has already been declared/.exec(reason)?.[1];
  if (kind === 'common' && redeclared && GIVEN_NAMES.includes(redeclared)) {
    return `"${redeclared}" is a name of Buckslip's own; choose another`;
  }
  if (reason.startsWith("'return' outside")) return '"return" is outside a function; remove it';
  if (isAtEnd) return 'the script ends too soon; complete it, or close its brackets';
  return `${reason}; ${kind === 'expression' ? ONE_EXPRESSION : 'correct the JavaScript there'}`;
}

function firstFault(code: string, kind: ScriptKind, isPrivileged: boolean): Fault | undefined {
  const tokens: Token[] = [];
  let program: Program;
  try {
    program = parse(code, { ...parserOptions(kind, isPrivileged), onToken: tokens });
  } catch (error) {
    if (!(error instanceof SyntaxError && 'pos' in error && typeof error.pos === 'number')) throw error;
    const offset = error.pos;
    const reason = messageOf(error).replace(/ \(\d+:\d+\)$/, '');
    const word = /^(?:await|import)\b/.exec(code.slice(offset))?.[0];
    if (word) tokens.push({ type: tokTypes.name, start: offset, end: offset + word.length });
    return (
      unsupportedWord(code, tokens, isPrivileged) ?? { offset, message: explain(reason, kind, offset >= code.length) }
    );
  }
  const second = kind === 'expression' ? program.body[1] : undefined;
  if (second) return { offset: second.start, message: `a second statement starts here; ${ONE_EXPRESSION}` };
  return unsupportedWord(code, tokens, isPrivileged);
}

/** A script must parse on its own, so it cannot close the function that the sandbox puts around it. */
export function checkScript(
  script: string | string[] | undefined,
  kind: ScriptKind,
  path: string,
  isPrivileged: boolean,
): Finding[] {
  const text = scriptText(script);
  if (text === undefined) return [];
  if (kind === 'expression' && !text.trim()) return [{ path, message: `is empty; remove it, or ${ONE_EXPRESSION}` }];
  const fault = firstFault(CHECK_PREFIXES[kind] + text, kind, isPrivileged);
  if (!fault) return [];
  const offset = Math.max(0, fault.offset - CHECK_PREFIXES[kind].length);
  return [findingIn({ script: script ?? '', path }, offset, fault.message)];
}
